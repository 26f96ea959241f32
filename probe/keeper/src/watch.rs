//! Watches the policy file, and keeps a copy of the last good one for the next start.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use maplens_policy::{PolicyFile, PolicyFileError, Version, read_bytes};
use maplens_probe::tap::Identity;
use maplens_spool::{KeeperReport, Promise};

use crate::state_folder::{self, POLICY};

/// Some file systems keep times this coarsely, so a younger file may change and keep its time.
const COARSEST_FILE_TIME: Duration = Duration::from_secs(2);

pub(crate) struct Watcher {
    path: PathBuf,
    last_good_copy: PathBuf,
    /// The probe's. Without one, any world's file will do.
    world: Option<String>,
    /// The file's time and size when it was last dealt with for good.
    seen: Option<(SystemTime, u64)>,
    /// The hash of the bytes that are in force and copied.
    accepted: Option<u64>,
    in_force: Option<Version>,
    promise: Option<Promise>,
    problem: Option<String>,
}

impl Watcher {
    pub fn new(path: PathBuf, state: &Path, identity: &Identity) -> Self {
        let world = identity.world.as_deref().map(str::trim);
        let names = [world.unwrap_or_default(), &identity.server];
        Self {
            path,
            last_good_copy: state_folder::path_for(state, POLICY, &names).with_extension("json"),
            world: world.map(str::to_owned),
            seen: None,
            accepted: None,
            in_force: None,
            promise: None,
            problem: None,
        }
    }

    pub fn report(&self) -> KeeperReport {
        KeeperReport {
            version: self.in_force.map(|version| version.0),
            promise: self.promise,
            problem: self.problem.clone(),
        }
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
                None => "The server's own time-outs hold until it is mended".into(),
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
            self.seen = None;
            self.accepted = None;
            let copy = self.last_good_copy.display();
            self.problem = Some(format!("cannot keep a copy of the policy as {copy}: {error}"));
        }
        Ok(self.switch_to(policy))
    }

    fn validate(&self, bytes: &[u8]) -> Result<PolicyFile, PolicyFileError> {
        let policy = PolicyFile::parse(bytes)?;
        match (&self.world, &policy.world) {
            (Some(ours), Some(theirs)) if !policy.suits(ours) => Err(PolicyFileError::Invalid(
                format!("it is for the world {theirs:?}, and this server is in {ours:?}"),
            )),
            _ => Ok(policy),
        }
    }

    fn switch_to(&mut self, policy: PolicyFile) -> Option<(PolicyFile, Version)> {
        self.promise = policy.promise;
        let version = policy.version();
        (self.in_force.replace(version) != Some(version)).then_some((policy, version))
    }
}
