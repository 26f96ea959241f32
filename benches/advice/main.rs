//! Scores the advice on days that it has not seen, beside a fixed time-out and a published policy,
//! and times `target/release/maplens recommend`.
//!
//! ```sh
//! make demo
//! make bench-advice
//! ```
//!
//! Its arguments are a store, the last day to fit on, and one or more baselines. Every map takes
//! part, bosses too, and weighs the same.

mod hybrid_histogram;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};
use hybrid_histogram::HybridHistogram;
use maplens_reports::Settings;
use maplens_reports::advice::{self, Goal, MemoryBudget, RecommendOptions, Tested};
use maplens_reports::core::{History, Needs, Query, Reader};
use maplens_store::{Location, Store, World};
use maplens_summary::{Day, Parts, Timestamp, Window, minutes};

const TIMED_RUNS: usize = 5;
/// The forecast's cold loads against a fixed time-out's, as the mean over the baselines.
const POLLED_TARGET: f64 = 0.68;
const EXACT_TARGET: f64 = 0.63;

#[derive(Clone, Copy)]
struct Gap {
    minutes: f64,
    ends_in_entry: bool,
}

#[derive(Clone, Copy, Default)]
struct Outcome {
    cold_loads: f64,
    idle_minutes: f64,
}

fn main() -> Result<()> {
    // Cargo starts a benchmark in its package's folder, and adds `--bench`.
    env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;
    let arguments: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let [store, fit_to, baselines @ ..] = &arguments[..] else {
        bail!("usage: advice STORE LAST-DAY-TO-FIT-ON BASELINE...");
    };
    let fit_to: Day = fit_to.parse()?;
    let mut opened = Store::open(&Location::parse(store)?, None)?.context("no such store")?;
    let (stored, earlier, later) = opened.read("default", |world| {
        let stored = world.stored_days()?.context("the store is empty")?;
        let later = Window { from: fit_to.succ_opt().context("no next day")?, ..stored };
        anyhow::Ok((stored, read(world, Window { to: fit_to, ..stored })?, read(world, later)?))
    })?;
    drop(opened);

    let past = gaps(&earlier);
    let future = gaps(&later);
    let show = |name: &str, outcome: Outcome| {
        let ratio = outcome.cold_loads / fixed_cold_loads(&future, outcome.idle_minutes);
        println!(
            "{name:48} {:>10} {:>12.0} {ratio:>8.3}x",
            outcome.cold_loads, outcome.idle_minutes
        );
        ratio
    };
    println!("{:48} {:>10} {:>12} {:>9}", "policy", "cold loads", "idle minutes", "vs fixed");
    let mut settings =
        Settings { durable_boss_timers: true, is_baseline_chosen: true, ..Settings::default() };
    let mut forecast_ratios = Vec::new();
    for baseline in baselines {
        settings.baseline.unload_after = humantime::parse_duration(baseline)?;
        show(
            &format!("maplens, {baseline} baseline"),
            ours(&earlier, &later, &settings, None, false)?.0,
        );
        let (outcome, preloads) = ours(&earlier, &later, &settings, None, true)?;
        let ratio = show("  with --forecast", outcome);
        let all = show(
            "  with its preloads too",
            Outcome { cold_loads: outcome.cold_loads + preloads, ..outcome },
        );
        forecast_ratios.push((ratio, all));
    }
    for range in [30, 60, 240] {
        let (fitted, scored) = hybrid_histogram(&past, &future, range, true);
        show(&format!("hybrid histogram, range {range} min"), scored);
        // Polls show no gap under their interval, so unloading for that long looks free in them.
        show(
            "  the same, not unloading before the head",
            hybrid_histogram(&past, &future, range, false).1,
        );
        let occupied = earlier
            .maps
            .iter()
            .filter(|map| !map.facts.is_template)
            .map(|map| minutes(map.occupied.total_ms()));
        let maps =
            (occupied.sum::<f64>() + fitted.idle_minutes) / minutes(earlier.observed.total_ms());
        let budget = Some(MemoryBudget::Maps(maps));
        show(
            "  maplens, given its memory on the fitted days",
            ours(&earlier, &later, &settings, budget, false)?.0,
        );
    }
    time_recommend(store, stored)?;
    let is_polled = earlier.servers.iter().any(|server| server.summary.poll_interval_ms.is_some());
    let target = if is_polled { POLLED_TARGET } else { EXACT_TARGET };
    let mean = forecast_ratios.iter().map(|(cold, _)| cold).sum::<f64>() / baselines.len() as f64;
    let is_met = mean <= target && forecast_ratios.iter().all(|(_, all)| *all <= 1.0);
    ensure!(is_met, "MISSED: the forecast's target is {target}x, with no more loads in all");
    Ok(())
}

/// A window's timelines, without anything that would give a map a weight.
fn read(world: &mut World<'_>, window: Window) -> Result<History> {
    let query = Query { from: Some(window.from), to: Some(window.to), ..Query::default() };
    let settings = Settings::default();
    let mut reader = Reader::new(world, &settings, query, Timestamp::default())?;
    let needs = Needs { parts: Parts { moves: true, ..Parts::NONE }, ..Needs::TOTALS };
    let mut history = reader.read(needs)?.history.clone();
    for map in &mut history.maps {
        (map.totals, map.facts.catalog, map.mob_memory_bytes) = Default::default();
    }
    Ok(history)
}

/// Each map's gaps, in order: worked out apart from the product's own replay.
fn gaps(history: &History) -> Vec<Vec<Gap>> {
    let maps = history.maps.iter().filter(|map| !map.facts.is_template).map(|map| {
        let stretches = map.observed.spans();
        let empty = map.observed.difference(&map.occupied);
        let after_a_stay = empty
            .spans()
            .iter()
            .filter(|gap| stretches.iter().all(|stretch| stretch.start != gap.start));
        let gaps = after_a_stay.map(|gap| Gap {
            minutes: minutes(gap.len_ms()),
            ends_in_entry: stretches.iter().all(|stretch| stretch.end != gap.end),
        });
        gaps.collect()
    });
    maps.collect()
}

/// Through the exported file, as an operator would do it. It also gives the preloads.
fn ours(
    earlier: &History,
    later: &History,
    settings: &Settings,
    mean_memory: Option<MemoryBudget>,
    forecast: bool,
) -> Result<(Outcome, f64)> {
    let options = RecommendOptions {
        goal: Goal { mean_memory, ..Goal::default() },
        forecast,
        ..RecommendOptions::default()
    };
    let json = serde_json::to_string(&advice::recommend_for(earlier, settings, &options)?)?;
    let total = advice::backtest_for(
        later,
        settings,
        Tested::File(&advice::PolicyFile::parse(json.as_bytes())?),
        |_| true,
        false,
    )
    .total;
    let cold_loads = total.cold_loads as f64;
    let idle_minutes = total.idle_resident_minutes;
    Ok((Outcome { cold_loads, idle_minutes }, total.preloads as f64))
}

/// The peer's outcome on the earlier days and on the later ones. It learns all the way through.
fn hybrid_histogram(
    past: &[Vec<Gap>],
    future: &[Vec<Gap>],
    range: usize,
    uses_head: bool,
) -> (Outcome, Outcome) {
    let (mut fitted, mut scored) = Default::default();
    for (past, future) in past.iter().zip(future) {
        let mut policy = HybridHistogram::new(range, uses_head);
        past.iter().for_each(|gap| policy.meet(*gap, &mut fitted));
        future.iter().for_each(|gap| policy.meet(*gap, &mut scored));
    }
    (fitted, scored)
}

/// The cold loads of the fixed time-out with this much idle time. Between two lengths of gap it
/// is interpolated, which favours the fixed time-out.
fn fixed_cold_loads(gaps: &[Vec<Gap>], idle_minutes: f64) -> f64 {
    let mut gaps = gaps.concat();
    gaps.sort_by(|a, b| a.minutes.total_cmp(&b.minutes));
    let entries = |gaps: &[Gap]| gaps.iter().filter(|gap| gap.ends_in_entry).count() as f64;
    let mut open = gaps.len();
    let mut cold_loads = entries(&gaps);
    let mut idle = 0.0;
    let mut timeout = 0.0;
    for equal in gaps.chunk_by(|a, b| a.minutes == b.minutes) {
        let added = (equal[0].minutes - timeout) * open as f64;
        if idle + added > idle_minutes {
            return cold_loads - entries(equal) * (idle_minutes - idle) / added;
        }
        open -= equal.len();
        idle += added;
        timeout = equal[0].minutes;
        cold_loads -= entries(equal);
    }
    cold_loads
}

fn time_recommend(store: &str, window: Window) -> Result<()> {
    let mut times = Vec::new();
    let mut peak_kib = 0;
    for _ in 0..TIMED_RUNS {
        let started = Instant::now();
        let mut child = Command::new("target/release/maplens")
            .args(["--store", store, "recommend", "--format", "json", "--from"])
            .arg(window.from.to_string())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot run target/release/maplens; `make build` makes it")?;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            peak_kib = peak_kib.max(peak_memory_kib(child.id()).unwrap_or(0));
            thread::sleep(Duration::from_millis(5));
        };
        ensure!(status.success(), "recommend failed");
        times.push(started.elapsed());
    }
    times.sort();
    let Window { from, to } = window;
    let median = times[TIMED_RUNS / 2];
    println!("recommend, {from} to {to}: median {median:.2?} of {TIMED_RUNS} runs");
    if peak_kib > 0 {
        println!("its peak memory: {} MiB", peak_kib / 1024);
    }
    Ok(())
}

/// Known only on Linux.
fn peak_memory_kib(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    line.split_whitespace().next()?.parse().ok()
}
