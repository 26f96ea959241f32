//! The stalls that are problems, and the loops that hung.

use std::collections::BTreeMap;
use std::time::Duration;

use maplens_summary::{Calendar, ListedStall};

use super::{Problem, ProblemKind, Trouble};
use crate::stalls::found::StallGroup;
use crate::stalls::lag::Lag;

/// A problem for each hang, and one for each server with long stalls.
pub(super) fn freezes(lag: &Lag, calendar: Calendar, min_stall: Duration) -> Vec<Problem> {
    let least_ms = min_stall.as_secs_f64() * 1000.0;
    let mut problems = Vec::new();
    let mut report = |kind, server: &str, detail| {
        problems.push(Problem { kind, server: Some(server.to_owned()), detail });
    };
    let mut by_server = BTreeMap::<&str, Vec<&ListedStall>>::new();
    for stall in &lag.found.stalls {
        if stall.hung {
            let detail = Trouble::Hung { stall: stall.clone().into(), calendar };
            report(ProblemKind::HungLoop, &stall.server, detail);
        } else if stall.duration_ms >= least_ms {
            by_server.entry(&stall.server).or_default().push(stall);
        }
    }
    for (server, stalls) in &by_server {
        let longest = Box::new(stalls[0].clone());
        let groups = StallGroup::all_of(stalls.iter().copied());
        report(ProblemKind::Stall, server, Trouble::Stalls { longest, groups, calendar });
    }
    if let Some(quarter) = lag.unlisted_freeze()
        && quarter.worst_tick_ms >= Some(least_ms)
        && !by_server.contains_key(quarter.server.as_str())
    {
        let detail = Trouble::LongRound { quarter: quarter.clone().into(), calendar };
        report(ProblemKind::Stall, &quarter.server, detail);
    }
    problems
}
