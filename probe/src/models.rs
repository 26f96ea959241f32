//! Loom runs the real queue, cell and ring through the interleavings that the memory model allows.

use std::sync::{Arc, Weak};
use std::time::UNIX_EPOCH;

use loom::thread;

use crate::cell::{Cell, Harvest};
use crate::clock::Clock;
use crate::link::Link;
use crate::queue::Queue;
use crate::record::Record;
use crate::ring::Ring;
use crate::tick_word;
use crate::{Phase, VirtualClock};
use maplens_spool::{Measure, PlayerKey};

const MAP: u64 = 1;
const NEXT_MAP: u64 = 2;

fn link(capacity: usize) -> Arc<Link> {
    let clock = Clock::Virtual(VirtualClock::new(UNIX_EPOCH));
    Arc::new(Link::new(capacity, clock, PlayerKey::default(), Weak::new()))
}

fn beside<T: 'static, R: 'static>(shared: &Arc<T>, work: fn(&T) -> R) -> thread::JoinHandle<R> {
    let shared = Arc::clone(shared);
    thread::spawn(move || work(&shared))
}

/// How many ticks, and their total.
fn ticks_of(tallies: &[Harvest]) -> (u64, u64) {
    let ticks = tallies.iter().flat_map(|tally| &tally.ticks);
    ticks.fold((0, 0), |(count, total), ticks| (count + ticks.count, total + ticks.total_ns))
}

#[test]
fn a_slot_is_never_read_half_written_nor_overwritten_while_read() {
    loom::model(|| {
        let queue = Arc::new(Queue::new(1));
        let writer = beside(&queue, |queue| {
            let accepted =
                |&value: &u64| queue.claim(1).map(|mut it| it.push([value; 5])).is_some();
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
        let writer = beside(&link, |link| link.send(MAP, Record::Unloaded));
        link.send(MAP, Record::LoadStarted);
        let lost = || link.take_losses().map_or(0, |(count, ..)| count);
        let lost_early = lost();
        writer.join().unwrap();
        assert_eq!((std::iter::from_fn(|| link.queue.pop()).count(), lost_early + lost()), (1, 1));
    });
}

#[test]
fn ticks_that_race_each_other_and_a_harvest_are_counted_once() {
    loom::model(|| {
        let cell = Arc::new(Cell::new(link(1), MAP));
        cell.tick(MAP, 1);
        let writer = beside(&cell, |cell| cell.tick(MAP, 1));
        cell.tick(MAP, 1);
        let early = cell.harvest(MAP);
        writer.join().unwrap();
        assert_eq!(early.longest_ns, 1);
        assert_eq!(ticks_of(&[early, cell.harvest(MAP)]), (3, 3));
    });
}

#[test]
fn a_full_word_goes_to_the_queue_or_to_the_harvest_but_not_both() {
    loom::model(|| {
        let cell = Arc::new(Cell::new(link(1), MAP));
        let full = tick_word::capacity(1);
        cell.ticks(MAP, 1, full as u32);
        let writer = beside(&cell, |cell| cell.tick(MAP, 1));
        let early = cell.harvest(MAP);
        writer.join().unwrap();
        let mut queued = Harvest::default();
        if let Some((Record::Ticks(ticks), ..)) = cell.link.queue.pop().and_then(Record::unpack) {
            queued.ticks.push(ticks);
        }
        assert_eq!(ticks_of(&[early, queued, cell.harvest(MAP)]), (full + 1, full + 1));
    });
}

#[test]
fn a_hook_that_overlaps_a_release_never_reaches_the_next_map() {
    let hooks: [fn(&Cell); 6] = [
        |cell| cell.credit_ticks(MAP, 0, 1, 1),
        |cell| _ = cell.add_loop_work(MAP, 0, 1),
        |cell| cell.add_to_phase(MAP, Phase::numbered(1), 1),
        |cell| cell.tick(MAP, 1),
        |cell| cell.add(MAP, Measure::MobKills, 1),
        |cell| cell.set(MAP, Measure::Mobs, 1),
    ];
    for hook in hooks {
        // Each word that a release wipes is a place to switch threads: too many to try all.
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(2);
        model.check(move || {
            let cell = Arc::new(Cell::new(link(1), MAP));
            cell.tick(MAP, 1);
            let stale = beside(&cell, hook);
            cell.vacate();
            cell.assign(NEXT_MAP);
            // The same tick again makes the word as like the old one as it can be.
            cell.tick(NEXT_MAP, 1);
            stale.join().unwrap();
            let tally = cell.harvest(NEXT_MAP);
            assert_eq!((tally.counters, tally.gauges), Default::default());
            assert!(tally.shares.is_empty() && tally.phases.is_empty());
            assert_eq!(ticks_of(&[tally]), (1, 1));
        });
    }
}

/// The words that the ring accepted.
fn write_to(ring: &Ring, words: &[u64]) -> Vec<u64> {
    let Some(mut writer) = ring.try_take() else { return Vec::new() };
    let accepted = words.iter().copied().filter(|&word| writer.push(word)).collect();
    ring.give_back();
    accepted
}

fn read_into(ring: &Ring, read: &mut Vec<u64>) {
    ring.read(ring.tail(), |word| read.push(word));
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
        let written: Vec<_> = writers.into_iter().flat_map(|it| it.join().unwrap()).collect();
        read_into(&ring, &mut read);
        read.sort_unstable();
        assert!(read == written && !written.is_empty(), "{read:?} {written:?}");
    });
}
