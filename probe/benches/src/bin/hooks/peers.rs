//! The other ways to record a tick, each with a cached handle per map.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use maplens_probe_benches::{Durations, MAPS, map_name};
use metrics_exporter_prometheus::PrometheusBuilder;
use opentelemetry::KeyValue;
use opentelemetry::metrics::MeterProvider;
use opentelemetry_sdk::metrics::{ManualReader, SdkMeterProvider};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};

use crate::contest::{Contest, ROUNDS, time};

/// One bucket an octave from 1 µs to 8 s: far coarser than the probe's, which favours the peers.
fn bounds_ns() -> Vec<f64> {
    exponential_buckets(1000.0, 2.0, 24).collect()
}

pub fn enter<'a>(contest: &mut Contest<'a>, durations: &'a Durations) -> anyhow::Result<()> {
    let sums: Vec<_> = (0..MAPS).map(|_| AtomicU64::new(0)).collect();
    contest.add("fetch_add", move |sample| {
        time(durations, sample, ROUNDS, 0..MAPS, |map, nanos| {
            sums[map].fetch_add(nanos, Ordering::Relaxed);
        })
    });

    contest.add("instant_now", |sample| {
        time(durations, sample, ROUNDS, 0..MAPS, |_, _| {
            black_box(Instant::now());
        })
    });

    let empty = hdrhistogram::Histogram::<u64>::new_with_bounds(1000, 10_000_000_000, 2)?;
    let mut histograms = vec![empty; MAPS];
    contest.add("hdrhistogram", move |sample| {
        time(durations, sample, ROUNDS, 0..MAPS, |map, ns| histograms[map].saturating_record(ns))
    });

    let histograms: Vec<_> = (0..MAPS).map(|_| Histogram::new(bounds_ns())).collect();
    contest.add("prometheus_client", move |sample| {
        time(durations, sample, ROUNDS, 0..MAPS, |map, ns| histograms[map].observe(ns as f64))
    });

    let recorder = PrometheusBuilder::new().set_buckets(&bounds_ns())?.build_recorder();
    let histograms: Vec<_> = metrics::with_local_recorder(&recorder, || {
        (0..MAPS).map(|map| metrics::histogram!("tick", "map" => map_name(map))).collect()
    });
    contest.add("metrics_rs", move |sample| {
        // It keeps every value until this is called. That is left out of its time.
        recorder.handle().run_upkeep();
        time(durations, sample, ROUNDS, 0..MAPS, |map, ns| histograms[map].record(ns as f64))
    });

    let provider = SdkMeterProvider::builder().with_reader(ManualReader::default()).build();
    let histogram =
        provider.meter("bench").u64_histogram("tick").with_boundaries(bounds_ns()).build();
    let bind = |map| histogram.bind(&[KeyValue::new("map", map_name(map))]);
    let histograms: Vec<_> = (0..MAPS).map(bind).collect();
    contest.add("opentelemetry", move |sample| {
        let _alive = &provider;
        time(durations, sample, ROUNDS, 0..MAPS, |map, ns| histograms[map].record(ns))
    });
    Ok(())
}
