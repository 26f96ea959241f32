//! The keeper as a host sees it.

use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use maplens_policy::Timeouts;
use maplens_policy::decide::Abilities;
use maplens_probe::tap::{self, Tap, Tapped};
use maplens_probe::{Map, Probe};
use maplens_spool::{MapName, Residency};

use crate::bosses::Bosses;
use crate::runtime::Runtime;
use crate::watch::Watcher;
use crate::{Action, Admission, Config, LoadError, StartError, Task};

/// How often the policy file is looked at, and a failed save is tried again.
const CHORE_INTERVAL: Duration = Duration::from_secs(1);

/// Decides for one process's maps. Share it by reference, in an `Arc` or in a `static`.
///
/// Dropping it is a [`shutdown`](Self::shutdown).
pub struct Keeper {
    pub(crate) probe: Tapped,
    pub(crate) runtime: Arc<Runtime>,
    policy: Arc<PolicySource>,
    bosses: Arc<Bosses>,
    /// Dropping these ends the threads. Under a virtual clock there are none.
    threads: Mutex<Option<Threads>>,
}

struct Threads {
    _watching: SyncSender<()>,
    saving: SyncSender<()>,
}

/// The keeper's own figures.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// The `version` of the policy in force, if any is.
    pub policy_version: Option<String>,
    /// What is wrong, and what the keeper does meanwhile.
    pub problem: Option<String>,
    /// Maps given to [`Keeper::manage`] and not released.
    pub managed_maps: u64,
    /// Those that are loaded, with or without their mobs.
    pub loaded_maps: u64,
    /// Boss kills that a crash now would forget.
    pub unsaved_kills: u64,
}

impl Keeper {
    /// Reads the policy and the boss deadlines, so it waits for the disk. Start it after
    /// [declaring the host](Probe::declare_host), and before the probe's first event.
    pub fn start(probe: &Probe, config: Config) -> Result<Self, StartError> {
        let mut config = config.validated()?;
        let abilities = Abilities::of(&probe.declared_host())?;
        let (tap, identity) = Tap::attach(probe).map_err(StartError::Setting)?;
        let probe = tap.probe();
        #[cfg(unix)]
        crate::state_folder::close_to_others(&config.state);
        let bosses = Arc::new(Bosses::new(&mut config, &identity, probe.clone()));
        // A host that gives no policy file keeps its own timers, and so is handed no time-outs.
        let abilities = Abilities { own_timeouts: Timeouts::NEVER, ..abilities };
        let runtime = Arc::new(Runtime::new(tap, abilities, &config));
        let watcher = config.policy.map(|path| Watcher::new(path, &config.state, &identity));
        let policy = Arc::new(PolicySource::start(watcher, probe.clone(), &runtime));
        // A failure shows in the status, and holds the bosses back.
        let _ = bosses.sync();
        let threads = probe.has_real_clock().then(|| Threads::spawn(&runtime, &policy, &bosses));
        Ok(Self { probe, runtime, policy, bosses, threads: threads.transpose()?.into() })
    }

    /// Puts a registered map under the keeper, in its present `state`. Its tasks carry `tag`, which
    /// is the host's to choose. False for an instance or a no-op handle, which get no policy.
    pub fn manage(&self, map: &Map, tag: u64, state: Residency) -> bool {
        let info = self.probe.describe(map).filter(|info| !info.is_instance);
        let Some(info) = info else { return false };
        let name = MapName::from_stored(&MapName::key_of(&info.name), &info.name);
        self.runtime.lock().manage(map, &info, &name, tag, state);
        true
    }

    /// The next thing to do, if any. Call it each round, after that round's entries, until it gives
    /// `None`. It never blocks, allocates or touches the disk.
    pub fn next_due(&self) -> Option<Task> {
        self.runtime.next_due().map(|handout| Task::new(&self.runtime, handout))
    }

    /// Waits until a map is ready for a player. However many threads ask at once, one of them runs
    /// `load`, with [`Action::Load`] or [`Action::Respawn`]; if that fails, the next one tries.
    ///
    /// A thread that holds a [`Task`] for the map must end that first.
    pub fn ensure_loaded<E>(
        &self,
        map: &Map,
        load: impl FnOnce(Action) -> Result<(), E>,
    ) -> Result<Admission, LoadError<E>> {
        self.admit(map).ok_or(LoadError::NotManaged)?.wait(load)
    }

    /// The same for a host that cannot wait: ask the admission for its
    /// [`readiness`](Admission::readiness) until it is ready. `None` if the map is not managed.
    pub fn admit(&self, map: &Map) -> Option<Admission> {
        Admission::new(&self.runtime, self.probe.id_of(map))
    }

    /// A boss died, and should be back at `respawn_at`. Gives the deadline that stands: the first
    /// one, if this kill was reported before. The probe records the kill, and the keeper's thread
    /// saves it at once. `spawn` must name the same spawn point after a restart.
    pub fn boss_killed(&self, map: &Map, spawn: u64, respawn_at: SystemTime) -> SystemTime {
        let (deadline, is_new) = self.bosses.killed(spawn, respawn_at);
        if is_new {
            map.boss_killed(spawn, deadline);
            if let Some(threads) = &*lock(&self.threads) {
                // If it is full, the thread has been woken already.
                let _ = threads.saving.try_send(());
            }
        }
        deadline
    }

    /// A boss appeared, which the probe records. Its next kill sets a new deadline even if it was
    /// summoned before the last.
    pub fn boss_spawned(&self, map: &Map, spawn: u64) {
        self.bosses.spawned(spawn);
        map.boss_spawned(spawn);
    }

    /// The time before which a boss must not appear, or `None` if it may now. Ask before each spawn.
    ///
    /// `longest_respawn` is the longest that this boss ever stays dead. It is used only where
    /// deadlines were lost, or cannot be read.
    pub fn boss_deadline(&self, spawn: u64, longest_respawn: Duration) -> Option<SystemTime> {
        self.bosses.deadline(spawn, longest_respawn)
    }

    /// Waits until every kill so far is saved, and reads those that other servers have saved. Call
    /// it, off the tick thread, before handing a map over and after taking one.
    pub fn sync_bosses(&self) -> io::Result<()> {
        self.bosses.sync()
    }

    /// Reads the policy file, and the host's own time-outs, now. Under a virtual clock, nothing
    /// else does.
    pub fn reload_policy(&self) {
        self.policy.look(&self.runtime, true);
    }

    /// Takes short locks, and allocates.
    pub fn status(&self) -> Status {
        let (version, [managed, loaded, unsure]) = {
            let state = self.runtime.lock();
            (state.version, state.counts())
        };
        let missed = (unsure > 0).then(|| {
            format!(
                "entries to {unsure} of the maps were missed, for lack of room. Those maps stay \
                 loaded until they are reconciled"
            )
        });
        let problems = [lock(&self.policy.problem).clone(), self.bosses.problem(), missed];
        Status {
            policy_version: version.map(|version| version.to_string()),
            problem: problems.into_iter().flatten().reduce(|all, next| all + ". Also, " + &next),
            managed_maps: managed as u64,
            loaded_maps: loaded as u64,
            unsaved_kills: self.bosses.unsaved_kills() as u64,
        }
    }

    /// Saves the boss kills and stops deciding. Call it before the probe's. Players can still be
    /// admitted.
    pub fn shutdown(&self) {
        lock(&self.threads).take();
        self.runtime.lock().is_stopped = true;
        self.bosses.close();
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.shutdown();
    }
}

/// The watcher, with its problem kept apart so that reading that never waits for the disk.
struct PolicySource {
    watcher: Option<Mutex<Watcher>>,
    probe: Tapped,
    problem: Mutex<Option<String>>,
}

impl PolicySource {
    fn start(mut watcher: Option<Watcher>, probe: Tapped, runtime: &Runtime) -> Self {
        let mut source = Self { watcher: None, probe, problem: Mutex::default() };
        if let Some(watcher) = &mut watcher {
            let last_good = watcher.last_good();
            if let Some((policy, version)) = watcher.read().or(last_good) {
                runtime.lock().set_policy(policy.into(), version);
            }
            source.publish(watcher, runtime);
        }
        source.watcher = watcher.map(Mutex::new);
        source
    }

    fn look(&self, runtime: &Runtime, must_read: bool) {
        let Some(mut watcher) = self.watcher.as_ref().map(lock) else { return };
        if (must_read || watcher.has_changed())
            && let Some((policy, version)) = watcher.read()
        {
            runtime.lock().set_policy(policy.into(), version);
        }
        self.publish(&watcher, runtime);
    }

    /// Gives the runtime the host's own time-outs, and the probe the state of the policy.
    fn publish(&self, watcher: &Watcher, runtime: &Runtime) {
        let own_timeouts = self.probe.host().timeouts.unwrap_or(Timeouts::NEVER);
        runtime.lock().set_own_timeouts(own_timeouts);
        let report = watcher.report();
        lock(&self.problem).clone_from(&report.problem);
        self.probe.report(report);
    }
}

impl Threads {
    fn spawn(
        runtime: &Arc<Runtime>,
        policy: &Arc<PolicySource>,
        bosses: &Arc<Bosses>,
    ) -> io::Result<Self> {
        let runtime = runtime.clone();
        let policy = policy.clone();
        let bosses = bosses.clone();
        let watching = repeat("maplens-keeper", move || {
            // Empties the tap, however seldom the host asks what is due.
            drop(runtime.lock());
            policy.look(&runtime, false);
            lock(&policy.problem).clone()
        })?;
        let saving = repeat("maplens-bosses", move || {
            bosses.catch_up();
            bosses.problem()
        })?;
        Ok(Self { _watching: watching, saving })
    }
}

/// Does a chore on a thread of its own, each second and when woken. A host that never reads its
/// status should still learn of a problem, so each new one goes to stderr.
fn repeat(
    name: &str,
    mut chore: impl FnMut() -> Option<String> + Send + 'static,
) -> io::Result<SyncSender<()>> {
    let (wake, woken) = mpsc::sync_channel(1);
    tap::spawn(name, move || {
        let mut told = None;
        loop {
            let problem = chore();
            if let Some(new) = problem.as_ref().filter(|_| problem != told) {
                // Unlike `eprintln!`, this does not panic when stderr is closed.
                let _ = writeln!(io::stderr(), "maplens keeper: {new}.");
            }
            told = problem;
            if woken.recv_timeout(CHORE_INTERVAL) == Err(RecvTimeoutError::Disconnected) {
                return;
            }
        }
    })?;
    Ok(wake)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
