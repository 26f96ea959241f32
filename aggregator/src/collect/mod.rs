//! Spools to store.
//!
//! A pass keeps no place of its own: it asks the store which frames it holds and adds the rest, in
//! the same transaction as their sequence numbers. So a crash, a second collector, and a spool or
//! store restored from a backup all need no special handling.

mod pass;
mod survey;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono_tz::Tz;
use maplens_probe::spool::{self, ReadError, SpoolFile};
use maplens_store::{Location, StoreError};
use maplens_summary::{Calendar, Drops, Timestamp, checked_name};

use self::pass::{Destination, Pass};
use self::survey::Survey;
use crate::{DEFAULT_WORLD, Error, Progress};

/// Long enough to collect again into a store restored from yesterday's backup.
const KEEP_COLLECTED: Duration = Duration::from_secs(48 * 3600);

/// Files, each with the id of one run in it.
type Runs<'a> = Vec<(&'a Survey, u64)>;

/// What to collect, and where to.
#[derive(Clone, Debug)]
pub struct CollectOptions {
    /// Spool folders, or single files.
    pub spools: Vec<PathBuf>,
    /// The store.
    pub store: Location,
    /// The time zone of the store, should it have to be made.
    pub timezone: Option<Tz>,
    /// The world of spools that name none. A spool that names another is refused.
    pub world: Option<String>,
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
    /// The end of the newest frame stored.
    pub newest: Option<Timestamp>,
    /// The store's calendar, if the pass made the store.
    pub made_store: Option<Calendar>,
    /// Damage and the like. A collector says each once.
    pub warnings: Vec<String>,
}

/// Collects the same spools, as often as asked.
pub struct Collector {
    options: CollectOptions,
    /// Saves reading files that have not changed.
    surveys: BTreeMap<PathBuf, Survey>,
}

impl Collector {
    /// A collector that has read nothing yet.
    pub fn new(options: CollectOptions) -> Self {
        Self { options, surveys: BTreeMap::new() }
    }

    /// Stores every frame that the store lacks, and tidies the spools.
    pub fn collect(&mut self, done: &mut Collected, progress: &dyn Progress) -> Result<(), Error> {
        self.survey(done)?;
        let mut outcome = Ok(());
        for (destination, surveys) in self.by_destination()? {
            let stored = loop {
                match Pass::new(&self.options, &destination, done)?.store(&surveys, progress) {
                    // Another collector is getting on with the same frames: see what is left.
                    Err(Error::Store(StoreError::AlreadyCollected)) => {}
                    stored => break stored,
                }
            };
            match stored {
                // One probe with the wrong key must not hold up the others.
                Err(Error::Store(StoreError::OtherPlayerKey(_))) => outcome = stored,
                stored => stored?,
            }
        }
        outcome?;
        self.tidy(done);
        Ok(())
    }

    fn survey(&mut self, done: &mut Collected) -> Result<(), Error> {
        let mut files = BTreeMap::new();
        for path in &self.options.spools {
            let listed = if path.is_file() {
                SpoolFile::at(path.clone()).map(|file| vec![file])
            } else {
                spool::list(path)
            };
            let listed = listed.map_err(|error| unreadable(path, error.into()))?;
            files.extend(listed.into_iter().map(|file| (file.path.clone(), file)));
        }
        self.surveys.retain(|path, _| files.contains_key(path));
        for (path, file) in files {
            let earlier = self.surveys.get(&path);
            if earlier.is_some_and(|survey| survey.file == file) {
                continue;
            }
            let survey = match Survey::of(file) {
                Err(cause) if is_gone(&cause) => continue,
                survey => survey.map_err(|cause| unreadable(&path, cause))?,
            };
            for damage in &survey.damage {
                if earlier.is_none_or(|earlier| !earlier.damage.contains(damage)) {
                    let kind = if damage.at_end { "an unfinished frame" } else { "damage" };
                    done.warnings.push(format!(
                        "{}: skipped {} bytes of {kind} at byte {}; that time is unobserved",
                        path.display(),
                        damage.len,
                        damage.offset
                    ));
                }
            }
            self.surveys.insert(path, survey);
        }
        done.files = self.surveys.len();
        Ok(())
    }

    /// Each world's runs, file by file, oldest first.
    fn by_destination(&self) -> Result<Vec<(Destination, Runs<'_>)>, Error> {
        let mut surveys: Vec<&Survey> = self.surveys.values().collect();
        surveys.sort_by_key(|survey| survey.file.path.file_name());
        let mut groups: Vec<(Destination, Vec<_>)> = Vec::new();
        for survey in surveys {
            for (id, run) in &survey.runs {
                let written = run.world.as_deref().and_then(|world| checked_name(world).ok());
                let world = match (written, self.options.world.as_deref()) {
                    (Some(written), Some(asked)) if written != asked => {
                        let (written, asked) = (written.to_owned(), asked.to_owned());
                        return Err(Error::OtherWorld {
                            path: survey.file.path.clone(),
                            written,
                            asked,
                        });
                    }
                    (written, asked) => written.or(asked).unwrap_or(DEFAULT_WORLD).to_owned(),
                };
                let destination = Destination { world, key_fingerprint: run.key_fingerprint };
                match groups.iter_mut().find(|(held, _)| *held == destination) {
                    Some((_, runs)) => runs.push((survey, *id)),
                    None => groups.push((destination, vec![(survey, *id)])),
                }
            }
        }
        Ok(groups)
    }

    /// Marks the files, all of which the store now holds, and deletes those marked long ago.
    fn tidy(&self, done: &mut Collected) {
        // A file in which no frame was found is somebody else's, or is still to be written.
        let files = self.surveys.values().filter(|survey| !survey.runs.is_empty());
        let mut failures = files.filter_map(|Survey { file, .. }| {
            let tidied = match file.collected_at().map(|marked| marked.elapsed()) {
                None => file.mark_collected(),
                Some(Ok(age)) if age > KEEP_COLLECTED => file.remove(),
                Some(_) => Ok(()),
            };
            Some((file, tidied.err()?))
        });
        if let Some((file, error)) = failures.next() {
            done.warnings.push(format!(
                "cannot mark or delete {} and {} more ({error}); they are collected, and stay",
                file.path.display(),
                failures.count()
            ));
        }
    }
}

fn unreadable(path: &Path, cause: ReadError) -> Error {
    Error::Spool { path: path.to_owned(), cause }
}

/// Whether a file was deleted, by its probe or another collector, after it was listed.
fn is_gone(cause: &ReadError) -> bool {
    matches!(cause, ReadError::Io(error) if error.kind() == ErrorKind::NotFound)
}
