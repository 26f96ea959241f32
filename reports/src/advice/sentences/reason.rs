//! Why a map got its policy, in one line.

use std::fmt::{self, Display, Formatter};

use maplens_policy::NEVER;

use crate::advice::Reason;
use crate::advice::judging::reason::Within;
use crate::advice::world::Constraint;
use crate::core::units::{count, counted, millis, percent};
use crate::core::{Pin, serialize_as_text};

/// Players seldom come back where fewer than this share of them do.
const SELDOM: f64 = 0.25;

serialize_as_text!(Reason);

fn time(ms: i64) -> String {
    if ms == NEVER { "never".into() } else { millis(ms as f64) }
}

impl Display for Pin {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Kind(policy) => write!(out, "pinned {policy}"),
            Self::After(after) => write!(out, "pinned to {}", millis(after.as_millis() as f64)),
            Self::Exactly(_) => write!(out, "pinned to these time-outs"),
        }
    }
}

impl Display for Reason {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let overruled = self.pin.map(|pin| format!("{pin}, but it ")).unwrap_or_default();
        let step = self.terms.either("the map were unloaded", "the mobs were evicted");
        let keeps_mobs = self.timeouts.is_none_or(|timeouts| timeouts.evict_ms == NEVER);
        out.write_str(&match self.constraint {
            Constraint::HostCannot => "the host can neither evict nor unload".into(),
            Constraint::ThinEvidence => self.on_use(),
            Constraint::NoMobs => "has no mobs that can go".into(),
            Constraint::UnknownBosses => {
                format!("{overruled}may have a boss, which could respawn early if {step}")
            }
            Constraint::Boss if keeps_mobs => {
                format!("{overruled}has a boss, which could respawn early if {step}")
            }
            Constraint::Boss => {
                format!("{overruled}has a boss, whose timer survives eviction but not unloading")
            }
            Constraint::Pinned(pin) => format!("{pin}; {}", self.on_use()),
            Constraint::Free if self.timeouts.is_none() => {
                "no policy gains enough over the host's own rule".into()
            }
            Constraint::Free => self.on_use(),
        })?;
        self.burst.iter().try_for_each(|burst| {
            write!(out, "; a weekly crowd of {} on {}", burst.peak_players, burst.weekday)
        })
    }
}

impl Reason {
    fn on_use(&self) -> String {
        let observed = time(self.observed_ms);
        let in_use = format!("in use {} of the time", percent(self.occupancy));
        match self.needed_ms {
            Some(needed_ms) if needed_ms > self.observed_ms => {
                return format!(
                    "not enough data: {observed} observed of the {} needed",
                    time(needed_ms)
                );
            }
            Some(_) => return "not enough data: no player was seen on any map".into(),
            None => {}
        }
        match (self.returns, self.visited_stretches, &self.forecast_sources) {
            (_, _, Some(sources)) if sources.is_empty() => "kept while a visit is likely".into(),
            (_, _, Some(sources)) => {
                format!("kept while a visit is likely: players come from {}", sources.join(", "))
            }
            (_, 0, _) => format!("nobody came in {observed}"),
            _ if self.is_busy => format!("busy: {in_use}"),
            (0, 1, _) => format!("used once in {observed}"),
            (0, times, _) => {
                format!(
                    "used {}, each after a restart or a break in the data",
                    counted(times, "time")
                )
            }
            (returns, ..) if self.advised.ms == NEVER => {
                format!("{in_use}, and players came back to it {}", counted(returns, "time"))
            }
            _ => self.on_returns(),
        }
    }

    fn on_returns(&self) -> String {
        let share = |within: Within| within.returns as f64 / self.returns as f64;
        let of_all = |within: Within| {
            format!("{} of {}", count(within.returns), counted(self.returns, "time"))
        };
        let Self { advised, baseline, .. } = *self;
        let soon = if advised.ms > baseline.ms { advised } else { baseline };
        if share(advised) >= 0.5 {
            format!("players mostly come back within {} ({})", time(advised.ms), of_all(advised))
        } else if share(soon) < SELDOM {
            format!("players seldom come back within {} ({})", time(soon.ms), of_all(soon))
        } else {
            format!("players sometimes come back within {} ({})", time(soon.ms), of_all(soon))
        }
    }
}
