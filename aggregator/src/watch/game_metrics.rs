//! Players, cost and load as the spools have them now, without waiting for a commit.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU64;

use maplens_summary::{Budget, MINUTE_MS, Timestamp};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use super::WatchOptions;
use super::loop_metrics::LoopMetrics;
use super::metrics::label_value;
use crate::DEFAULT_WORLD;
use crate::live::{LiveMap, LiveServer, LiveView, Pulse};

/// Prometheus scrapes once a minute by default, so no frame goes unseen.
const WINDOW_MS: i64 = MINUTE_MS;
/// Stands for the sum of a server's maps that have no series of their own.
const OTHER_MAPS: &str = "(other)";

pub(super) type Labels = Vec<(&'static str, String)>;
pub(super) type Gauges = Family<Labels, Gauge<f64, AtomicU64>>;

pub(super) struct GameMetrics {
    live: LiveView,
    world: Option<String>,
    budget: Budget,
    most_maps: usize,
}

impl GameMetrics {
    pub(super) fn new(options: &WatchOptions) -> Self {
        Self {
            live: LiveView::new(&options.collect.spools, WINDOW_MS),
            world: options.collect.world.clone(),
            budget: options.budget,
            most_maps: options.metrics_maps,
        }
    }

    /// Adds gauges to a new registry, so that a series ends when its map or server does.
    pub(super) fn register_in(&mut self, registry: &mut Registry, now: Timestamp) {
        // The collector's own pass reports a spool that cannot be read.
        let _ = self.live.refresh();
        let servers = self.live.servers_in(self.world.as_deref(), now, self.budget);

        let loops = LoopMetrics::register_in(registry);
        let mut gauge = |name, help| new_gauges(registry, name, help);
        let up = gauge("server_up", "Whether its frames arrive");
        let silent = gauge("server_silent", "Whether its frames ceased with no shutdown");
        let players = gauge("server_players", "Players at the last report");
        let map_players = gauge("map_players", "Players at the last report");
        let map_cost =
            gauge("map_cost_cores", "Seconds of ticks and work a second, in the last minute");

        let named = maps_to_name(&servers, self.most_maps);
        for (index, server) in servers.iter().enumerate() {
            // Two processes of one name share their series, so values add up.
            let add = |family: &Gauges, more: &[_], value| {
                if let Some(value) = value {
                    family.get_or_create(&labels_of(server, more)).inc_by(value);
                }
            };
            add(&up, &[], Some(f64::from(server.state.is_reporting())));
            add(&silent, &[], Some(f64::from(server.state == Pulse::Silent)));
            if !server.state.is_reporting() {
                continue;
            }
            add(&players, &[], server.figures.players.map(f64::from));
            loops.add(server);
            for map in &server.maps {
                let is_named = named.contains(&(index, map.name.key()));
                let name = [("map", if is_named { map.name.key() } else { OTHER_MAPS })];
                add(&map_players, &name, map.figures.players.map(f64::from));
                add(&map_cost, &name, map.cost_cores);
            }
        }
    }
}

pub(super) fn new_gauges(registry: &mut Registry, name: &str, help: &str) -> Gauges {
    let family = Gauges::default();
    registry.register(name, help, family.clone());
    family
}

/// A server's labels, and some more.
pub(super) fn labels_of(server: &LiveServer, more: &[(&'static str, &str)]) -> Labels {
    let world = server.world.as_deref().unwrap_or(DEFAULT_WORLD);
    let all =
        [("world", world), ("server", &server.server)].into_iter().chain(more.iter().copied());
    all.map(|(name, value)| (name, label_value(value))).collect()
}

/// The costliest and the busiest in turn, each with its server's index.
fn maps_to_name(servers: &[LiveServer], most: usize) -> BTreeSet<(usize, &str)> {
    let live = servers.iter().enumerate().filter(|(_, server)| server.state.is_reporting());
    let maps = live.flat_map(|(index, server)| server.maps.iter().map(move |map| (index, map)));
    let mut costliest = Vec::from_iter(maps);
    let cost = |map: &LiveMap| map.cost_cores.unwrap_or(0.0);
    costliest.sort_by(|a, b| cost(b.1).total_cmp(&cost(a.1)));
    let mut busiest = costliest.clone();
    busiest.sort_by_key(|(_, map)| std::cmp::Reverse(map.figures.players));

    let mut named = BTreeSet::new();
    for (index, map) in costliest.into_iter().zip(busiest).flat_map(<[_; 2]>::from) {
        if named.len() < most {
            named.insert((index, map.name.key()));
        }
    }
    named
}
