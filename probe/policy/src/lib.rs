//! The policy file, validated whole. Shared with the `maplens` command, and not a stable API.

pub mod decide;
mod document;
mod forecast;
mod keys;
mod window;

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::Hasher;
use std::io::{self, Read};
use std::path::Path;
use std::{fmt, mem};

use chrono_tz::Tz;
pub use forecast::{Forecast, MAX_SOURCES, MapForecast, Source};
use maplens_spool::{MINUTE_MS, MapName};
pub use maplens_spool::{NEVER, Timeouts};
use serde::{Deserialize, Serialize};
pub use window::PreloadWindow;

/// Room for some hundred thousand maps, with their reasons.
pub const MAX_FILE_BYTES: u64 = 256 << 20;
/// The baseline unless the settings name another.
pub const BASELINE: Timeouts = Timeouts { evict_ms: 5 * MINUTE_MS, unload_ms: 15 * MINUTE_MS };

/// The three kinds of policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Policy {
    /// Never evicted, never unloaded.
    #[default]
    AlwaysLoaded,
    /// Anything between the other two.
    KeepWarm,
    /// Unloaded no later than the baseline would unload it.
    Lazy,
}

impl Policy {
    /// The kind that time-outs are. Where the baseline never unloads, as on a host that cannot, the
    /// eviction time-out decides.
    pub fn of(timeouts: Timeouts, baseline: Timeouts) -> Self {
        let is_lazy = match baseline.unload_ms {
            NEVER => timeouts.evict_ms <= baseline.evict_ms,
            unload_ms => timeouts.unload_ms <= unload_ms,
        };
        match timeouts {
            Timeouts::NEVER => Self::AlwaysLoaded,
            _ if is_lazy => Self::Lazy,
            _ => Self::KeepWarm,
        }
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

/// What a file says of one map.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Rule {
    pub timeouts: Timeouts,
    pub has_boss: bool,
    pub preload: Vec<PreloadWindow>,
}

impl From<Timeouts> for Rule {
    fn from(timeouts: Timeouts) -> Self {
        Self { timeouts, ..Self::default() }
    }
}

/// Why a policy file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum PolicyFileError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("it is over {} MiB, the limit for a policy file", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("{0}")]
    Invalid(String),
}

/// The rules of a policy file. The default keeps every map loaded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PolicyFile {
    /// `None` suits any world.
    pub world: Option<String>,
    /// The zone of the preload windows.
    pub timezone: Tz,
    pub max_loaded: Option<u32>,
    /// For maps that are not listed.
    pub default: Rule,
    pub maps: BTreeMap<MapName, Rule>,
    pub forecast: Option<Forecast>,
}

impl PolicyFile {
    /// `baseline` is what `Lazy` means where it has no time-out.
    pub fn read(path: &Path, baseline: Timeouts) -> Result<Self, PolicyFileError> {
        Self::parse(&read_bytes(path)?, baseline)
    }

    /// Takes UTF-8, or UTF-16 with its byte-order mark.
    pub fn parse(bytes: &[u8], baseline: Timeouts) -> Result<Self, PolicyFileError> {
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(PolicyFileError::TooLarge);
        }
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            let cause = format!("it is not valid {}; save it as UTF-8", encoding.name());
            return Err(PolicyFileError::Invalid(cause));
        }
        document::parse(&text, baseline).map_err(PolicyFileError::Invalid)
    }

    /// The format, as a JSON Schema.
    #[cfg(feature = "schema")]
    pub fn schema() -> serde_json::Value {
        schemars::schema_for!(document::Document).into()
    }

    pub fn rule_of(&self, map: &MapName) -> &Rule {
        self.maps.get(map).unwrap_or(&self.default)
    }

    /// `None` for a map that is not listed.
    pub fn timeouts_of(&self, map: &MapName) -> Option<Timeouts> {
        self.maps.get(map).map(|rule| rule.timeouts)
    }

    pub fn names(&self) -> impl Iterator<Item = &MapName> {
        self.maps.keys()
    }

    pub fn suits(&self, world: &str) -> bool {
        self.world.as_deref().is_none_or(|own| own == world.trim())
    }

    /// Makes each alias stand for its target, unless that is listed too.
    pub fn fold_aliases(&mut self, target_of: impl Fn(&MapName) -> Option<MapName>) {
        let (own, aliased): (BTreeMap<_, _>, _) =
            mem::take(&mut self.maps).into_iter().partition(|(name, _)| target_of(name).is_none());
        self.maps = own;
        for (alias, rule) in aliased {
            self.maps.entry(target_of(&alias).unwrap_or(alias)).or_insert(rule);
        }
    }

    /// A hash of the rules, and of nothing else: not the world, the evidence or the layout.
    pub fn version(&self) -> Version {
        let maps: Vec<_> = self.maps.iter().map(|(name, rule)| (name.key(), rule)).collect();
        let has_windows = self.maps.values().any(|rule| !rule.preload.is_empty());
        let timezone = has_windows.then(|| self.timezone.name());
        let rules = (timezone, self.max_loaded, &self.default, maps, &self.forecast);
        // Writing these types to memory cannot fail.
        Version(stable_hash(&serde_json::to_vec(&rules).unwrap_or_default()))
    }
}

/// Names a set of rules. Shown as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version(pub u64);

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

/// Reads no further than it takes to tell that a file is too large.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, PolicyFileError> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    if file.metadata()?.len() > MAX_FILE_BYTES {
        return Err(PolicyFileError::TooLarge);
    }
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whole milliseconds of a duration that a file gives in seconds.
fn millis(key: &str, seconds: f64) -> Result<i64, String> {
    if seconds < 0.0 {
        Err(format!("`{key}` cannot be negative"))
    } else if seconds > 4e9 {
        Err(format!("`{key}` is over a century"))
    } else {
        Ok((seconds * 1000.0).round() as i64)
    }
}

/// The same on every machine and in every version.
pub fn stable_hash(bytes: &[u8]) -> u64 {
    let mut hasher = siphasher::sip::SipHasher24::new();
    hasher.write(bytes);
    hasher.finish()
}
