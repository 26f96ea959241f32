//! The `[host]` and `[pins]` settings.

use anyhow::{Context, Result, ensure};
use maplens_policy::{NEVER, Timeouts};
use maplens_reports::core::{HostSettings, Pin, Policy, Preset};
use maplens_summary::Steps;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::as_text;
use crate::parse;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct HostSection {
    preset: Option<Preset>,
    pub can: Option<Steps>,
    pub boss_timers_survive: Option<Steps>,
    evict_mobs_after: Option<TimeoutMs>,
    unload_after: Option<TimeoutMs>,
}

impl HostSection {
    pub fn abilities(&self) -> HostSettings {
        let Self { preset, can, boss_timers_survive, .. } = *self;
        HostSettings { preset, can, boss_timers_survive }
    }

    pub fn own_timeouts(&self) -> Result<Option<Timeouts>> {
        let Self { evict_mobs_after, unload_after, .. } = *self;
        let is_stated = evict_mobs_after.or(unload_after).is_some();
        let stated = TimeoutTable { evict_mobs_after, unload_after };
        is_stated.then(|| stated.timeouts()).transpose().context("[host]")
    }
}

/// A duration as people type it, or "never".
#[derive(Clone, Copy)]
struct TimeoutMs(i64);

impl<'de> Deserialize<'de> for TimeoutMs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = as_text(deserializer)?;
        if text.trim().eq_ignore_ascii_case("never") {
            return Ok(Self(NEVER));
        }
        let duration = parse::duration(&text).map_err(D::Error::custom)?;
        Ok(Self(duration.as_millis() as i64))
    }
}

/// A step that is left out is never taken, but mobs go with their map.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TimeoutTable {
    evict_mobs_after: Option<TimeoutMs>,
    unload_after: Option<TimeoutMs>,
}

impl TimeoutTable {
    fn timeouts(&self) -> Result<Timeouts> {
        let evict_ms = self.evict_mobs_after.map_or(NEVER, |timeout| timeout.0);
        let unload_ms = self.unload_after.map_or(NEVER, |timeout| timeout.0);
        ensure!(
            evict_ms == NEVER || evict_ms <= unload_ms,
            "evict_mobs_after must be at most unload_after"
        );
        Ok(Timeouts::new(evict_ms, unload_ms))
    }
}

/// `"Lazy"`, `"2h"`, or `{ evict_mobs_after = "10m", unload_after = "2h" }`.
pub(super) struct TypedPin(pub Pin);

impl<'de> Deserialize<'de> for TypedPin {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = toml::Value::deserialize(deserializer)?;
        let fault = |error: toml::de::Error| D::Error::custom(error.message());
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let pin = if value.is_table() {
            let table = TimeoutTable::deserialize(value).map_err(fault)?;
            Pin::Exactly(table.timeouts().map_err(D::Error::custom)?)
        } else if text.trim().starts_with(|first: char| first.is_ascii_digit()) {
            Pin::After(parse::duration(&text).map_err(D::Error::custom)?)
        } else {
            Pin::Kind(Policy::deserialize(value).map_err(fault)?)
        };
        Ok(Self(pin))
    }
}
