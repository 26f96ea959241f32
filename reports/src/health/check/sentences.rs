//! Problems, a line each.

use std::fmt::{self, Display, Formatter};

use maplens_summary::loop_label;

use crate::core::units::{count, millis, percent, times};
use crate::core::{Block, Present, Style, serialize_as_text};
use crate::health::check::{Check, Problem, Trouble};

serialize_as_text!(Trouble);

impl Display for Trouble {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&match self {
            Self::Silent { server, for_ms } => format!(
                "{server} has not reported for {}. Is it running, and is its spool being collected?",
                millis(*for_ms as f64)
            ),
            Self::Overloaded { worst, at, limit } => format!(
                "{} reached a load of {} (the limit is {}) in the quarter hour from {}. See `maplens split`.",
                loop_label(&worst.server, worst.r#loop.as_deref()),
                percent(worst.load),
                percent(*limit),
                at.format("%Y-%m-%d %H:%M"),
            ),
            Self::Overruns { place, overruns, rounds } => format!(
                "{} of {} ticks on {place} took longer than the budget. See `maplens lag`.",
                count(*overruns),
                count(*rounds),
            ),
            Self::Findings { latest, count: found } => {
                let map = latest.map.as_ref().map_or(String::new(), |map| format!(", on {map}"));
                let (kind, server, detail) = (latest.kind, &latest.server, &latest.detail);
                format!("{} {kind} on {server}. The latest{map}: {detail} See `maplens audit`.", count(*found as u64))
            }
            Self::CostJump(map) => format!(
                "{} costs {} what it did the week before for the same players, now {} a minute. See `maplens map`.",
                map.map,
                times(map.times_expected),
                millis(map.cost_ms_per_minute_after),
            ),
        })
    }
}

impl Present for Check {
    type Row = Problem;

    fn rows(&mut self) -> &mut Vec<Problem> {
        &mut self.problems
    }

    fn blocks(&self, _: Style) -> Vec<Block> {
        match &self.problems[..] {
            [] => vec![Block::Text("No problems.".into())],
            all => vec![Block::Lines(
                all.iter().map(|it| format!("{}: {}", it.kind, it.detail)).collect(),
            )],
        }
    }
}
