//! Nanoseconds per hook, beside the peers, over 1,300 maps in turn, with warm caches and with cold.

mod activities;
mod contest;
mod peers;
mod threads;

use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use contest::{Caches, Contest, each_map};
use maplens_probe::{Config, Loop, LoopOptions, Map, Probe, raw};
use maplens_probe_benches::Target::{self, AtLeast, AtMost};
use maplens_probe_benches::{Durations, MAPS, judge, map_name, publish};

struct Server {
    probe: Probe,
    main: Loop,
    maps: Vec<Map>,
}

impl Server {
    /// A flush does nothing within the millisecond of the last one.
    fn empty_ring_and_queue(&self) {
        let start = Instant::now();
        while start.elapsed() < Duration::from_millis(1) {}
        self.probe.flush();
    }
}

fn main() -> anyhow::Result<ExitCode> {
    let spool = tempfile::tempdir()?;
    let start = |server| {
        let probe = Probe::start(Config::new(spool.path(), server))?;
        let main =
            probe.register_loop("main", LoopOptions::with_budget(Duration::from_millis(100)));
        let maps = (0..MAPS).map(|map| probe.register(&map_name(map))).collect();
        anyhow::Ok(Server { probe, main, maps })
    };
    // Apart, so that flushing the first leaves the other's cells alone.
    let flushed = start("flushed")?;
    let cells = start("cells")?;

    let mut contest = Contest::default();
    enter_ours(&mut contest, &flushed, &cells);
    activities::enter(&mut contest, &cells.probe, &cells.main, &cells.maps)?;
    peers::enter(&mut contest)?;
    let mut figures = contest.run(Caches::Warm);
    figures.extend(contest.run(Caches::Cold));
    let durations = Durations::default();
    let beside = threads::side_by_side(&cells.maps, &durations).into_iter();
    let tails = threads::tails_during_flushes(&cells.probe, &cells.maps, &durations);
    figures.extend(beside.chain(tails).map(|(name, figure)| (name.to_owned(), figure)));
    for Server { probe, .. } in [&flushed, &cells] {
        probe.shutdown();
        let health = probe.health();
        anyhow::ensure!(health.dropped_events + health.dropped_frames == 0, "dropped: {health:?}");
        anyhow::ensure!(probe.cost_by_map().len() == MAPS, "some maps' ticks were not recorded");
    }
    publish(&figures)?;
    Ok(judge(targets(&figures)))
}

fn enter_ours<'a>(contest: &mut Contest<'a>, flushed: &'a Server, cells: &'a Server) {
    let upkeep = || flushed.empty_ring_and_queue();
    // These two include the beginning and the end of the round.
    contest.add_with_upkeep("loop_record", upkeep, |ticks| {
        let mut round = flushed.main.begin_round();
        each_map(&flushed.maps, ticks, |map, nanos| round.tick(map, Duration::from_nanos(nanos)));
    });
    contest.add_with_upkeep("loop_lap", upkeep, |ticks| {
        let mut round = flushed.main.begin_round();
        each_map(&flushed.maps, ticks, |map, _| round.lap(map));
    });
    contest.add("clock", |ticks| {
        let lap = cells.probe.lap();
        each_map(0.., ticks, |_, _| _ = black_box(raw::read_clock(&lap)));
    });
    contest.add("record", |ticks| {
        each_map(&cells.maps, ticks, |map, nanos| map.tick(Duration::from_nanos(nanos)));
    });
    contest.add("lap", |ticks| {
        let mut lap = cells.probe.lap();
        each_map(&cells.maps, ticks, |map, _| lap.record(map));
    });
    contest.add("counter", |ticks| each_map(&cells.maps, ticks, |map, _| map.mob_kills(1)));
    let players = || flushed.maps.iter().enumerate();
    contest.add_with_upkeep("enter", upkeep, move |ticks| {
        each_map(players(), ticks, |(player, map), _| map.enter(player));
    });
    contest.add_with_upkeep("leave", upkeep, move |ticks| {
        each_map(players(), ticks, |(player, map), _| map.leave(player));
    });
    contest.add_with_upkeep("enter_text", upkeep, |ticks| {
        each_map(&flushed.maps, ticks, |map, _| map.enter("Sir Percival"));
    });
}

fn targets(figures: &[(String, f64)]) -> Vec<(String, f64, Target)> {
    let of = |name: &str| {
        figures.iter().find(|(found, _)| found == name).map_or(f64::NAN, |&(_, figure)| figure)
    };
    let ratio = |a: &str, b: &str, target| (format!("{a} / {b}"), of(a) / of(b), target);
    let mut targets = Vec::new();
    for suffix in ["", "_cold"] {
        let mut peers = peers::THREAD_SAFE.map(|peer| format!("{peer}{suffix}"));
        peers.sort_by(|a, b| of(a).total_cmp(&of(b)));
        targets.push(ratio(&peers[0], &format!("loop_record{suffix}"), AtLeast(8.0)));
        targets.push(ratio(&format!("loop_lap{suffix}"), &format!("clock{suffix}"), AtMost(1.3)));
    }
    let mut profilers = activities::PEERS;
    profilers.sort_by(|a, b| of(a).total_cmp(&of(b)));
    targets.push(ratio(profilers[0], "activity", AtLeast(15.0)));
    targets.push(ratio("record_two_threads", "record_one_thread", AtMost(1.2)));
    targets.extend(["enter", "leave"].map(|hook| ratio(hook, "prometheus_client", AtMost(2.0))));
    targets
}
