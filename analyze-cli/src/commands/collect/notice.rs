//! What the operator's command is told of a problem. The fields are its JSON keys.

use chrono::{DateTime, Utc};
use maplens_aggregator::watch::{PROBLEM_WINDOW_MS, ProblemChange, Trouble};
use maplens_reports::stalls::sentences::told_with;
use maplens_reports::units::{millis, percent};
use maplens_reports::usage::sentences::losses;
use maplens_summary::{ListedStall, loop_label};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Notice<'a> {
    /// `began` or `ended`.
    pub event: &'static str,
    pub kind: &'static str,
    at: DateTime<Utc>,
    since: DateTime<Utc>,
    world: Option<&'a str>,
    server: Option<&'a str>,
    r#loop: Option<&'a str>,
    pub detail: String,
    stall: Option<&'a ListedStall>,
}

impl<'a> Notice<'a> {
    pub(super) fn of(change: &'a ProblemChange) -> Self {
        let ProblemChange { key, trouble, since, ended_at } = change;
        let place = loop_label(key.server.as_deref().unwrap_or_default(), key.loop_name.as_deref());
        Self {
            event: if ended_at.is_some() { "ended" } else { "began" },
            kind: key.kind,
            at: ended_at.unwrap_or(*since).to_utc(),
            since: since.to_utc(),
            world: key.world.as_deref(),
            server: key.server.as_deref(),
            r#loop: key.loop_name.as_deref(),
            detail: match ended_at {
                None => began(trouble, &place, since.to_utc()),
                Some(end) => {
                    let lasted_ms = match trouble {
                        Trouble::HungLoop(stall) if stall.ended => stall.duration_ms,
                        _ => (*end - *since) as f64,
                    };
                    format!("{}, after {}.", ended(trouble, &place), millis(lasted_ms))
                }
            },
            stall: match trouble {
                Trouble::HungLoop(stall) | Trouble::Stall(stall) => Some(stall),
                _ => None,
            },
        }
    }
}

fn began(trouble: &Trouble, place: &str, now: DateTime<Utc>) -> String {
    match trouble {
        Trouble::HungLoop(stall) | Trouble::Stall(stall) => told_with(stall, ""),
        Trouble::SilentServer { last_report_at } => {
            let silence = millis((now - *last_report_at).num_seconds() as f64 * 1000.0);
            format!("{place} has not reported for {silence}, and did not shut down. Has it crashed?")
        }
        Trouble::Overloaded { load } => {
            let window = millis(PROBLEM_WINDOW_MS as f64);
            format!("{place} has had a load of {} for the last {window}.", percent(*load))
        }
        Trouble::DroppedTelemetry(drops) => {
            format!("The probe of {place} lost telemetry: {}.", losses(*drops).unwrap_or_default())
        }
        Trouble::PolicyProblem(problem) => format!("{place} cannot follow its policy: {problem}"),
        Trouble::StoreDown => {
            "The store cannot be reached, so frames wait in the spool. The collector's log says why."
                .to_owned()
        }
    }
}

fn ended(trouble: &Trouble, place: &str) -> String {
    match trouble {
        Trouble::HungLoop(_) => format!("{place} is no longer hung"),
        Trouble::Stall(_) => format!("The stalls of {place} have stopped"),
        Trouble::SilentServer { .. } => format!("{place} has reported again"),
        Trouble::Overloaded { .. } => format!("{place} is no longer overloaded"),
        Trouble::DroppedTelemetry(_) => {
            format!("The probe of {place} has stopped losing telemetry")
        }
        Trouble::PolicyProblem(_) => format!("{place} no longer has trouble with its policy"),
        Trouble::StoreDown => "The store is back".to_owned(),
    }
}
