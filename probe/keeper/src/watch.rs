//! Watches the policy file, and keeps a copy of the last good one for the next start.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::state_folder;
use maplens_policy::{PolicyFile, PolicyFileError, Version, read_bytes};

/// Some file systems keep times this coarsely, so a younger file may change and keep its time.
const COARSEST_FILE_TIME: Duration = Duration::from_secs(2);

pub(crate) struct Watcher {
    path: PathBuf,
    last_good_copy: PathBuf,
    /// The probe's, else that of the policy in force.
    world: Option<String>,
    /// The file's time and size when it was last dealt with for good.
    seen: Option<(SystemTime, u64)>,
    /// The hash of the bytes that are in force and copied.
    accepted: Option<u64>,
    in_force: Option<Version>,
    pub problem: Option<String>,
}

impl Watcher {
    pub fn new(path: PathBuf, state: &Path, world: Option<String>, server: &str) -> Self {
        let names = [world.as_deref().unwrap_or_default(), server];
        let last_good_copy = state_folder::path_for(state, "policy", &names).with_extension("json");
        let (seen, accepted, in_force, problem) = Default::default();
        Self { path, last_good_copy, world, seen, accepted, in_force, problem }
    }

    /// The policy that was in force when this server last ran.
    pub fn last_good(&mut self) -> Option<(PolicyFile, Version)> {
        let policy = self.validate(&read_bytes(&self.last_good_copy).ok()?).ok()?;
        self.switch_to(policy)
    }

    /// Whether the file may differ from what was last read.
    pub fn has_changed(&self) -> bool {
        self.seen.is_none() || self.seen != self.time_and_size()
    }

    fn time_and_size(&self) -> Option<(SystemTime, u64)> {
        let metadata = fs::metadata(&self.path).ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }

    /// Reads the file, and gives its rules if they are good and new.
    pub fn read(&mut self) -> Option<(PolicyFile, Version)> {
        let is_young = |time: SystemTime| time.elapsed().is_ok_and(|age| age < COARSEST_FILE_TIME);
        self.seen = self.time_and_size().filter(|(time, _)| !is_young(*time));
        self.problem = None;
        self.try_read().unwrap_or_else(|error| {
            if matches!(error, PolicyFileError::Unreadable(_)) {
                self.seen = None;
            }
            let outcome = match self.in_force {
                Some(version) => format!("Policy {version} stays in force"),
                None => "No map is evicted or unloaded until it is mended".into(),
            };
            let path = self.path.display();
            self.problem = Some(format!("cannot use the policy file {path} ({error}). {outcome}"));
            None
        })
    }

    fn try_read(&mut self) -> Result<Option<(PolicyFile, Version)>, PolicyFileError> {
        let bytes = read_bytes(&self.path)?;
        let hash = Some(maplens_policy::stable_hash(&bytes));
        if hash == self.accepted {
            return Ok(None);
        }
        let policy = self.validate(&bytes)?;
        self.accepted = hash;
        if let Err(error) = state_folder::replace(&self.last_good_copy, &bytes) {
            (self.seen, self.accepted) = (None, None);
            let copy = self.last_good_copy.display();
            self.problem = Some(format!("cannot keep a copy of the policy as {copy}: {error}"));
        }
        Ok(self.switch_to(policy))
    }

    fn validate(&self, bytes: &[u8]) -> Result<PolicyFile, PolicyFileError> {
        let policy = PolicyFile::parse(bytes, maplens_policy::BASELINE)?;
        match (&self.world, &policy.world) {
            (Some(ours), Some(theirs)) if !policy.suits(ours) => Err(PolicyFileError::Invalid(
                format!("it is for the world {theirs:?}, and this server is in {ours:?}"),
            )),
            _ => Ok(policy),
        }
    }

    fn switch_to(&mut self, policy: PolicyFile) -> Option<(PolicyFile, Version)> {
        self.world = self.world.take().or_else(|| policy.world.clone());
        let version = policy.version();
        (self.in_force.replace(version) != Some(version)).then_some((policy, version))
    }
}
