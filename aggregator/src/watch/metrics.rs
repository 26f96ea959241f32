//! The page of metrics, and the collector's own figures on it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use chrono::Utc;
use prometheus_client::encoding::text::{encode, encode_registry};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use super::WatchOptions;
use super::game_metrics::GameMetrics;
use crate::collect::{self, Collected};

type ByServer<T> = Family<[(&'static str, String); 1], T>;

/// What the store is known to hold.
struct Stored {
    /// When the last pass that left nothing behind began; at first, when the service did.
    as_of: Instant,
    bytes: BTreeMap<PathBuf, u64>,
    /// When it began to fail, if it has not answered since.
    down_since: Option<Instant>,
}

pub(super) struct Metrics {
    registry: Registry,
    spools: Vec<PathBuf>,
    stored: Mutex<Stored>,
    game: Mutex<GameMetrics>,
    lag: Gauge<f64, AtomicU64>,
    backlog: Gauge<u64, AtomicU64>,
    store_up: Gauge,
    store_failures: Counter,
    frames: Counter,
    dropped_events: ByServer<Counter>,
    dropped_frames: ByServer<Counter>,
    dropped_maps: ByServer<Counter>,
    dropped_time: ByServer<Counter<f64, AtomicU64>>,
}

impl Metrics {
    pub(super) fn new(options: &WatchOptions) -> Self {
        let spools = options.collect.spools.clone();
        let game = Mutex::new(GameMetrics::new(options));
        let stored =
            Mutex::new(Stored { as_of: Instant::now(), bytes: BTreeMap::new(), down_since: None });
        let mut registry = Registry::with_prefix("maplens");
        macro_rules! registered {
            ($($field:ident: $name:literal, $help:literal;)+) => {{
                let mut metrics = Self {
                    registry: Registry::default(), spools, stored, game,
                    $($field: Default::default()),+
                };
                $(registry.register($name, $help, metrics.$field.clone());)+
                metrics.registry = registry;
                metrics
            }};
        }
        registered! {
            lag: "collector_lag_seconds", "Time since the store last held all of the spools";
            backlog: "collector_backlog_bytes", "Spool bytes that are not yet in the store";
            store_up: "collector_store_up", "Whether the store answered the last pass";
            store_failures: "collector_store_failures", "Passes that the store failed";
            frames: "collector_frames", "Frames stored";
            dropped_events: "probe_dropped_events", "Events that did not fit a probe's queue";
            dropped_frames: "probe_dropped_frames", "Frames never written, or deleted uncollected";
            dropped_maps: "probe_dropped_maps", "Maps that a probe refused to register";
            dropped_time: "probe_dropped_seconds", "Time that a wall clock stepped back over";
        }
    }

    fn stored(&self) -> MutexGuard<'_, Stored> {
        self.stored.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn count(&self, done: &Collected, stored_bytes: &BTreeMap<PathBuf, u64>) {
        self.stored().bytes.clone_from(stored_bytes);
        self.frames.inc_by(done.new_frames);
        for (server, drops) in &done.drops_by_server {
            let labels = [("server", label_value(server))];
            self.dropped_events.get_or_create(&labels).inc_by(drops.events);
            self.dropped_frames.get_or_create(&labels).inc_by(drops.frames);
            self.dropped_maps.get_or_create(&labels).inc_by(drops.maps);
            self.dropped_time.get_or_create(&labels).inc_by(drops.clock_ms as f64 / 1000.0);
        }
    }

    /// `caught_up` is when the pass began, if it left nothing behind.
    pub(super) fn store_answered(&self, caught_up: Option<Instant>) {
        self.store_up.set(1);
        self.stored().down_since = None;
        if let Some(as_of) = caught_up {
            self.stored().as_of = as_of;
        }
    }

    pub(super) fn store_failed(&self) {
        self.store_up.set(0);
        self.store_failures.inc();
        self.stored().down_since.get_or_insert_with(Instant::now);
    }

    pub(super) fn store_down_for(&self) -> Option<Duration> {
        self.stored().down_since.map(|since| since.elapsed())
    }

    /// In the OpenMetrics text format. Lists the spools, so that it is true between passes too.
    pub(super) fn render(&self) -> String {
        let files: Vec<_> =
            self.spools.iter().flat_map(|spool| collect::list(spool).unwrap_or_default()).collect();
        let mut game = Registry::with_prefix("maplens");
        self.game
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .register_in(&mut game, Utc::now().into());
        let stored = self.stored();
        let waiting = files.iter().map(|file| match stored.bytes.get(&file.path) {
            Some(held) => file.len.saturating_sub(*held),
            None if file.collected_at().is_some() => 0,
            None => file.len,
        });
        self.backlog.set(waiting.sum());
        self.lag.set(stored.as_of.elapsed().as_secs_f64());
        let mut text = String::new();
        encode_registry(&mut text, &game)
            .and_then(|()| encode(&mut text, &self.registry))
            .expect("writing to a string cannot fail");
        text
    }
}

/// prometheus-client writes a label's value as it stands.
pub(super) fn label_value(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")
}
