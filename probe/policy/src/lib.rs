//! The policy file, validated whole. Shared with the `maplens` command, and not a stable API.

mod aliases;
pub mod decide;
mod document;
mod forecast;
mod keys;
mod patterns;
mod rule;
mod window;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::hash::Hasher;
use std::io::{self, Read};
use std::path::Path;

pub use aliases::{AliasError, Aliases};
use chrono_tz::Tz;
pub use forecast::{Forecast, MAX_SOURCES, MapForecast, Source};
use maplens_spool::{MINUTE_MS, MapName, Promise};
pub use maplens_spool::{NEVER, Timeouts};
pub use patterns::{ByPattern, Globs};
pub use rule::{Keep, Policy, Rule};
pub use window::PreloadWindow;

/// Room for some hundred thousand maps, with their reasons.
pub const MAX_FILE_BYTES: u64 = 256 << 20;
/// The baseline unless the settings, or a file, name another.
pub const BASELINE: Timeouts = Timeouts { evict_ms: 5 * MINUTE_MS, unload_ms: 15 * MINUTE_MS };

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

/// The rules of a policy file. The default has no advice for any map.
#[derive(Clone, Debug, PartialEq)]
pub struct PolicyFile {
    /// `None` suits any world.
    pub world: Option<String>,
    /// The zone of the preload windows.
    pub timezone: Tz,
    pub max_loaded: Option<u32>,
    /// What `Lazy` means in it.
    pub baseline: Timeouts,
    pub maps: BTreeMap<MapName, Rule>,
    /// These three are for maps that are not listed, and are tried in this order.
    pub aliases: Aliases,
    pub patterns: ByPattern<Rule>,
    pub default: Rule,
    pub boss_maps: Globs,
    pub forecast: Option<Forecast>,
    /// What it was expected to do. An edit of the rules voids that.
    pub promise: Option<Promise>,
    /// Its rules are not those that it was exported with.
    pub is_edited: bool,
}

impl Default for PolicyFile {
    fn default() -> Self {
        Self {
            world: None,
            timezone: Tz::UTC,
            max_loaded: None,
            baseline: BASELINE,
            maps: BTreeMap::new(),
            aliases: Aliases::default(),
            patterns: ByPattern::default(),
            default: Rule::default(),
            boss_maps: Globs::default(),
            forecast: None,
            promise: None,
            is_edited: false,
        }
    }
}

impl PolicyFile {
    pub fn read(path: &Path) -> Result<Self, PolicyFileError> {
        Self::parse(&read_bytes(path)?)
    }

    /// Takes UTF-8, or UTF-16 with its byte-order mark.
    pub fn parse(bytes: &[u8]) -> Result<Self, PolicyFileError> {
        document::parse(&text_of(bytes)?).map_err(PolicyFileError::Invalid)
    }

    /// The format, as a JSON Schema.
    #[cfg(feature = "schema")]
    pub fn schema() -> serde_json::Value {
        schemars::schema_for!(document::Document).into()
    }

    pub fn rule_of(&self, map: &MapName) -> &Rule {
        self.own_rule_of(map).unwrap_or(&self.default)
    }

    /// `None` for a map that only the default applies to.
    pub fn own_rule_of(&self, map: &MapName) -> Option<&Rule> {
        let names = || std::iter::once(map).chain(self.aliases.target_of(map));
        let listed = self.maps.get(map).or_else(|| self.maps.get(self.aliases.target_of(map)?));
        listed.or_else(|| names().find_map(|name| self.patterns.get(name)))
    }

    /// Whether the file says that a map has a boss.
    pub fn has_boss(&self, map: &MapName) -> bool {
        let mut names = std::iter::once(map).chain(self.aliases.target_of(map));
        self.rule_of(map).has_boss || names.any(|name| self.boss_maps.matches(name))
    }

    pub fn names(&self) -> impl Iterator<Item = &MapName> {
        self.maps.keys()
    }

    pub fn suits(&self, world: &str) -> bool {
        self.world.as_deref().is_none_or(|own| own == world.trim())
    }

    /// A hash of the rules, and of nothing else: not the world, the evidence or the layout.
    pub fn version(&self) -> Version {
        let maps: Vec<_> = self.maps.iter().map(|(name, rule)| (name.key(), rule)).collect();
        let patterns = self.patterns.iter().map(|(text, rule)| (MapName::key_of(text), rule));
        let patterns = Vec::from_iter(patterns.filter(|(key, _)| !self.maps.contains_key(&**key)));
        let mut rules = self.maps.values().chain(patterns.iter().map(|(_, rule)| *rule));
        let timezone = rules.any(|rule| !rule.preload.is_empty()).then(|| self.timezone.name());
        let listed = (timezone, self.max_loaded, &self.default, maps, &self.forecast);
        // Writing these types to memory cannot fail.
        let mut bytes = serde_json::to_vec(&listed).unwrap_or_default();
        let aliases: BTreeMap<_, _> =
            self.aliases.pairs().map(|(alias, target)| (alias, target.key())).collect();
        let boss_maps = Vec::from_iter(self.boss_maps.texts());
        // A file without these has the version under which stores already know it.
        if !(aliases.is_empty() && patterns.is_empty() && boss_maps.is_empty()) {
            bytes.extend(serde_json::to_vec(&(aliases, patterns, boss_maps)).unwrap_or_default());
        }
        Version(stable_hash(&bytes))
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
    let file = File::open(path)?;
    let mut bytes = Vec::new();
    if file.metadata()?.len() > MAX_FILE_BYTES {
        return Err(PolicyFileError::TooLarge);
    }
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A policy file's JSON.
pub fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>, PolicyFileError> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(PolicyFileError::TooLarge);
    }
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let cause = format!("it is not valid {}; save it as UTF-8", encoding.name());
        return Err(PolicyFileError::Invalid(cause));
    }
    Ok(text)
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
