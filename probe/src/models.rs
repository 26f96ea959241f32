//! Loom runs the real lock-free structures through the interleavings that the memory model allows.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use loom::thread;
use maplens_spool::Measure;

use crate::activity::{ActivityTable, Name};
use crate::buckets::BucketSupply;
use crate::cell::{Cell, CellSnapshot};
use crate::cost::{Cost, CostKind, UNNAMED_LOOP};
use crate::event::HookEvent;
use crate::link::Link;
use crate::queue::Queue;
use crate::ring::Ring;
use crate::{Config, Phase, VirtualClock};

const MAP: u64 = 1;
const NEXT_MAP: u64 = 2;

fn link(capacity: usize) -> Arc<Link> {
    let config = Config::new("spool", "server").queue_capacity(capacity);
    Arc::new(Link::new(&config.virtual_clock(&VirtualClock::new(UNIX_EPOCH))))
}

fn new_cell() -> Arc<Cell> {
    Arc::new(Cell::new(MAP, BucketSupply::default().for_new_cell()))
}

fn tick(cell: &Cell, map: u64, nanos: u64) {
    cell.record(UNNAMED_LOOP, Cost { map, kind: CostKind::Tick, nanos }, 1);
}

fn beside<T: 'static, R: 'static>(shared: &Arc<T>, work: fn(&T) -> R) -> thread::JoinHandle<R> {
    let shared = Arc::clone(shared);
    thread::spawn(move || work(&shared))
}

/// How many ticks, and their total.
fn ticks_of(snapshots: &[CellSnapshot]) -> (u64, u64) {
    let counts = snapshots.iter().flat_map(|snapshot| &snapshot.ticks).map(|&(_, count)| count);
    (counts.sum(), snapshots.iter().map(|snapshot| snapshot.tick_ns).sum())
}

#[test]
fn a_slot_is_never_read_half_written_nor_overwritten_while_read() {
    loom::model(|| {
        let queue = Arc::new(Queue::new(1));
        let writer = beside(&queue, |queue| {
            let accepted =
                |&value: &u64| queue.claim(1).map(|mut claim| claim.push([value; 5])).is_some();
            [1, 2].into_iter().filter(accepted).map(|value| [value; 5]).collect::<Vec<_>>()
        });
        let mut read = Vec::from_iter(queue.pop());
        let written = writer.join().unwrap();
        read.extend(std::iter::from_fn(|| queue.pop()));
        assert_eq!(read, written);
    });
}

#[test]
fn a_claimed_row_is_never_split_by_another_writer() {
    loom::model(|| {
        let queue = Arc::new(Queue::new(4));
        let writer = beside(&queue, |queue| queue.claim(1).unwrap().push([9; 5]));
        queue.claim(2).unwrap().push([1; 5]);
        writer.join().unwrap();
        let read: Vec<_> = std::iter::from_fn(|| queue.pop()).map(|words| words[0]).collect();
        assert!(read == [1, 0, 9] || read == [9, 1, 0], "{read:?}");
    });
}

#[test]
fn every_event_is_either_queued_or_counted_as_lost() {
    loom::model(|| {
        let link = link(1);
        let writer = beside(&link, |link| link.send(MAP, HookEvent::Unloaded));
        link.send(MAP, HookEvent::LoadStarted);
        let lost = || link.take_losses().map_or(0, |lost| lost.count);
        let lost_early = lost();
        writer.join().unwrap();
        assert_eq!((std::iter::from_fn(|| link.queue.pop()).count(), lost_early + lost()), (1, 1));
    });
}

/// Each word of a cell is a place to switch threads: too many to try all.
fn bounded_model(model: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(2);
    builder.check(model);
}

#[test]
fn ticks_that_race_a_snapshot_are_counted_once() {
    bounded_model(|| {
        let cell = new_cell();
        let writer = beside(&cell, |cell| tick(cell, MAP, 1));
        tick(&cell, MAP, 1);
        let early = cell.take_snapshot(MAP);
        writer.join().unwrap();
        assert_eq!(early.longest_tick_ns, 1);
        assert_eq!(ticks_of(&[early, cell.take_snapshot(MAP)]), (2, 2));
    });
}

#[test]
fn a_hook_that_overlaps_a_release_never_reaches_the_next_map() {
    let hooks: [fn(&Cell); 5] = [
        |cell| cell.record(1, Cost { map: MAP, kind: CostKind::Tick, nanos: 1 }, 1),
        |cell| {
            cell.record(1, Cost { map: MAP, kind: CostKind::Work(Phase::numbered(1)), nanos: 1 }, 1)
        },
        |cell| tick(cell, MAP, 1),
        |cell| cell.add(MAP, Measure::MobKills, 1),
        |cell| cell.set(MAP, Measure::Mobs, 1),
    ];
    for hook in hooks {
        bounded_model(move || {
            // The stale hook is the first to use the buckets, so the release may not know of them.
            let cell = new_cell();
            let stale = beside(&cell, hook);
            cell.vacate();
            cell.assign(NEXT_MAP);
            tick(&cell, NEXT_MAP, 0);
            stale.join().unwrap();
            let snapshot = cell.take_snapshot(NEXT_MAP);
            assert_eq!((snapshot.counters, snapshot.gauges), Default::default());
            assert!(snapshot.shares.is_empty() && snapshot.phase_ns.is_empty());
            assert_eq!(ticks_of(&[snapshot]), (1, 0));
        });
    }
}

#[test]
fn two_threads_that_add_one_name_get_one_activity() {
    bounded_model(|| {
        let table = Arc::new(ActivityTable::new());
        let other = beside(&table, |table| table.find_or_add(&Name::of(b"script")));
        let activity = table.find_or_add(&Name::of(b"script"));
        assert_eq!(table.name(activity).as_deref(), Some("script"));
        assert_eq!(other.join().unwrap(), activity);
    });
}

/// The words that the ring accepted.
fn write_to(ring: &Ring, words: &[u64]) -> Vec<u64> {
    let Some(mut writer) = ring.try_take() else { return Vec::new() };
    let accepted = words.iter().copied().filter(|&word| writer.push(&[word])).collect();
    ring.give_back();
    accepted
}

fn read_into(ring: &Ring, read: &mut Vec<u64>) {
    ring.consume(ring.tail(), |words| read.extend(words));
}

#[test]
fn a_ring_that_wraps_gives_each_accepted_word_once_and_in_order() {
    loom::model(|| {
        let ring = Arc::new(Ring::new());
        let writer = beside(&ring, |ring| write_to(ring, &[1, 2, 3, 4]));
        let mut read = Vec::new();
        read_into(&ring, &mut read);
        read_into(&ring, &mut read);
        let written = writer.join().unwrap();
        read_into(&ring, &mut read);
        assert!(read == written && written.starts_with(&[1, 2]), "{read:?} {written:?}");
    });
}

#[test]
fn two_threads_never_write_to_one_ring_at_once() {
    loom::model(|| {
        let ring = Arc::new(Ring::new());
        let writers = [
            beside(&ring, |ring| write_to(ring, &[1])),
            beside(&ring, |ring| write_to(ring, &[2])),
        ];
        let mut read = Vec::new();
        read_into(&ring, &mut read);
        let written: Vec<_> =
            writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect();
        read_into(&ring, &mut read);
        read.sort_unstable();
        assert!(read == written && !written.is_empty(), "{read:?} {written:?}");
    });
}
