//! Spools to store.
//!
//! A pass has no state of its own: it asks the store which frames it holds and adds the rest, in
//! the same transaction as their sequence numbers. So a crash, a second collector, and a spool or
//! store restored from a backup all need no special handling.

mod deleted;
mod pass;
mod portions;
mod survey;
mod tidy;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono_tz::Tz;
use maplens_spool::{self as spool, ReadError, SpoolFile};
use maplens_store::{Location, Store, StoreError};
use maplens_summary::{Calendar, Drops, MapName, Timestamp, checked_name};

use self::pass::{CommitGroup, Pass};
use self::survey::Survey;
use self::tidy::tidy;
use crate::key_file::KeyFile;
use crate::upkeep::open_for_writing;
use crate::{DEFAULT_WORLD, Error, Progress};

/// Files, each with the id of one run in it.
type Runs<'a> = Vec<(&'a Survey, u64)>;

/// Gives the map that a map is counted under, if that is another.
pub type AliasTargets = Arc<dyn Fn(&MapName) -> Option<MapName> + Send + Sync>;

/// What to collect, and where to.
#[derive(Clone)]
pub struct CollectOptions {
    /// Spool folders, or single files.
    pub spools: Vec<PathBuf>,
    pub store: Location,
    /// The time zone of the store, should it have to be made.
    pub timezone: Option<Tz>,
    /// The world of spools that name none. A spool that names another is refused.
    pub world: Option<String>,
    /// `None` for simulated players. They need no secret, and under a fixed key a simulation gives
    /// the same estimates each time.
    pub key_file: Option<KeyFile>,
    /// For the views. `None` leaves the stored ones as they are.
    pub aliases: Option<AliasTargets>,
}

impl CollectOptions {
    pub(crate) fn open_store(
        &self,
        timezone: Option<Tz>,
        notes: &mut Vec<String>,
    ) -> Result<Store, Error> {
        match &self.key_file {
            Some(key_file) => open_for_writing(&self.store, timezone, key_file, notes),
            None => Ok(Store::open_or_create(&self.store, timezone)?),
        }
    }

    /// The world of frames that name `written`. The error is theirs and ours, where those differ.
    fn world_of<'a>(&'a self, written: Option<&'a str>) -> Result<&'a str, (&'a str, &'a str)> {
        match (written.and_then(|world| checked_name(world).ok()), self.world.as_deref()) {
            (Some(written), Some(asked)) if written != asked => Err((written, asked)),
            (written, asked) => Ok(written.or(asked).unwrap_or(DEFAULT_WORLD)),
        }
    }
}

/// What a pass did, as far as it got.
#[derive(Clone, Debug, Default)]
pub struct Collected {
    /// Spool files found.
    pub files: usize,
    /// Frames stored.
    pub new_frames: u64,
    /// Frames skipped because the store held them.
    pub known_frames: u64,
    /// What the probes reported lost in the frames stored.
    pub drops: Drops,
    /// The same for each server whose frames were stored.
    pub drops_by_server: BTreeMap<Arc<str>, Drops>,
    /// The end of the newest frame stored.
    pub newest: Option<Timestamp>,
    /// The store's calendar, if the pass made the store.
    pub made_store: Option<Calendar>,
    /// Damage and the like. A collector says each once.
    pub warnings: Vec<String>,
    /// What was done about keys.
    pub notes: Vec<String>,
}

/// Collects the same spools, as often as asked.
pub struct Collector {
    options: CollectOptions,
    /// Saves reading files that have not changed.
    surveys: BTreeMap<PathBuf, Survey>,
    stored: BTreeMap<PathBuf, u64>,
    is_last_pass: bool,
}

impl Collector {
    /// A collector that has read nothing yet.
    pub fn new(options: CollectOptions) -> Self {
        Self { options, surveys: BTreeMap::new(), stored: BTreeMap::new(), is_last_pass: false }
    }

    /// From now on, leaves nothing for a later pass to show in SQL.
    pub(crate) fn prepare_to_stop(&mut self) {
        self.is_last_pass = true;
    }

    /// Stores every frame that the store lacks, and tidies the spools.
    ///
    /// A spool or file that cannot be collected holds up no other: the first such trouble is the
    /// error, once the rest is stored, and any more are warnings.
    pub fn collect(&mut self, done: &mut Collected, progress: &dyn Progress) -> Result<(), Error> {
        let mut troubles = Vec::new();
        self.survey(done, &mut troubles);
        let mut refused = BTreeSet::new();
        let groups = self.by_destination(&mut refused, &mut troubles);
        for (destination, runs) in groups {
            let stored = loop {
                match Pass::new(&self.options, &destination, done)?.store(
                    &runs,
                    self.is_last_pass,
                    progress,
                ) {
                    // Another collector is getting on with the same frames: see what is left.
                    Err(Error::Store(StoreError::AlreadyCollected)) => {}
                    stored => break stored,
                }
            };
            match stored {
                Err(trouble) if !is_store_failure(&trouble) => {
                    refused.extend(runs.iter().map(|(survey, _)| survey.file.path.clone()));
                    troubles.push(trouble);
                }
                stored => stored?,
            }
        }
        let stored = self.surveys.values().filter(|survey| !refused.contains(&survey.file.path));
        self.stored =
            stored.clone().map(|survey| (survey.file.path.clone(), survey.file.len)).collect();
        tidy(stored, done);
        let mut troubles = troubles.into_iter();
        let first = troubles.next();
        done.warnings.extend(troubles.map(|trouble| trouble.to_string()));
        first.map_or(Ok(()), Err)
    }

    /// How much of each file the store held after the last pass that it did not fail.
    pub(crate) fn stored_bytes(&self) -> &BTreeMap<PathBuf, u64> {
        &self.stored
    }

    fn survey(&mut self, done: &mut Collected, troubles: &mut Vec<Error>) {
        let mut files = BTreeMap::new();
        for path in &self.options.spools {
            match list(path) {
                Ok(listed) => {
                    files.extend(listed.into_iter().map(|file| (file.path.clone(), file)))
                }
                Err(error) => troubles.push(unreadable(path, error.into())),
            }
        }
        let mut earlier_surveys = std::mem::take(&mut self.surveys);
        for (path, file) in files {
            let mut earlier = earlier_surveys.remove(&path);
            if let Some(unchanged) = earlier.take_if(|survey| survey.file == file) {
                self.surveys.insert(path, unchanged);
                continue;
            }
            let survey = match Survey::of(file) {
                Ok(survey) => survey,
                Err(cause) => {
                    troubles.extend((!is_gone(&cause)).then(|| unreadable(&path, cause)));
                    continue;
                }
            };
            for damage in &survey.damage {
                if earlier.as_ref().is_none_or(|earlier| !earlier.damage.contains(damage)) {
                    let kind = if damage.at_end { "an unfinished frame" } else { "damage" };
                    done.warnings.push(format!(
                        "{}: skipped {} bytes of {kind} at byte {}; that time is unobserved, \
                         until an intact copy is collected",
                        path.display(),
                        damage.len,
                        damage.offset
                    ));
                }
            }
            self.surveys.insert(path, survey);
        }
        done.files = self.surveys.len();
    }

    /// Each world's runs, file by file, oldest first.
    fn by_destination(
        &self,
        refused: &mut BTreeSet<PathBuf>,
        troubles: &mut Vec<Error>,
    ) -> Vec<(CommitGroup, Runs<'_>)> {
        let mut surveys: Vec<&Survey> = self.surveys.values().collect();
        surveys.sort_by_key(|survey| survey.file.path.file_name());
        let mut groups: Vec<(CommitGroup, Vec<_>)> = Vec::new();
        let mut other_worlds = BTreeSet::new();
        for survey in surveys {
            for (id, run) in &survey.runs {
                let world = match self.options.world_of(run.world.as_deref()) {
                    Ok(world) => world.to_owned(),
                    Err((written, asked)) => {
                        let path = survey.file.path.clone();
                        refused.insert(path.clone());
                        if other_worlds.insert(written) {
                            troubles.push(Error::OtherWorld {
                                path,
                                written: written.to_owned(),
                                asked: asked.to_owned(),
                            });
                        }
                        continue;
                    }
                };
                let destination = CommitGroup { world, key_fingerprint: run.key_fingerprint };
                match groups.iter_mut().find(|(held, _)| *held == destination) {
                    Some((_, runs)) => runs.push((survey, *id)),
                    None => groups.push((destination, vec![(survey, *id)])),
                }
            }
        }
        groups
    }
}

/// The files of a spool folder, or the one file that a path names.
pub(crate) fn list(spool: &Path) -> io::Result<Vec<SpoolFile>> {
    if spool.is_file() { Ok(vec![SpoolFile::at(spool.to_owned())?]) } else { spool::list(spool) }
}

/// Whether the trouble lies with the store, and not with some spool.
pub(crate) fn is_store_failure(error: &Error) -> bool {
    matches!(error, Error::Store(_))
}

fn unreadable(path: &Path, cause: ReadError) -> Error {
    Error::Spool { path: path.to_owned(), cause }
}

/// Whether a file was deleted, by its probe or another collector, after it was listed.
fn is_gone(cause: &ReadError) -> bool {
    matches!(cause, ReadError::Io(error) if error.kind() == ErrorKind::NotFound)
}
