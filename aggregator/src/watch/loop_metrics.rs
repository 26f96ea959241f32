//! Each loop's load, overruns and stalls.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::Registry;

use super::game_metrics::{Gauges, Labels, labels_of, new_gauges};
use crate::live::{Figures, LiveServer, Pulse};

type Counters = Family<Labels, Counter<f64, AtomicU64>>;

pub(super) struct LoopMetrics {
    load: Gauges,
    worst_round: Gauges,
    hung: Gauges,
    longest_stall: Gauges,
    overruns: Counters,
    stalls: Counters,
    stalled: Counters,
}

fn new_counters(registry: &mut Registry, name: &str, help: &str) -> Counters {
    let family = Counters::default();
    registry.register(name, help, family.clone());
    family
}

impl LoopMetrics {
    pub(super) fn register_in(registry: &mut Registry) -> Self {
        let mut gauges = |name, help| new_gauges(registry, name, help);
        let load =
            gauges("loop_load", "A loop's cost in the last minute, as a share of its budget");
        let worst_round = gauges("loop_worst_round_seconds", "The last minute's longest round");
        let hung = gauges("loop_hung", "Whether a round has gone on for 10 s or more");
        let longest_stall =
            gauges("loop_longest_stall_seconds", "The longest stall that ended in the last minute");
        Self {
            load,
            worst_round,
            hung,
            longest_stall,
            overruns: new_counters(registry, "loop_overruns", "Rounds over the budget"),
            stalls: new_counters(registry, "loop_stalls", "Stalls that have ended"),
            stalled: new_counters(registry, "loop_stalled_seconds", "Their length"),
        }
    }

    /// Two processes of one name share their series: a gauge is the higher, and a counter the sum.
    pub(super) fn add(&self, server: &LiveServer) {
        // The unnamed loop's name is empty, which to Prometheus is no label.
        let labels = |name: Option<&str>| labels_of(server, &[("loop", name.unwrap_or(""))]);
        let raise = |family: &Gauges, name, value: Option<f64>| {
            if let Some(value) = value {
                let gauge = family.get_or_create(&labels(name));
                gauge.set(value.max(gauge.get()));
            }
        };
        let count = |family: &Counters, name, value: Option<f64>| {
            if let Some(value) = value {
                family.get_or_create(&labels(name)).inc_by(value);
            }
        };
        for (name, figures) in loop_figures(server) {
            raise(&self.load, name, figures.load);
            raise(&self.worst_round, name, figures.tick_max_ms.map(seconds));
        }
        for (name, so_far) in &server.lateness_so_far {
            let name = name.as_deref();
            count(&self.overruns, name, so_far.overruns.map(|overruns| overruns as f64));
            count(&self.stalls, name, so_far.stall_count.map(|stalls| stalls as f64));
            count(&self.stalled, name, so_far.stalled_ms.map(seconds));
            let zero_if_watched = so_far.stall_count.map(|_| 0.0);
            raise(&self.hung, name, zero_if_watched);
            raise(&self.longest_stall, name, zero_if_watched);
        }
        for stall in &server.stalls {
            let name = stall.r#loop.as_deref();
            raise(&self.hung, name, (stall.hung && server.state == Pulse::Hung).then_some(1.0));
            raise(&self.longest_stall, name, stall.ended.then(|| seconds(stall.duration_ms)));
        }
    }
}

fn seconds(millis: f64) -> f64 {
    millis / 1000.0
}

fn loop_figures(server: &LiveServer) -> BTreeMap<Option<&str>, Figures> {
    if server.loops.is_empty() {
        return [(None, server.figures)].into();
    }
    server.loops.iter().map(|of_loop| (of_loop.r#loop.as_deref(), of_loop.figures)).collect()
}
