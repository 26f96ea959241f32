//! A probe and a keeper under a virtual clock.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use maplens_keeper::{Action, Config, Keeper, Residency};
use maplens_probe::{Map, Probe, VirtualClock};
use tempfile::TempDir;

/// Every map loses its mobs after 10 s, and is unloaded after 30 s.
pub const POLICY: &str =
    r#"{"maps": [], "default": {"evict_mobs_after_s": 10, "unload_after_s": 30}}"#;

pub struct Rig {
    pub keeper: Keeper,
    pub probe: Probe,
    pub clock: VirtualClock,
    pub folder: TempDir,
}

impl Rig {
    pub fn new(policy: &str) -> Self {
        Self::with(policy, |config| config)
    }

    pub fn with(policy: &str, adjust: impl FnOnce(Config) -> Config) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("policy.json"), policy).unwrap();
        let clock = VirtualClock::new(UNIX_EPOCH + Duration::from_secs(1_800_000_000));
        Self::start(folder, clock, adjust)
    }

    fn start(folder: TempDir, clock: VirtualClock, adjust: impl FnOnce(Config) -> Config) -> Self {
        let path = |name| folder.path().join(name);
        let config = maplens_probe::Config::new(path("spool"), "s1").world("asgard");
        let probe = Probe::start(config.queue_capacity(1024).virtual_clock(&clock)).unwrap();
        let config = Config::new(path("policy.json"), path("state")).active(true).max_players(500);
        Self { keeper: Keeper::start(&probe, adjust(config)).unwrap(), probe, clock, folder }
    }

    /// Stops, lets `meanwhile` at the folder, and starts again.
    pub fn restart(self, meanwhile: impl FnOnce(PathBuf)) -> Self {
        let Self { keeper, probe, clock, folder } = self;
        drop((keeper, probe));
        meanwhile(folder.path().to_owned());
        Self::start(folder, clock, |config| config)
    }

    pub fn map(&self, name: &str, tag: u64, state: Residency) -> Map {
        let map = self.probe.register(name);
        assert!(self.keeper.manage(&map, tag, state));
        map
    }

    pub fn write_policy(&self, policy: &str) {
        fs::write(self.folder.path().join("policy.json"), policy).unwrap();
        self.keeper.reload_policy();
    }

    /// Lets time pass, and does all that is then due.
    pub fn after(&self, seconds: u64) -> Vec<(u64, Action)> {
        self.clock.advance(Duration::from_secs(seconds));
        let obey = |task: maplens_keeper::Task| {
            let asked = (task.tag(), task.action());
            assert!(task.done());
            asked
        };
        std::iter::from_fn(|| self.keeper.next_due()).map(obey).collect()
    }

    pub fn problem(&self) -> String {
        self.keeper.status().problem.unwrap_or_default()
    }
}
