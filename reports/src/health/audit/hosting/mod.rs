//! Faults in how one server loads and unloads one map.

mod instances;
mod usage;

use std::collections::VecDeque;

use maplens_summary::{
    Change, Intervals, Lifecycle, LifecycleEvent, LoadOutcome, MINUTE_MS, Residency, Span,
    Timestamp,
};

use self::instances::closes_instance;
use super::{AuditOptions, Fault, Finding};
use crate::core::{History, Hosting, Loads, MapHistory};

/// Loads this close together cost more than the unload between them saves.
const THRASH_GAP_MS: i64 = 5 * MINUTE_MS;
/// One or two quick returns are players' doing.
const THRASH_RELOADS: usize = 3;

struct HostingCheck<'a> {
    history: &'a History,
    map: &'a MapHistory,
    host: &'a Hosting,
    /// The quarter hours in which the map ticked there.
    ticked: Intervals,
    /// A server that never reports a load says nothing by leaving one out.
    reports_loads: bool,
    /// The same for closing an instance.
    closes_instances: bool,
    slow_ms: i64,
    findings: &'a mut Vec<Finding>,
}

/// What one run has done with the map so far.
#[derive(Default)]
struct LoadsOfRun {
    /// The starts of the loads in progress.
    loading: VecDeque<Timestamp>,
    /// Their overlap has been reported.
    is_overlapping: bool,
    last_load_end: Option<Timestamp>,
    /// The times at which it became ready after being absent.
    loads: Vec<Timestamp>,
    last_unload: Option<Timestamp>,
}

fn is_ready(event: &LifecycleEvent) -> bool {
    matches!(event.change, Change::LoadFinished { outcome: LoadOutcome::Ready, .. })
}

pub(super) fn faults(history: &History, loads: &Loads, options: &AuditOptions) -> Vec<Finding> {
    let mut reports_loads = vec![false; history.servers.len()];
    let mut closes_instances = reports_loads.clone();
    for host in history.maps.iter().flat_map(|map| &map.hosts) {
        closes_instances[host.server] |= host.lifecycle.events.iter().any(closes_instance);
        reports_loads[host.server] |= host.lifecycle.events.iter().any(is_ready);
    }
    let mut findings = Vec::new();
    for (index, map) in history.maps.iter().enumerate() {
        for host in map.hosts.iter().filter(|host| *host.lifecycle != Lifecycle::default()) {
            let mut check = HostingCheck {
                history,
                map,
                host,
                ticked: loads.ticked(host.server, index),
                reports_loads: reports_loads[host.server],
                closes_instances: closes_instances[host.server],
                slow_ms: options.slow_load.as_millis().try_into().unwrap_or(i64::MAX),
                findings: &mut findings,
            };
            check.runs();
            check.admissions();
        }
    }
    findings
}

impl HostingCheck<'_> {
    fn report(&mut self, at: Timestamp, fault: Fault) {
        let server = &self.history.servers[self.host.server].name;
        self.findings.push(Finding::new(Some(self.map), server, at, fault));
    }

    fn runs(&mut self) {
        let runs = self.history.servers[self.host.server].runs.iter();
        let runs: Vec<Span> = runs.filter_map(|run| run.running.extent()).collect();
        // A restart may take no time at all: what shuts down then is the old run's.
        let run_of = |event: &LifecycleEvent| {
            let is_ending = event.change == Change::Unloaded && event.before.is_some()
                || closes_instance(event);
            runs.partition_point(|run| run.start < event.at + i64::from(!is_ending))
                .saturating_sub(1)
        };
        for events in self.host.lifecycle.events.chunk_by(|a, b| run_of(a) == run_of(b)) {
            let index = run_of(&events[0]);
            let span = runs.get(index).copied().unwrap_or(Span::new(events[0].at, events[0].at));
            let mut run = LoadsOfRun::default();
            for event in events {
                self.event_alone(event);
                if !event.on_instance {
                    self.event_in_run(event, span.start, &mut run);
                }
            }
            // The last run may still be at it.
            let is_over =
                |start: &Timestamp| index + 1 < runs.len() || span.end - *start > self.slow_ms;
            for start in run.loading.into_iter().filter(is_over).collect::<Vec<_>>() {
                self.report(start, Fault::LoadNeverEnded { waited_ms: (span.end - start).max(0) });
            }
            self.thrash(&run.loads);
            if self.closes_instances {
                self.instances(events, span);
            }
        }
    }

    /// The faults that need no state, and so hold for instances too.
    fn event_alone(&mut self, event: &LifecycleEvent) {
        match event.change {
            Change::LoadFinished { took_us, outcome } => {
                let took_ms = took_us as f64 / 1e3;
                let slow_ms = self.slow_ms;
                if outcome != LoadOutcome::Ready || took_ms > slow_ms as f64 {
                    let on_instance = event.on_instance;
                    self.report(
                        event.at,
                        Fault::BadLoad { outcome, on_instance, took_ms, slow_ms },
                    );
                }
            }
            Change::GhostsRemoved { players } => self.report(event.at, Fault::Ghosts(players)),
            _ => {}
        }
    }

    fn event_in_run(&mut self, event: &LifecycleEvent, run_start: Timestamp, run: &mut LoadsOfRun) {
        match event.change {
            Change::LoadStarted => {
                if let Some(earlier) = run.loading.back() {
                    self.report(
                        event.at,
                        Fault::LoadWhileLoading { earlier_ms: event.at - *earlier },
                    );
                    run.is_overlapping = true;
                }
                run.loading.push_back(event.at);
            }
            Change::LoadFinished { took_us, .. } => self.load_end(event, took_us, run),
            Change::Unloaded => {
                self.unload(event, run.last_unload.unwrap_or(run_start));
                run.last_unload = Some(event.at);
                // A load that a later one overtook will not end now, and overlaps no more.
                let ended = run.last_load_end;
                while let Some(start) = run.loading.pop_front_if(|start| Some(*start) < ended) {
                    self.report(start, Fault::LoadOvertaken);
                }
            }
            _ => {}
        }
    }

    fn load_end(&mut self, event: &LifecycleEvent, took_us: u64, run: &mut LoadsOfRun) {
        let began = event.at - (took_us / 1000).cast_signed();
        let nearest =
            (0..run.loading.len()).min_by_key(|at| (run.loading[*at] - began).unsigned_abs());
        let was_announced = nearest.and_then(|at| run.loading.remove(at)).is_some();
        let is_loaded = matches!(event.before, Some(Residency::Loaded | Residency::Evicted));
        let fault = if is_loaded && is_ready(event) {
            let since = run.loads.last().map(|at| self.history.calendar.local(*at));
            Some(Fault::LoadWhileLoaded { since })
        } else {
            let earlier =
                run.last_load_end.filter(|end| !was_announced && !is_loaded && began < *end);
            earlier.map(|end| Fault::LoadBeforeLastEnded { overlap_ms: end - began })
        };
        if let Some(fault) = fault.filter(|_| !(was_announced && run.is_overlapping)) {
            self.report(event.at, fault);
        }
        run.is_overlapping &= !run.loading.is_empty();
        run.last_load_end = Some(event.at);
        if is_ready(event) && !is_loaded {
            run.loads.push(event.at);
        }
    }

    fn thrash(&mut self, loads: &[Timestamp]) {
        let bursts = loads.chunk_by(|a, b| *b - *a <= THRASH_GAP_MS);
        for burst in bursts.filter(|burst| burst.len() > THRASH_RELOADS) {
            let reloads = burst.len() - 1;
            let within_ms = burst[reloads] - burst[0];
            self.report(burst[0], Fault::Thrash { reloads, within_ms });
        }
    }
}
