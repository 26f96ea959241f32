//! What the probe allocates. Under a virtual clock it all happens on the test's own thread.
#![allow(unsafe_code, reason = "an allocator is unsafe to implement")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::VecDeque;
use std::time::Duration;

use maplens_probe::{Config, Probe};

use crate::every_hook::{self, Named};
use crate::rig::Rig;

thread_local! {
    static CALLS: Cell<u64> = const { Cell::new(0) };
    static BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        BYTES.set(BYTES.get() + layout.size() as isize);
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        CALLS.set(CALLS.get() + 1);
        BYTES.set(BYTES.get() - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// How many bytes more are held after the last of `rounds` than at the most in their first half.
fn growth(rounds: u64, mut round: impl FnMut(u64)) -> isize {
    let mut held = |number| {
        round(number);
        BYTES.get()
    };
    let early = (0..rounds / 2).map(&mut held).max().unwrap();
    (rounds / 2..rounds).map(held).fold(0, |_, bytes| bytes) - early
}

#[test]
fn no_hook_allocates_or_panics_whatever_its_arguments() {
    let spool = tempfile::tempdir().unwrap();
    let probe = Probe::start(Config::new(spool.path(), "server").queue_capacity(4096)).unwrap();
    let live = probe.register("live");
    let stale = probe.register("stale");
    stale.release();
    let named = Named::new(&probe);
    let calls = CALLS.get();
    assert!(calls > 0);
    for bit in (0..64).cycle().take(640) {
        for number in [1 << bit, u64::MAX >> bit, 0] {
            for map in [&live, &stale] {
                every_hook::call(&probe, map, number);
                every_hook::call_with_names(&probe, &named, map, number);
            }
        }
    }
    assert_eq!(CALLS.get(), calls);
    probe.shutdown();
    assert_eq!(probe.health().live_maps, 1, "the drain must survive those arguments too");
}

#[test]
fn memory_is_flat_while_no_write_succeeds() {
    let rig = Rig::new();
    std::fs::write(&rig.spool, "").unwrap();
    let map = rig.probe.register("town");
    let named = Named::new(&rig.probe);
    let grown = growth(600, |round| {
        every_hook::call_with_names(&rig.probe, &named, &map, round % 50);
        every_hook::call(&rig.probe, &map, round % 50);
        (0..20).for_each(|player| map.reconcile([round * 20 + player]));
        rig.flush_after(10);
    });
    assert!(grown <= 4096, "{grown}");
    assert_eq!(rig.probe.health().dropped_frames, 600);
}

#[test]
fn memory_is_flat_while_the_drain_is_stalled() {
    let rig = Rig::with(|config| config.max_maps(10));
    let map = rig.probe.register("town");
    let named = Named::new(&rig.probe);
    let grown = growth(140, |round| {
        (0..100).for_each(|_| every_hook::call_with_names(&rig.probe, &named, &map, round));
        every_hook::call(&rig.probe, &map, round);
        rig.probe.set_content_version(&round.to_string());
        (0..500).for_each(|_| rig.probe.register_instance("cave").release());
    });
    assert!(grown <= 1024, "{grown}");
    rig.flush_after(10);
    assert_eq!(rig.frames().pop().unwrap().content_version, "139");
    assert!(rig.probe.health().refused_maps > 0 && rig.probe.register("later").is_live());
}

#[test]
fn marks_for_players_who_never_come_are_bounded() {
    let rig = Rig::with(|config| config.queue_capacity(1 << 18));
    rig.probe.ignore("master");
    rig.probe.register("town").enter("master");
    for player in 0..70_000 {
        rig.probe.ignore(player);
        rig.probe.idle(player);
    }
    rig.flush_after(901);
    let roster = rig.frames().pop().unwrap().roster.unwrap();
    assert_eq!((roster.players.len(), roster.ignored.len()), (1, 65_537));
    assert!(rig.probe.players_by_map().is_empty());
}

fn memory_follows_the_live_count(names: u64, live_zones: u64) {
    let rig = Rig::with(|config| config.queue_capacity(1 << 16).max_spool_bytes(64 << 20));
    let before = BYTES.get();
    let mut live = VecDeque::new();
    let batch = live_zones / 2;
    let grown = growth(names / batch, |round| {
        for zone in round * batch..(round + 1) * batch {
            let place = zone * (4_000_000 / names);
            let map = rig.probe.register(&format!("{:04},{:04}", place / 2000, place % 2000));
            map.enter(zone);
            map.tick(Duration::from_micros(40));
            live.push_back(map);
            if zone >= live_zones {
                live.pop_front().unwrap().release();
            }
        }
        rig.flush_after(86_400 * batch / names);
    });
    let held = BYTES.get() - before;
    let health = rig.probe.health();
    assert_eq!((health.live_maps, health.refused_maps, health.dropped_events), (live_zones, 0, 0));
    // Removed entries make a hash table double once, at a moment that its random seed decides.
    // A zone holds about 3.3 kB before that, and 4.3 kB after.
    assert!(held < 5000 * live_zones as isize, "{held}");
    assert!(grown < held / 3, "{grown} of {held}");
}

#[test]
fn a_sparse_world_holds_memory_for_its_live_zones_only() {
    memory_follows_the_live_count(20_000, 400);
}

#[test]
#[ignore = "slow in a debug build: .ci/checks/probe-safety.sh runs it"]
fn a_day_on_a_grid_of_four_million_zones_holds_memory_for_the_ten_thousand_live() {
    memory_follows_the_live_count(400_000, 10_000);
}
