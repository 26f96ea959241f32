//! The other ways to record a tick, each with a cached handle per map.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use maplens_probe_benches::{MAPS, map_name};
use metrics_exporter_prometheus::PrometheusBuilder;
use opentelemetry::KeyValue;
use opentelemetry::metrics::MeterProvider;
use opentelemetry_sdk::metrics::{ManualReader, SdkMeterProvider};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};

use crate::contest::{Contest, each_map};

/// One bucket an octave from 1 µs to 8 s: far coarser than the probe's, which favours the peers.
fn bounds_ns() -> Vec<f64> {
    exponential_buckets(1000.0, 2.0, 24).collect()
}

/// The peers that keep a histogram which any thread may record to.
pub const THREAD_SAFE: [&str; 3] = ["prometheus_client", "metrics_rs", "opentelemetry"];

pub fn enter(contest: &mut Contest) -> anyhow::Result<()> {
    let sums: Vec<_> = (0..MAPS).map(|_| AtomicU64::new(0)).collect();
    contest.add("fetch_add", move |ticks| {
        each_map(&sums, ticks, |sum, nanos| _ = sum.fetch_add(nanos, Ordering::Relaxed));
    });

    contest.add("instant_now", |ticks| each_map(0.., ticks, |_, _| _ = black_box(Instant::now())));

    let empty = hdrhistogram::Histogram::<u64>::new_with_bounds(1000, 10_000_000_000, 2)?;
    let mut histograms = vec![empty; MAPS];
    contest.add("hdrhistogram", move |ticks| {
        each_map(&mut histograms, ticks, |histogram, nanos| histogram.saturating_record(nanos));
    });

    let histograms: Vec<_> = (0..MAPS).map(|_| Histogram::new(bounds_ns())).collect();
    contest.add("prometheus_client", move |ticks| {
        each_map(&histograms, ticks, |histogram, nanos| histogram.observe(nanos as f64));
    });

    let recorder = PrometheusBuilder::new().set_buckets(&bounds_ns())?.build_recorder();
    let histograms: Vec<_> = metrics::with_local_recorder(&recorder, || {
        (0..MAPS).map(|map| metrics::histogram!("tick", "map" => map_name(map))).collect()
    });
    // It keeps every value until its upkeep, and allocates again after one. An exporter runs that
    // every five seconds, so it is no more frequent here.
    let mut last_upkeep = Instant::now();
    let upkeep = move || {
        if last_upkeep.elapsed().as_secs() >= 5 {
            recorder.handle().run_upkeep();
            last_upkeep = Instant::now();
        }
    };
    contest.add_with_upkeep("metrics_rs", upkeep, move |ticks| {
        each_map(&histograms, ticks, |histogram, nanos| histogram.record(nanos as f64));
    });

    let provider = SdkMeterProvider::builder().with_reader(ManualReader::default()).build();
    let histogram =
        provider.meter("bench").u64_histogram("tick").with_boundaries(bounds_ns()).build();
    let bind = |map| histogram.bind(&[KeyValue::new("map", map_name(map))]);
    let histograms: Vec<_> = (0..MAPS).map(bind).collect();
    contest.add("opentelemetry", move |ticks| {
        let _alive = &provider;
        each_map(&histograms, ticks, |histogram, nanos| histogram.record(nanos));
    });
    Ok(())
}
