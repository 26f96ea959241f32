//! Why a map got its policy, in one line.

use std::fmt::{self, Display, Formatter};

use maplens_policy::NEVER;

use crate::advice::{Reason, Rule};
use crate::core::serialize_as_text;
use crate::core::units::{count, counted, millis, percent};

serialize_as_text!(Reason);

impl Display for Reason {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let boss = match self.timeouts.evict_ms {
            NEVER => self.terms.either(
                "has a boss, which could respawn early if the map were unloaded",
                "has a boss, which could respawn early if the mobs were evicted",
            ),
            _ => "has a boss, whose timer survives eviction but not unloading",
        };
        match (self.rule, self.pin) {
            (Rule::HostCannot, _) => write!(out, "the host can neither evict nor unload; ")?,
            (Rule::Boss, Some(pin)) => write!(out, "pinned {pin}, but it {boss}; ")?,
            (Rule::Boss, None) => write!(out, "{boss}; ")?,
            (Rule::NoMobs, _) => write!(out, "has no mobs that can go; ")?,
            (Rule::Pinned(pin), _) => write!(out, "pinned {pin}; ")?,
            (Rule::ThinEvidence, _) => write!(out, "keep it loaded, ")?,
            (Rule::Free, _) if self.is_busy && self.step_pays => write!(out, "busy; ")?,
            (Rule::Free, _) => {}
        }
        out.write_str(&self.evidence())?;
        self.burst.iter().try_for_each(|burst| {
            write!(out, "; a weekly crowd of {} on {}", burst.peak_players, burst.weekday)
        })
    }
}

impl Reason {
    fn evidence(&self) -> String {
        let (time, terms) = (|ms: i64| millis(ms as f64), self.terms);
        let observed = time(self.observed_ms);
        let occupied = format!("occupied {} of {observed}", percent(self.occupancy));
        match self.needed_ms.map(time) {
            Some(needed) => format!("not enough data: {observed} observed of the {needed} needed"),
            None if self.stays_loaded => occupied,
            None if self.rule == Rule::Free && !self.step_pays => {
                let step = terms.either("unloading", "eviction");
                format!("{step} is not worthwhile in this world; {occupied}")
            }
            None if self.occupancy == 0.0 => format!("nobody came in {observed}"),
            None if self.returns == 0 && self.is_busy => occupied,
            None if self.returns == 0 => {
                format!("{occupied}, and nobody came back once it was empty")
            }
            None => {
                let (own, baseline) = (self.advised, self.baseline);
                let returns = counted(self.returns, "return");
                let lead = match terms.either(self.timeouts.unload_ms, self.timeouts.evict_ms) {
                    _ if let Some((sources, preloads)) = self.forecast.as_deref() => {
                        let preloads = counted(*preloads, "preload");
                        match sources.join(", ") {
                            names if names.is_empty() => {
                                format!("by forecast; {returns}, {preloads}")
                            }
                            names => format!(
                                "by forecast, as players come from {names}; {returns}, {preloads}"
                            ),
                        }
                    }
                    NEVER => format!("{occupied}, {returns}"),
                    after_ms => format!(
                        "{} of {returns} come within {}",
                        count(self.returns - own.cold_loads),
                        time(after_ms)
                    ),
                };
                let against = match own == baseline {
                    true => "as the baseline".into(),
                    false => format!(
                        "baseline {}, {}",
                        count(baseline.cold_loads),
                        time(baseline.idle_ms)
                    ),
                };
                let (waits, idle) = (counted(own.cold_loads, terms.wait()), time(own.idle_ms));
                let state = terms.either("loaded and empty", "of mobs without players");
                format!("{lead}: {waits}, {idle} {state} ({against})")
            }
        }
    }
}
