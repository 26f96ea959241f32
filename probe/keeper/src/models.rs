//! Loom runs players and rounds through every order in which they can take the keeper's lock.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use loom::sync::atomic::AtomicU32;
use loom::sync::atomic::Ordering::SeqCst;
use loom::thread;
use maplens_probe::tap::Tap;
use maplens_probe::{Map, Probe, VirtualClock};
use maplens_spool::MapName;

use crate::runtime::Runtime;
use crate::{Action, Admission, Config, Residency, Task};
use maplens_policy::decide::Abilities;
use maplens_policy::{Keep, PolicyFile, Timeouts, Version};

/// One map, which is unloaded as soon as it is empty.
struct ModelHost {
    runtime: Arc<Runtime>,
    map: Map,
    id: u64,
    /// How many copies of the map exist.
    copies: AtomicU32,
    players: AtomicU32,
}

impl ModelHost {
    fn new(state: Residency) -> Arc<Self> {
        let config = maplens_probe::Config::new("unused", "s").queue_capacity(16);
        let probe = Probe::start(config.virtual_clock(&VirtualClock::new(UNIX_EPOCH))).unwrap();
        let tap = Tap::attach(&probe).unwrap().0;
        let map = probe.register("cave");
        let info = tap.probe().describe(&map).unwrap();
        probe.abandon();
        let config = Config::new("unused", "unused").active(true).max_players(4);
        let runtime = Arc::new(Runtime::new(tap, Abilities::ALL, &config));
        let policy =
            PolicyFile { default: Keep::For(Timeouts::new(0, 0)).into(), ..PolicyFile::default() };
        runtime.lock().set_policy(policy.into(), Version(1));
        runtime.lock().manage(&map, &info, &MapName::new("cave").unwrap(), 0, state);
        let copies = AtomicU32::new((state == Residency::Loaded).into());
        Arc::new(Self { runtime, map, id: info.id, copies, players: AtomicU32::new(0) })
    }

    fn arrive(&self, player: u32, load_works: bool) -> bool {
        let load = |_| match load_works {
            true => Ok(assert_eq!(self.copies.fetch_add(1, SeqCst), 0, "a second load")),
            false => Err(()),
        };
        let Ok(_admission) = Admission::new(&self.runtime, self.id).unwrap().wait(load) else {
            return false;
        };
        self.players.fetch_add(1, SeqCst);
        assert_eq!(self.copies.load(SeqCst), 1, "a dead map");
        self.map.enter(player);
        true
    }

    fn round(&self) {
        if let Some(task) = self.runtime.next_due().map(|handout| Task::new(&self.runtime, handout))
        {
            assert_eq!(task.action(), Action::Unload);
            self.copies.store(0, SeqCst);
            assert_eq!(self.players.load(SeqCst), 0, "an occupied map");
            task.done();
        }
    }
}

/// Runs both at once on a new host, and checks that the map ends loaded, once.
fn race(state: Residency, first: fn(&ModelHost), second: fn(&ModelHost)) {
    loom::model(move || {
        let whole = spawn(move || {
            let host = ModelHost::new(state);
            let shared = Arc::clone(&host);
            let other = spawn(move || second(&shared));
            first(&host);
            other.join().unwrap();
            host.round();
            assert_eq!(host.copies.load(SeqCst), 1);
        });
        whole.join().unwrap();
    });
}

/// Loom's usual stacks are too small for a probe.
fn spawn(work: impl FnOnce() + Send + 'static) -> thread::JoinHandle<()> {
    thread::Builder::new().stack_size(1 << 17).spawn(work).unwrap()
}

#[test]
fn an_entry_that_races_an_unload_never_lands_on_a_dead_map() {
    race(Residency::Loaded, |host| assert!(host.arrive(1, true)), ModelHost::round);
}

#[test]
fn two_players_cause_one_load() {
    let second = |host: &ModelHost| assert!(host.arrive(2, true));
    race(Residency::Unloaded, |host| assert!(host.arrive(1, true)), second);
}

#[test]
fn a_player_who_waited_for_a_load_that_failed_makes_their_own() {
    race(
        Residency::Unloaded,
        |host| assert!(host.arrive(1, true)),
        |host| _ = host.arrive(2, false),
    );
}
