//! What an operator should be woken for.

mod freezes;
mod sentences;

use std::collections::BTreeMap;

use chrono::{DateTime, Days};
use chrono_tz::Tz;
use maplens_summary::{Calendar, ListedStall, Span, Timestamp, Window, loop_label};
use serde::Serialize;

use crate::capacity::compare::{self, CompareOptions, ComparedMap};
use crate::core::{Answer, CheckSettings, Coverage, History, Reader, Result};
use crate::health::audit::{self, AuditOptions, Finding, FindingKind};
use crate::stalls::found::StallGroup;
use crate::stalls::lag::{self, LagOptions, LagQuarter, Moment};

/// A map's cost is held against so many days before: one of each weekday.
const DAYS_COMPARED: u64 = 7;
/// A thousandth of a core. Cheap maps double their cost all the time.
const LEAST_JUMP_MS_PER_MINUTE: f64 = 60.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ProblemKind {
    SilentServer,
    HungLoop,
    Stall,
    PolicyProblem,
    DroppedTelemetry,
    Overloaded,
    Overruns,
    AuditFinding,
    CostJump,
}

#[derive(Clone, Debug)]
pub enum Trouble {
    Silent {
        server: String,
        for_ms: i64,
    },
    Hung {
        stall: Box<ListedStall>,
        calendar: Calendar,
    },
    /// A server's long stalls.
    Stalls {
        longest: Box<ListedStall>,
        groups: Vec<StallGroup>,
        calendar: Calendar,
    },
    /// A long round that was not recorded as a stall.
    LongRound {
        quarter: Box<LagQuarter>,
        calendar: Calendar,
    },
    /// A keeper's own words on its policy file.
    Policy {
        server: String,
        cause: String,
    },
    /// A loop's worst quarter hour, and when it began.
    Overloaded {
        worst: Box<LagQuarter>,
        at: DateTime<Tz>,
        limit: f64,
    },
    Overruns {
        place: String,
        overruns: u64,
        rounds: u64,
    },
    /// The latest finding of its kind on a server, and how many there are.
    Findings {
        latest: Box<Finding>,
        count: usize,
    },
    CostJump(ComparedMap),
}

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    pub server: Option<String>,
    pub detail: Trouble,
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub problems: Vec<Problem>,
}

/// Looks at the query's window if it names one, and else at the time just before the last report.
pub fn check(reader: &mut Reader) -> Result<Answer<Check>> {
    let limits = reader.settings.check;
    let calendar = reader.source.calendar();
    let window = calendar.span_of_window(reader.window);
    let last_reports = crate::usage::status::last_reports(reader, window.end)?.into_iter();
    let mut last_reports =
        BTreeMap::from_iter(last_reports.filter_map(|(server, last)| Some((server, last?))));
    leave_out_ended_map_processes(reader, &mut last_reports)?;
    let newest = last_reports.values().max().copied().unwrap_or(window.end);
    let span = if reader.query.names_a_window() {
        window
    } else {
        Span::new(newest - limits.look_back.as_millis() as i64, newest + 1)
    };
    let now = reader.query.to.map_or(reader.now, |_| window.end.min(reader.now));
    let mut problems = silent_servers(last_reports, [newest, now], limits);

    reader.window = Window { from: calendar.day_of(span.start), to: calendar.day_of(span.end - 1) };
    reader.read_ahead(&[lag::NEEDS, audit::NEEDS, compare::NEEDS], &[])?;
    let [from, to] = [span.start, span.end].map(|time| Some(Moment::Exact(time)));
    let notices = reader.notices.clone();
    let Answer { coverage, body: lag } = lag::lag(reader, LagOptions { from, to, when: None })?;
    problems.extend(freezes::freezes(&lag, calendar, limits.min_stall));
    problems.extend(unusable_policies(
        &reader.read(audit::NEEDS)?.history,
        reader.query.server.as_deref(),
    ));
    problems.extend(strained_loops(lag.quarters, calendar, limits));
    let mut findings = audit::audit(reader, &AuditOptions::default())?.body.findings;
    findings.retain(|finding| finding.at >= span.start.quarter().start().to_utc());
    problems.extend(faults(findings));
    problems.extend(cost_jumps(reader, coverage, limits)?);
    // That an earlier week is missing is no news to a young store.
    reader.notices = notices;
    Ok(Answer { coverage, body: Check { problems } })
}

/// Those are meant to end. The latest stays, since something is wrong if all are silent.
fn leave_out_ended_map_processes(
    reader: &mut Reader,
    last_reports: &mut BTreeMap<String, Timestamp>,
) -> Result<()> {
    if reader.source.map_process_extent()?.is_none() {
        return Ok(());
    }
    let newest = last_reports.values().max().copied();
    for (key, _) in reader.source.server_days()?.iter().filter(|(_, day)| day.process_per_map) {
        if last_reports.get(&*key.run.server).copied() != newest {
            last_reports.remove(&*key.run.server);
        }
    }
    Ok(())
}

fn silent_servers(
    last_reports: BTreeMap<String, Timestamp>,
    [newest, now]: [Timestamp; 2],
    limits: CheckSettings,
) -> Vec<Problem> {
    let silent = last_reports.into_iter().filter(|(_, last)| {
        let is_retired = newest - *last > limits.forget_after.as_millis() as i64;
        now - *last > limits.silent_after.as_millis() as i64 && !is_retired
    });
    let problem = |(server, last): (String, Timestamp)| Problem {
        kind: ProblemKind::SilentServer,
        server: Some(server.clone()),
        detail: Trouble::Silent { server, for_ms: now - last },
    };
    silent.map(problem).collect()
}

/// Only what a server's last report still says: a file that has been mended is no problem.
fn unusable_policies(history: &History, only: Option<&str>) -> Vec<Problem> {
    let servers =
        history.servers.iter().filter(|server| only.is_none_or(|name| name == &*server.name));
    let problems = servers.filter_map(|server| {
        let last_report = server.summary.running.extent()?.end;
        let mut causes = server.summary.policy_problems.iter();
        let (cause, _) = causes.find(|(_, time)| time.contains(last_report - 1))?;
        let server = server.name.to_string();
        let detail = Trouble::Policy { server: server.clone(), cause: cause.clone() };
        Some(Problem { kind: ProblemKind::PolicyProblem, server: Some(server), detail })
    });
    problems.collect()
}

fn strained_loops(
    mut all: Vec<LagQuarter>,
    calendar: Calendar,
    limits: CheckSettings,
) -> Vec<Problem> {
    all.sort_by(|a, b| (&a.server, &a.r#loop).cmp(&(&b.server, &b.r#loop)));
    let mut problems = Vec::new();
    for quarters in all.chunk_by(|a, b| (&a.server, &a.r#loop) == (&b.server, &b.r#loop)) {
        let mut report = |kind, detail| {
            problems.push(Problem { kind, server: Some(quarters[0].server.clone()), detail });
        };
        let worst = quarters.iter().max_by(|a, b| a.load.total_cmp(&b.load));
        if let Some(worst) = worst.filter(|worst| worst.load > limits.max_load + 1e-9) {
            let at = calendar.local(worst.at.into());
            let limit = limits.max_load;
            report(
                ProblemKind::Overloaded,
                Trouble::Overloaded { worst: worst.clone().into(), at, limit },
            );
        }
        let timed = quarters.iter().filter(|quarter| quarter.overruns.is_some());
        let overruns =
            timed.clone().filter_map(|quarter| quarter.overruns).fold(0, u64::saturating_add);
        let rounds = timed.map(|quarter| quarter.rounds).fold(0, u64::saturating_add);
        if overruns as f64 > limits.max_overrun_share * rounds as f64 {
            let place = loop_label(&quarters[0].server, quarters[0].r#loop.as_deref());
            report(ProblemKind::Overruns, Trouble::Overruns { place, overruns, rounds });
        }
    }
    problems
}

fn faults(mut findings: Vec<Finding>) -> Vec<Problem> {
    findings.sort_by(|a, b| (a.kind, &a.server).cmp(&(b.kind, &b.server)));
    let alike = findings.chunk_by(|a, b| (a.kind, &a.server) == (b.kind, &b.server));
    let problems = alike.map(|alike| Problem {
        kind: match alike[0].kind {
            FindingKind::DroppedTelemetry => ProblemKind::DroppedTelemetry,
            _ => ProblemKind::AuditFinding,
        },
        server: Some(alike[0].server.clone()),
        detail: Trouble::Findings {
            latest: alike[alike.len() - 1].clone().into(),
            count: alike.len(),
        },
    });
    problems.collect()
}

fn cost_jumps(
    reader: &mut Reader,
    checked: Coverage,
    limits: CheckSettings,
) -> Result<Vec<Problem>> {
    let first = checked.days.from;
    let before = Some(Window { from: first - Days::new(DAYS_COMPARED), to: first - Days::new(1) });
    let options = CompareOptions {
        before,
        after: Some(checked.days),
        versions: None,
        factor: limits.cost_jump,
    };
    let maps = compare::compare(reader, &options)?.body.maps.into_iter();
    let jumps = maps.filter(|map| {
        map.cost_ms_per_minute_after - map.expected_ms_per_minute >= LEAST_JUMP_MS_PER_MINUTE
    });
    Ok(jumps
        .map(|map| Problem {
            kind: ProblemKind::CostJump,
            server: None,
            detail: Trouble::CostJump(map),
        })
        .collect())
}
