//! A probe under a virtual clock, and ways to read what it wrote.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant, UNIX_EPOCH};

use maplens_probe::{Config, Probe, Stall, StallCause, VirtualClock};
use maplens_spool::{self as spool, Frame, FrameReader, Item, MapTotals, PlayerKey};
use proptest::test_runner::{self, RngSeed};

/// On the hour.
pub const START_MS: i64 = 1_800_000_000_000;

pub struct Rig {
    pub probe: Probe,
    pub clock: VirtualClock,
    pub spool: PathBuf,
    _parent: tempfile::TempDir,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(|config| config)
    }

    pub fn with(settings: impl FnOnce(Config) -> Config) -> Self {
        let parent = tempfile::tempdir().unwrap();
        let spool = parent.path().join("spool");
        let clock = clock();
        let config = Config::new(&spool, "server").queue_capacity(1024).virtual_clock(&clock);
        Self { probe: Probe::start(settings(config)).unwrap(), clock, spool, _parent: parent }
    }

    pub fn pass(&self, seconds: u64) {
        self.clock.advance(Duration::from_secs(seconds));
    }

    pub fn flush_after(&self, seconds: u64) {
        self.pass(seconds);
        self.probe.flush();
    }

    pub fn frames(&self) -> Vec<Frame> {
        frames(&self.spool)
    }

    /// Each frame's start and end, in seconds from the rig's start.
    pub fn spans(&self) -> Vec<(i64, i64)> {
        let seconds = |time| (time - START_MS) / 1000;
        self.frames().iter().map(|frame| (seconds(frame.start_ms), seconds(frame.end_ms))).collect()
    }
}

pub fn clock() -> VirtualClock {
    VirtualClock::new(UNIX_EPOCH + Duration::from_millis(START_MS as u64))
}

/// Each file's frames. Only a file's end may be damaged.
pub fn files(spool: &Path) -> Vec<Vec<Frame>> {
    let whole = |item: Result<Item, _>| match item.unwrap() {
        Item::Frame(raw) => Some(raw.decode().unwrap()),
        Item::Damage(damage) if damage.at_end => None,
        Item::Damage(damage) => panic!("{damage:?}"),
    };
    let read = |path| FrameReader::new(File::open(path).unwrap()).filter_map(whole).collect();
    spool::list(spool).unwrap_or_default().into_iter().map(|file| read(file.path)).collect()
}

/// The frames that follow the files' heads.
pub fn frames(spool: &Path) -> Vec<Frame> {
    files(spool).into_iter().flat_map(|frames| frames.into_iter().skip(1)).collect()
}

pub fn sum(frames: &[Frame], figure: impl Fn(&MapTotals) -> u64) -> u64 {
    frames.iter().flat_map(|frame| &frame.totals).map(figure).sum()
}

pub fn hash(player: impl ToString) -> u64 {
    PlayerKey::default().hash(&player.to_string())
}

pub fn seeded(cases: u32) -> test_runner::Config {
    let rng_seed = RngSeed::Fixed(7);
    test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

const CHILD: &str = "MAPLENS_TEST_CHILD";

/// Runs the calling test again in a process of its own, where [`child_argument`] gives `argument`.
pub fn child(argument: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([std::thread::current().name().unwrap(), "--exact", "--nocapture", "--quiet"]);
    command.env(CHILD, argument).stdout(std::process::Stdio::piped());
    command
}

pub fn child_argument() -> Option<String> {
    std::env::var(CHILD).ok()
}

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Every record of a stall, in the order written.
pub fn stalls(spool: &Path) -> Vec<Stall> {
    frames(spool)
        .into_iter()
        .filter_map(|frame| frame.stalls)
        .flat_map(|report| report.stalls)
        .collect()
}

/// Each cause's map, phase and activity, as `map/phase/activity`, and its milliseconds.
pub fn causes(stall: &Stall) -> Vec<(String, u64)> {
    let row = |cause: &StallCause| {
        let map = cause.map.as_ref().map(|map| &map.name);
        let parts = [map, cause.phase.as_ref(), cause.activity.as_ref()];
        (parts.map(|part| part.map_or("", String::as_str)).join("/"), cause.nanos / 1_000_000)
    };
    stall.causes.iter().map(row).collect()
}
