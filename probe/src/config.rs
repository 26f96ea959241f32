//! A probe's settings.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use maplens_spool::PlayerKey;

use crate::clock::VirtualClock;

/// A probe's settings. Only the spool folder and the server's name have no default.
#[derive(Clone, Debug)]
#[must_use]
pub struct Config {
    pub(crate) spool: PathBuf,
    pub(crate) server: String,
    pub(crate) world: Option<String>,
    pub(crate) player_key: PlayerKey,
    pub(crate) owns_presence: bool,
    pub(crate) process_per_map: bool,
    pub(crate) flush_interval: Duration,
    pub(crate) stall_after: Option<Duration>,
    pub(crate) max_spool_bytes: u64,
    pub(crate) max_maps: usize,
    pub(crate) queue_capacity: usize,
    pub(crate) virtual_clock: Option<VirtualClock>,
    /// False for a simulation, which jumps over time in which its loops would have run.
    pub(crate) watches_between_rounds: bool,
}

/// What a probe was told of its process.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields are those of `Config`")]
pub struct Identity {
    pub world: Option<String>,
    pub server: String,
    pub spool: PathBuf,
    pub owns_presence: bool,
    pub queue_capacity: usize,
}

/// Why a probe did not start. Trouble with the disk is never a reason: see
/// [`Health`](crate::Health).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// A setting is out of its range.
    #[error("{0}")]
    Setting(&'static str),
    /// The system refused a thread, a random number or the working folder's name.
    #[error("cannot start the probe: {0}")]
    System(#[from] io::Error),
}

impl Config {
    /// `spool` is made if need be, and may be shared by several processes. `server` names this
    /// process, and should stay the same across restarts.
    pub fn new(spool: impl Into<PathBuf>, server: impl Into<String>) -> Self {
        Self {
            spool: spool.into(),
            server: server.into(),
            world: None,
            player_key: PlayerKey::default(),
            owns_presence: true,
            process_per_map: false,
            flush_interval: Duration::from_secs(10),
            stall_after: None,
            max_spool_bytes: 2 << 30,
            max_maps: 20_000,
            queue_capacity: 1 << 16,
            virtual_clock: None,
            watches_between_rounds: true,
        }
    }

    /// The world that this server is part of. By default the collector decides.
    pub fn world(self, world: impl Into<String>) -> Self {
        Self { world: Some(world.into()), ..self }
    }

    /// The secret under which player ids are hashed: the same for all of a world's servers.
    /// Without one, anybody who holds the spool can test a guess at an id.
    pub fn player_key(self, secret: &str) -> Self {
        Self { player_key: PlayerKey::from_secret(secret), ..self }
    }

    /// False for a process, such as a gateway, that sees traffic but not who is where.
    pub fn owns_presence(self, owns_presence: bool) -> Self {
        Self { owns_presence, ..self }
    }

    /// True for a game that starts a process for a map when players want it, and ends it when they
    /// have gone. A map that has no process then counts as unloaded and empty, not as unobserved.
    pub fn process_per_map(self, process_per_map: bool) -> Self {
        Self { process_per_map, ..self }
    }

    /// How often the spool is written, and so the most that a crash loses. Default: 10 s.
    pub fn flush_interval(self, flush_interval: Duration) -> Self {
        Self { flush_interval, ..self }
    }

    /// How long a round must take, by the wall clock, to be a stall. Default: 250 ms or twice its
    /// loop's budget, whichever is more.
    pub fn stall_after(self, stall_after: Duration) -> Self {
        Self { stall_after: Some(stall_after), ..self }
    }

    /// The size cap of the whole spool folder. Default: 2 GiB.
    pub fn max_spool_bytes(self, max_spool_bytes: u64) -> Self {
        Self { max_spool_bytes, ..self }
    }

    /// The most maps registered at once. Past it, registering gives a no-op handle
    /// and is counted. Default: 20,000.
    pub fn max_maps(self, max_maps: usize) -> Self {
        Self { max_maps, ..self }
    }

    /// How many events can wait for the drain, at 48 bytes each; rounded up to a power of two.
    /// The drain thread empties the queue twenty times a second. Default: 65,536.
    pub fn queue_capacity(self, queue_capacity: usize) -> Self {
        Self { queue_capacity, ..self }
    }

    /// Takes time from `clock`, and starts no thread: only [`flush`](crate::Probe::flush) and
    /// [`shutdown`](crate::Probe::shutdown) empty the queue and write.
    pub fn virtual_clock(self, clock: &VirtualClock) -> Self {
        Self { virtual_clock: Some(clock.clone()), watches_between_rounds: false, ..self }
    }

    pub(crate) fn identity(&self) -> Identity {
        Identity {
            world: self.world.clone(),
            server: self.server.clone(),
            spool: self.spool.clone(),
            owns_presence: self.owns_presence,
            queue_capacity: self.queue_capacity,
        }
    }

    pub(crate) fn validated(self) -> Result<Self, StartError> {
        let rules = [
            (!self.spool.as_os_str().is_empty(), "the spool folder's path is empty"),
            (is_name(&self.server), "the server's name must be 1 to 1,024 bytes, and not blank"),
            (
                self.world.as_deref().is_none_or(is_name),
                "the world's name must be 1 to 1,024 bytes, and not blank",
            ),
            (self.flush_interval.as_millis() >= 10, "the flush interval must be at least 10 ms"),
            (
                self.stall_after.is_none_or(|stall_after| stall_after.as_millis() >= 1),
                "a stall must be at least 1 ms long",
            ),
            (self.max_spool_bytes >= 4096, "the spool's size cap must be at least 4,096 bytes"),
            (self.max_maps > 0, "the most live maps must be at least 1"),
            (
                (1..=1 << 24).contains(&self.queue_capacity),
                "the queue's capacity must be 1 to 16,777,216 events",
            ),
        ];
        match rules.into_iter().find(|(holds, _)| !holds) {
            Some((_, broken)) => Err(StartError::Setting(broken)),
            // The host may change its working folder later.
            None => Ok(Self { spool: std::path::absolute(&self.spool)?, ..self }),
        }
    }
}

/// The bound on a name's length bounds the probe's memory and the size of its frames.
pub(crate) fn is_name(text: &str) -> bool {
    !text.trim().is_empty() && text.len() <= 1024
}
