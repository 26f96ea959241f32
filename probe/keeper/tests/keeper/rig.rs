//! A probe and a keeper under a virtual clock.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use maplens_keeper::{Action, Config, Keeper, Residency};
use maplens_probe::{Host, Map, Probe, VirtualClock};
use tempfile::TempDir;

/// Every map loses its mobs after 10 s, and is unloaded after 30 s.
pub const POLICY: &str =
    r#"{"maps": [], "default": {"evict_mobs_after_s": 10, "unload_after_s": 30}}"#;

/// A server's settings. Its folders are within the rig's.
#[derive(Clone)]
pub struct Server {
    pub name: &'static str,
    pub world: Option<&'static str>,
    pub spool: &'static str,
    pub state: &'static str,
    pub former_state: Option<&'static str>,
    pub host: Host,
}

impl Default for Server {
    fn default() -> Self {
        Self {
            name: "s1",
            world: Some("asgard"),
            spool: "spool",
            state: "state",
            former_state: None,
            host: Host::new(),
        }
    }
}

impl Server {
    pub fn start(
        self,
        folder: &Path,
        clock: &VirtualClock,
        adjust: impl FnOnce(Config) -> Config,
    ) -> (Keeper, Probe) {
        let mut config = maplens_probe::Config::new(folder.join(self.spool), self.name);
        if let Some(world) = self.world {
            config = config.world(world);
        }
        let probe = Probe::start(config.queue_capacity(1024).virtual_clock(clock)).unwrap();
        probe.declare_host(self.host);
        let mut config = Config::new(folder.join("policy.json"), folder.join(self.state));
        if let Some(former_state) = self.former_state {
            config = config.former_state(folder.join(former_state));
        }
        (Keeper::start(&probe, adjust(config.active(true).max_players(500))).unwrap(), probe)
    }
}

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
        Self::on(Server::default(), policy, adjust)
    }

    pub fn on(server: Server, policy: &str, adjust: impl FnOnce(Config) -> Config) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("policy.json"), policy).unwrap();
        let clock = VirtualClock::new(UNIX_EPOCH + Duration::from_secs(1_800_000_000));
        let (keeper, probe) = server.start(folder.path(), &clock, adjust);
        Self { keeper, probe, clock, folder }
    }

    /// Stops, lets `meanwhile` at the folder, and starts again.
    pub fn restart(self, meanwhile: impl FnOnce(PathBuf)) -> Self {
        self.restart_as(Server::default(), meanwhile)
    }

    pub fn restart_as(self, server: Server, meanwhile: impl FnOnce(PathBuf)) -> Self {
        let Self { keeper, probe, clock, folder } = self;
        drop((keeper, probe));
        meanwhile(folder.path().to_owned());
        let (keeper, probe) = server.start(folder.path(), &clock, |config| config);
        Self { keeper, probe, clock, folder }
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
