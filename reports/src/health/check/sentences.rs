//! Problems, a line each.

use std::fmt::{self, Display, Formatter};

use maplens_summary::loop_label;

use crate::core::units::{count, millis, percent, times};
use crate::core::{Block, Present, Style, serialize_as_text};
use crate::health::audit::Finding;
use crate::health::check::{Check, Problem, Trouble};
use crate::stalls::sentences::told;

/// As many as fit a line of mail.
const CAUSES_NAMED: usize = 3;

serialize_as_text!(Trouble);

impl Display for Trouble {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&match self {
            Self::Silent { server, for_ms } => format!(
                "{server} has not reported for {}. Is it running, and is its spool being collected?",
                millis(*for_ms as f64)
            ),
            Self::Hung { stall, calendar } => told(stall, *calendar),
            Self::Stalls { longest, groups, calendar } => {
                let mut text = told(longest, *calendar);
                if groups.iter().map(|group| group.count).sum::<u64>() > 1 {
                    text.extend(groups.iter().take(CAUSES_NAMED).map(|group| format!(" {group}.")));
                }
                text + " See `maplens lag`."
            }
            Self::LongRound { quarter, calendar } => quarter.unexplained_round(*calendar),
            Self::Overloaded { worst, at, limit } => format!(
                "{} reached a load of {} (the limit is {}) in the quarter hour from {}. See `maplens split`.",
                loop_label(&worst.server, worst.r#loop.as_deref()),
                percent(worst.load),
                percent(*limit),
                at.format("%Y-%m-%d %H:%M"),
            ),
            Self::Policy { server, cause } => format!("the keeper on {server} {cause}."),
            Self::Overruns { place, overruns, rounds } => format!(
                "{} of {} ticks on {place} took longer than the budget. See `maplens lag`.",
                count(*overruns),
                count(*rounds),
            ),
            Self::Findings { latest, count: found } => {
                let map = latest.map.as_ref().map_or(String::new(), |map| format!(", on {map}"));
                let Finding { kind, server, detail, .. } = &**latest;
                format!("{} {kind} on {server}. The latest{map}: {detail} See `maplens audit`.", count(*found as u64))
            }
            Self::CostJump(map) => format!(
                "{} costs {} what it did the week before for the same players, now {} a minute{}. See `maplens map`.",
                map.map,
                times(map.times_expected),
                millis(map.cost_ms_per_minute_after),
                map.mostly().map_or(String::new(), |part| format!(", mostly in {part}")),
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
                all.iter().map(|problem| format!("{}: {}", problem.kind, problem.detail)).collect(),
            )],
        }
    }
}
