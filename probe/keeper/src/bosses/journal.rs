//! The local boss journal: two copies of all deadlines, each replaced whole and checksummed.
//!
//! A kill counts as saved once both copies hold it, so either copy alone is enough. An appended
//! log could lose its end unnoticed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use maplens_probe::tap::Tapped;
use maplens_spool::DAY_MS;
use serde::{Deserialize, Serialize};

use super::{BossStorage, keep_later, system_time, unix_ms};
use crate::state_folder::{self, BOSSES};

const MAGIC: &[u8] = b"maplens bosses 1\n";
const COPIES: [&str; 2] = ["a", "b"];
/// Millions of spawns. A larger file is damaged.
const MAX_BYTES: u64 = 64 << 20;
/// Passed deadlines are kept for a while, in case the clock was wrong.
const KEPT_AFTER_MS: i64 = 30 * DAY_MS;

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    /// When both copies were last found damaged.
    lost_at_ms: Option<i64>,
    deadlines_ms: BTreeMap<u64, i64>,
}

pub(crate) struct Journal {
    folder: PathBuf,
    probe: Tapped,
    lost_at_ms: Option<i64>,
}

impl Journal {
    pub fn new(folder: PathBuf, probe: Tapped) -> Self {
        Self { folder, probe, lost_at_ms: None }
    }

    /// Adds deadlines, mends any damaged copy, and gives all that it holds.
    fn update(&mut self, world: &str, added: &[(u64, SystemTime)]) -> io::Result<Contents> {
        let path = state_folder::path_for(&self.folder, BOSSES, &[world]);
        let in_journal =
            |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
        let contents = self.update_at(&path, added).map_err(in_journal)?;
        self.lost_at_ms = self.lost_at_ms.max(contents.lost_at_ms);
        Ok(contents)
    }

    fn update_at(&self, path: &Path, added: &[(u64, SystemTime)]) -> io::Result<Contents> {
        // The servers of a world may share the journal. The lock ends with its process.
        let lock = state_folder::create(&path.with_extension("lock"))?;
        lock.lock()?;
        let mut contents = Contents::default();
        let mut whole = 0;
        let mut damaged = 0;
        for copy in COPIES {
            let mut bytes = Vec::new();
            match File::open(path.with_extension(copy)) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                file => file?.take(MAX_BYTES).read_to_end(&mut bytes)?,
            };
            let Some(found) = decode(&bytes) else {
                damaged += 1;
                continue;
            };
            whole += 1;
            contents.lost_at_ms = contents.lost_at_ms.max(found.lost_at_ms);
            keep_later(&mut contents.deadlines_ms, found.deadlines_ms);
        }
        let now_ms = self.probe.now_ms();
        if whole == 0 && damaged > 0 {
            contents.lost_at_ms = Some(now_ms);
        }
        contents.lost_at_ms.take_if(|lost_at_ms| now_ms - *lost_at_ms > KEPT_AFTER_MS);
        contents.deadlines_ms.retain(|_, deadline_ms| now_ms - *deadline_ms <= KEPT_AFTER_MS);
        keep_later(&mut contents.deadlines_ms, added.iter().map(|&(id, at)| (id, unix_ms(at))));
        if !added.is_empty() || damaged > 0 || whole == 1 {
            let bytes = encode(&contents)?;
            for copy in COPIES {
                state_folder::replace(&path.with_extension(copy), &bytes)?;
            }
        }
        Ok(contents)
    }
}

impl BossStorage for Journal {
    fn load(&mut self, world: &str) -> io::Result<Vec<(u64, SystemTime)>> {
        let deadlines = self.update(world, &[])?.deadlines_ms.into_iter();
        Ok(deadlines.map(|(spawn, deadline_ms)| (spawn, system_time(deadline_ms))).collect())
    }

    fn save(&mut self, world: &str, deadlines: &[(u64, SystemTime)]) -> io::Result<()> {
        self.update(world, deadlines).map(drop)
    }

    fn lost_at(&self) -> Option<SystemTime> {
        self.lost_at_ms.map(system_time)
    }
}

fn encode(contents: &Contents) -> io::Result<Vec<u8>> {
    let body = postcard::to_stdvec(contents).map_err(io::Error::other)?;
    Ok([MAGIC, &crc32fast::hash(&body).to_le_bytes(), &body].concat())
}

fn decode(bytes: &[u8]) -> Option<Contents> {
    let (checksum, body) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    (u32::from_le_bytes(*checksum) == crc32fast::hash(body))
        .then(|| postcard::from_bytes(body).ok())?
}
