//! A few hours of seeded play, and what an undisturbed collector makes of them.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use maplens_probe::Config;
use maplens_spool as spool;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::sandbox::{Host, Sandbox, TestStore, time};

/// Plays on a server from 21:00 to 03:00, which makes six files.
pub fn play(spool: &Path, server: &str, seed: u64) {
    let host = Host::start_with(Config::new(spool, server), time("2026-06-01T21:00:00Z"));
    let maps =
        ["town", "field", "cave", "龍骨荒野", "O'Neil"].map(|name| host.probe.register(name));
    let _unvisited = host.probe.register("attic");
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    for _ in 0..71 {
        for map in &maps {
            let player: u64 = random.random_range(0..20);
            if random.random_bool(0.7) {
                map.enter(player)
            } else {
                map.leave(player)
            }
            map.tick_weighted(Duration::from_micros(random.random_range(40..4000)), 3000);
            map.mob_kills(random.random_range(0..9));
        }
        host.pass_minutes(5);
    }
    host.probe.shutdown();
}

/// Every figure of every map, day by day and in all.
pub fn totals(sandbox: &Sandbox) -> [Value; 2] {
    ["export", "maps"].map(|question| sandbox.json(question))
}

/// The totals of one undisturbed pass into DuckDB, whichever back end is being tested.
pub fn undisturbed(spools: &[&Path]) -> [Value; 2] {
    let mut sandbox = Sandbox::new();
    sandbox.store = TestStore::duckdb(&sandbox.path("undisturbed.duckdb"));
    assert!(sandbox.command("collect").args(spools).output().unwrap().status.success());
    let totals = totals(&sandbox);
    assert!(
        totals[1]["maps"].as_array().unwrap().iter().any(|map| map["visits"].as_u64() > Some(9))
    );
    totals
}

pub struct Recording {
    /// Names and contents, oldest first.
    pub files: Vec<(String, Vec<u8>)>,
    pub totals: [Value; 2],
}

pub static RECORDING: LazyLock<Recording> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    play(folder.path(), "map-1", 1);
    let files = spool::list(folder.path()).unwrap().into_iter().map(|file| {
        (file.path.file_name().unwrap().to_str().unwrap().to_owned(), fs::read(&file.path).unwrap())
    });
    Recording { files: files.collect(), totals: undisturbed(&[folder.path()]) }
});

impl Recording {
    /// Brings the sandbox's spool up to a share of all the bytes, which may end within a frame.
    pub fn write_up_to(&self, sandbox: &Sandbox, share: f64) {
        let all: usize = self.files.iter().map(|(_, bytes)| bytes.len()).sum();
        let mut left = (all as f64 * share) as usize;
        for (index, (_, bytes)) in self.files.iter().enumerate() {
            let len = left.min(bytes.len());
            left -= len;
            if len > 0 {
                self.write_file(sandbox, index, len);
            }
        }
    }

    /// Puts the start of one file in the sandbox's spool.
    pub fn write_file(&self, sandbox: &Sandbox, index: usize, len: usize) {
        let (name, bytes) = &self.files[index];
        fs::create_dir_all(sandbox.path("spool")).unwrap();
        sandbox.write("arriving", &bytes[..len.min(bytes.len())]);
        fs::rename(sandbox.path("arriving"), sandbox.path("spool").join(name)).unwrap();
    }

    #[track_caller]
    pub fn assert_stored(&self, sandbox: &Sandbox) {
        assert_eq!(totals(sandbox), self.totals);
    }
}
