//! A keeper's settings.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use crate::BossStorage;

/// A keeper's settings. Its world, what the host can do and the host's own time-outs are those
/// given to the probe.
#[must_use]
pub struct Config {
    pub(crate) policy: Option<PathBuf>,
    pub(crate) state: PathBuf,
    pub(crate) former_state: Option<PathBuf>,
    pub(crate) is_active: bool,
    pub(crate) max_loaded: Option<u32>,
    pub(crate) max_players: usize,
    pub(crate) load_timeout: Duration,
    pub(crate) boss_storage: Option<Box<dyn BossStorage>>,
}

/// Why a keeper did not start. A bad policy file or disk is never a reason: see
/// [`Status`](crate::Status).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// A setting is out of its range, or the probe cannot serve a keeper.
    #[error("{0}")]
    Setting(&'static str),
    /// The host declared a preset that there is not, so what it can do is not known.
    #[error(transparent)]
    Preset(#[from] maplens_spool::UnknownPreset),
    /// The system refused a thread or the working folder's name.
    #[error("cannot start the keeper: {0}")]
    System(#[from] io::Error),
}

impl Config {
    /// `policy` is the file to watch. `state` is a folder for the last good policy and the boss
    /// journal; it is made if need be, and several processes may share it.
    pub fn new(policy: impl Into<PathBuf>, state: impl Into<PathBuf>) -> Self {
        Self { policy: Some(policy.into()), ..Self::without_policy(state) }
    }

    /// For boss deadlines and loading alone: nothing is ever due.
    pub fn without_policy(state: impl Into<PathBuf>) -> Self {
        Self {
            policy: None,
            state: state.into(),
            former_state: None,
            is_active: false,
            max_loaded: None,
            max_players: 20_000,
            load_timeout: Duration::from_mins(1),
            boss_storage: None,
        }
    }

    /// True to be given tasks. The default is shadow mode, which only records its decisions.
    pub fn active(self, is_active: bool) -> Self {
        Self { is_active, ..self }
    }

    /// Past this many loaded maps, the empty one least likely to be needed is unloaded. No player
    /// is refused. Where the policy has a cap too, the lower holds.
    pub fn max_loaded(self, max_loaded: u32) -> Self {
        Self { max_loaded: Some(max_loaded), ..self }
    }

    /// The most players online at once, at about 130 bytes each. A map that a further player enters
    /// counts as occupied until it is reconciled. Default: 20,000.
    pub fn max_players(self, max_players: usize) -> Self {
        Self { max_players, ..self }
    }

    /// After this long, a load that was handed out as a [`Task`](crate::Task) is given up, and the
    /// next player starts another. Default: 1 minute.
    pub fn load_timeout(self, load_timeout: Duration) -> Self {
        Self { load_timeout, ..self }
    }

    /// Keeps boss deadlines here instead of in the local journal.
    pub fn boss_storage(self, storage: impl BossStorage + 'static) -> Self {
        Self { boss_storage: Some(Box::new(storage)), ..self }
    }

    /// The state folder that this server had before. Its boss deadlines are taken over.
    pub fn former_state(self, folder: impl Into<PathBuf>) -> Self {
        Self { former_state: Some(folder.into()), ..self }
    }

    pub(crate) fn validated(self) -> Result<Self, StartError> {
        let broken = if self.policy.as_ref().is_some_and(|path| path.as_os_str().is_empty()) {
            "the policy file's path is empty"
        } else if self.state.as_os_str().is_empty() {
            "the state folder's path is empty"
        } else if self.max_loaded == Some(0) {
            "the cap on loaded maps must be at least 1"
        } else if !(1..=1_000_000).contains(&self.max_players) {
            "the most players must be 1 to 1,000,000"
        } else if self.load_timeout < Duration::from_millis(1) {
            "the load time-out must be at least 1 ms"
        } else {
            // The host may change its working folder later.
            let policy = self.policy.as_ref().map(std::path::absolute).transpose()?;
            return Ok(Self { policy, state: std::path::absolute(&self.state)?, ..self });
        };
        Err(StartError::Setting(broken))
    }
}
