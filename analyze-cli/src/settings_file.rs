//! Reads `maplens.toml`.

mod advice;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use maplens_reports::advice::MemoryBudget;
use maplens_reports::core::{Aliases, ByPattern, CheckSettings, Prices, StatedSize, StatedSizes};
use maplens_reports::{Baseline, Globs, Settings, did_you_mean};
use maplens_spool::SHORTEST_STALL_NS;
use maplens_summary::{Step, Steps};
use serde::{Deserialize, Deserializer};

use self::advice::{HostSection, TypedPin};
use crate::{input, parse};

pub const DEFAULT_FILE: &str = "maplens.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SettingsFile {
    tick_budget: Option<Typed>,
    tick_threads: Option<u32>,
    stall_after: Option<Typed>,
    durable_boss_timers: bool,
    boss_maps: Option<Vec<String>>,
    min_evidence: Option<Typed>,
    longest_silence: Option<Typed>,
    min_saving: Option<f64>,
    min_saving_bytes: Option<Size>,
    min_saving_wait: Option<Typed>,
    min_timeout: Option<Typed>,
    host: HostSection,
    baseline: BaselineSection,
    check: CheckSection,
    pins: BTreeMap<String, TypedPin>,
    aliases: BTreeMap<String, String>,
    sizes: BTreeMap<String, SizeEntry>,
    prices: Prices,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, such as { memory = \"40MiB\" }")]
struct SizeEntry {
    memory: Option<Size>,
    load_time: Option<Typed>,
}

impl From<SizeEntry> for StatedSize {
    fn from(entry: SizeEntry) -> Self {
        Self {
            memory_bytes: entry.memory.map(|Size(bytes)| bytes),
            load_ms: entry.load_time.map(|Typed(time)| time.as_secs_f64() * 1000.0),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct BaselineSection {
    evict_mobs_after: Option<Typed>,
    unload_after: Option<Typed>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CheckSection {
    look_back: Option<Typed>,
    silent_after: Option<Typed>,
    forget_after: Option<Typed>,
    max_load: Option<f64>,
    max_overrun_share: Option<f64>,
    min_stall: Option<Typed>,
    cost_jump: Option<f64>,
}

impl CheckSection {
    fn over(self, defaults: CheckSettings) -> Result<CheckSettings> {
        let figure = |name: &str, figure: Option<f64>, default| {
            ensure!(figure.is_none_or(|given| given >= 0.0), "{name} must be a number, 0 or more");
            Ok(figure.unwrap_or(default))
        };
        Ok(CheckSettings {
            look_back: self.look_back.map_or(defaults.look_back, |typed| typed.0),
            silent_after: self.silent_after.map_or(defaults.silent_after, |typed| typed.0),
            forget_after: self.forget_after.map_or(defaults.forget_after, |typed| typed.0),
            max_load: figure("max_load", self.max_load, defaults.max_load)?,
            max_overrun_share: figure(
                "max_overrun_share",
                self.max_overrun_share,
                defaults.max_overrun_share,
            )?,
            min_stall: self.min_stall.map_or(defaults.min_stall, |typed| typed.0),
            cost_jump: figure("cost_jump", self.cost_jump, defaults.cost_jump)?,
        })
    }
}

/// A duration as people type it.
#[derive(Clone, Copy)]
struct Typed(Duration);

impl<'de> Deserialize<'de> for Typed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse::duration(&as_text(deserializer)?).map(Self).map_err(serde::de::Error::custom)
    }
}

/// A number of bytes as people type it.
#[derive(Clone, Copy)]
struct Size(f64);

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match as_text(deserializer)?.parse() {
            Ok(MemoryBudget::Bytes(bytes)) => Ok(Self(bytes)),
            _ => Err(serde::de::Error::custom("expected a size, such as \"8MiB\"")),
        }
    }
}

fn as_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    Ok(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

/// The named file, else the default one if it is there.
pub fn find(named: Option<PathBuf>) -> Option<PathBuf> {
    named.or(Some(DEFAULT_FILE.into()).filter(|path: &PathBuf| path.exists()))
}

pub fn load(path: &Path) -> Result<Settings> {
    let text = input::settings(path)?;
    settings_of(&text).with_context(|| path.display().to_string())
}

fn settings_of(text: &str) -> Result<Settings> {
    let file: SettingsFile = toml::from_str(text).map_err(|error| explained(&error, text))?;
    let defaults = Settings::default();
    let or = |typed: Option<Typed>, default| typed.map_or(default, |typed| typed.0);
    let mut unload_after = or(file.baseline.unload_after, defaults.baseline.unload_after);
    if file.host.abilities().rules_out(Step::Unload) {
        // It is never used, so it must not stand in the way of a long eviction time-out.
        unload_after = unload_after.max(or(file.baseline.evict_mobs_after, Duration::ZERO));
    }
    let evict_mobs_after =
        or(file.baseline.evict_mobs_after, defaults.baseline.evict_mobs_after.min(unload_after));
    let settings = Settings {
        tick_budget: or(file.tick_budget, defaults.tick_budget),
        tick_threads: file.tick_threads.unwrap_or(defaults.tick_threads),
        stall_after: file.stall_after.map(|typed| typed.0),
        host: file.host.abilities(),
        own_timeouts: file.host.own_timeouts()?,
        durable_boss_timers: file.durable_boss_timers,
        boss_maps: file.boss_maps.map(Globs::new),
        min_evidence: or(file.min_evidence, defaults.min_evidence),
        longest_silence: file.longest_silence.map(|typed| typed.0),
        min_saving: file.min_saving.unwrap_or(defaults.min_saving),
        min_saving_bytes: match (file.min_saving_bytes, file.min_saving) {
            (Some(Size(bytes)), _) => bytes,
            // That asks for any saving, however small.
            (None, Some(0.0)) => 0.0,
            (None, _) => defaults.min_saving_bytes,
        },
        min_saving_wait: match (file.min_saving_wait, file.min_saving) {
            (Some(Typed(wait)), _) => wait,
            (None, Some(0.0)) => Duration::ZERO,
            (None, _) => defaults.min_saving_wait,
        },
        min_timeout: or(file.min_timeout, defaults.min_timeout),
        baseline: Baseline { evict_mobs_after, unload_after },
        is_baseline_chosen: file.baseline.unload_after.or(file.baseline.evict_mobs_after).is_some(),
        pins: ByPattern::new(file.pins.into_iter().map(|(pattern, pin)| (pattern, pin.0))),
        aliases: Aliases::new(file.aliases)?,
        check: file.check.over(defaults.check)?,
        sizes: StatedSizes::new(file.sizes.into_iter().map(|(maps, size)| (maps, size.into()))),
        prices: file.prices,
    };
    let prices = [settings.prices.memory_gib_month, settings.prices.server_month];
    ensure!(
        prices.into_iter().flatten().all(|price| price.is_finite() && price >= 0.0),
        "a price under [prices] must be a number, 0 or more"
    );
    ensure!(!settings.tick_budget.is_zero(), "tick_budget must be more than 0");
    ensure!(
        settings.stall_after.is_none_or(|after| after >= Duration::from_nanos(SHORTEST_STALL_NS)),
        "stall_after must be 250ms or more here; for shorter stalls, set the probe's stall_after"
    );
    ensure!(settings.tick_threads > 0, "tick_threads must be at least 1");
    ensure!(
        (0.0..=1.0).contains(&settings.min_saving),
        "min_saving must be from 0 to 1, such as 0.1"
    );
    ensure!(
        evict_mobs_after <= unload_after,
        "the baseline's evict_mobs_after is over its unload_after; raise that, or say under \
         [host] that the host cannot unload"
    );
    ensure!(
        !file.host.can.is_some_and(|can| can.contains(Step::Restart)),
        "[host] can takes evict, unload and move; restart belongs in boss_timers_survive"
    );
    ensure!(
        !file.durable_boss_timers
            || file.host.boss_timers_survive.is_none_or(|steps| steps == Steps::ALL),
        "durable_boss_timers = true says that boss timers survive every step, and [host] \
         boss_timers_survive says otherwise; remove one of them"
    );
    Ok(settings)
}

/// serde's message for an unknown word quotes it, then the known ones, all in backticks.
fn explained(error: &toml::de::Error, text: &str) -> anyhow::Error {
    let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
    let mut words = error.message().split('`').skip(1).step_by(2);
    let unknown = words.next().filter(|_| error.message().starts_with("unknown"));
    let hint = unknown.map(|typed| did_you_mean(typed, words)).unwrap_or_default();
    anyhow!("line {line}: {}{hint}", error.message())
}

#[cfg(test)]
mod tests {
    use maplens_reports::core::{Pin, Policy};
    use maplens_summary::{MapName, Timeouts};

    use super::*;

    #[test]
    fn a_mistake_is_named_with_its_line_and_its_remedy() {
        let cases = [
            ("\ntick_budgt = '1s'", "line 2", "did you mean \"tick_budget\""),
            ("[baseline]\nunload_afer = '1m'", "line 2", "did you mean \"unload_after\""),
            ("[pins]\na = 'alwaysloaded'", "line 2", "did you mean \"AlwaysLoaded\""),
            ("[pins]\na = '2'", "line 2", "a number and a unit"),
            ("[pins]\na = { unload_afer = '2h' }", "line 2", "did you mean \"unload_after\""),
            ("[host]\nevict_mobs_after = '1h'\nunload_after = '1m'", "[host]", "at most"),
            ("tick_budget = 100", "line 1", "a number and a unit"),
            ("min_saving_bytes = '5%'", "line 1", "a size, such as"),
            ("tick_threads = 0", "tick_threads", "at least 1"),
            ("[baseline]\nevict_mobs_after = '1h'", "evict_mobs_after", "over its unload_after"),
            ("[host]\npreset = 'herculs'", "line 2", "did you mean \"hercules\""),
            ("[host]\ncan = ['evcit']", "line 2", "did you mean \"evict\""),
            ("[host]\ncan = ['restart']", "[host] can", "belongs in boss_timers_survive"),
            ("durable_boss_timers = true\nhost.boss_timers_survive = []", "[host]", "remove one"),
            ("[sizes]\na = '40MiB'", "line 2", "a table, such as { memory"),
            ("[sizes]\na = { load_time = 2 }", "line 2", "a number and a unit"),
            ("[prices]\nserver_month = -5", "[prices]", "0 or more"),
            ("[aliases]\na = 'b'\nb = 'A'", "aliases", "circle"),
        ];
        for (text, place, remedy) in cases {
            let message = format!("{:#}", settings_of(text).unwrap_err());
            assert!(message.contains(place) && message.contains(remedy), "{message}");
        }
    }

    #[test]
    fn a_pin_is_a_kind_or_holds_time_outs() {
        let text = "[pins]\n'*' = 'Lazy'\nfen = '2h'\nbog = { evict_mobs_after = '10m' }";
        let settings = settings_of(text).unwrap();
        let pin = |name| settings.pin_of(&MapName::new(name).unwrap()).unwrap();
        assert_eq!(pin("moor"), Pin::Kind(Policy::Lazy));
        assert_eq!(pin("fen"), Pin::After(Duration::from_hours(2)));
        assert_eq!(pin("bog"), Pin::Exactly(Timeouts::new(600_000, i64::MAX)));
    }

    #[test]
    fn an_alias_has_the_pin_of_the_end_of_its_chain() {
        let text = "[pins]\n'a*' = 'Lazy'\nc = 'KeepWarm'\n[aliases]\na = 'b'\nb = 'c'";
        let pin = settings_of(text).unwrap().pin_of(&MapName::new("a").unwrap());
        assert_eq!(pin, Some(Pin::Kind(Policy::KeepWarm)));
    }
}
