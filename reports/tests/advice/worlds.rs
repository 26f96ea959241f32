//! Small histories. Times are minutes from the start of Monday 1 June 2026.

use std::sync::Arc;
use std::time::Duration;

use chrono::Days;
use maplens_reports::advice::{
    self, Backtest, Goal, MapAdvice, PolicyFile, RecommendOptions, Recommendation, Tested,
};
use maplens_reports::core::{
    ByPattern, History, Hosting, MapHistory, Pin, Present, ServerHistory, Style,
};
use maplens_reports::{Globs, Policy, Settings};
use maplens_summary::{
    Calendar, Change, Day, Intervals, LifecycleEvent, MINUTE_MS, MapName, Span, Timestamp, Window,
};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const DAY: i64 = 1440;
const START: Timestamp = Timestamp(1_780_272_000_000);

pub fn spans(minutes: impl IntoIterator<Item = (i64, i64)>) -> Intervals {
    let at = |minute| START + minute * MINUTE_MS;
    minutes.into_iter().map(|(start, end)| Span::new(at(start), at(end))).collect()
}

/// Stays of one length with gaps of one length between them, for a month.
pub fn rhythm(stay: i64, gap: i64) -> Intervals {
    spans((0..30 * DAY).step_by((stay + gap) as usize).map(|start| (start, start + stay)))
}

/// Two-minute stays with exponential gaps, for a month.
pub fn random_stays(mean_gap: f64, seed: u64) -> Intervals {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut gap = move || (-mean_gap * (1.0 - rng.random::<f64>()).ln()).ceil() as i64;
    let starts = std::iter::successors(Some(gap()), |start| Some(start + 2 + gap()));
    spans(starts.take_while(|start| *start < 30 * DAY).map(|start| (start, start + 2)))
}

/// Forty maps, from one that is entered every few minutes to one entered every other day.
pub fn varied_world(days: i64, seed: u64) -> History {
    let names: Vec<String> = (0..40).map(|map| format!("m{map:02}")).collect();
    let maps = names.iter().zip(0..).map(|(name, map)| {
        (name.as_str(), random_stays(8.0 * 1.16_f64.powi(map), seed * 100 + map as u64))
    });
    world(days, maps)
}

/// Maps that one server observes all the time.
pub fn world<'a>(days: i64, maps: impl IntoIterator<Item = (&'a str, Intervals)>) -> History {
    observed_world(days, spans([(0, days * DAY)]), maps)
}

pub fn observed_world<'a>(
    days: i64,
    observed: Intervals,
    maps: impl IntoIterator<Item = (&'a str, Intervals)>,
) -> History {
    let maps = maps.into_iter().map(|(name, occupied)| MapHistory {
        observed: Arc::new(observed.clone()),
        occupied: occupied.intersection(&observed),
        hosts: vec![Hosting::default()],
        ..MapHistory::new(MapName::new(name).unwrap())
    });
    let mut maps: Vec<MapHistory> = maps.collect();
    maps.sort_by(|a, b| a.name.cmp(&b.name));
    let from: Day = "2026-06-01".parse().unwrap();
    let window = Window { from, to: from + Days::new(days as u64 - 1) };
    let servers = vec![ServerHistory::default()];
    History {
        calendar: Calendar(chrono_tz::UTC),
        window,
        observed,
        servers,
        maps,
        moves: Default::default(),
    }
}

pub fn edit<'a>(history: &'a mut History, name: &str) -> &'a mut MapHistory {
    let index = history.index_of(name).unwrap();
    &mut history.maps[index]
}

pub fn report(map: &mut MapHistory, change: Change) {
    let event = LifecycleEvent {
        at: START,
        order: 0,
        change,
        on_instance: false,
        before: None,
        players: 0,
    };
    map.hosts[0].lifecycle.events.push(event);
}

/// It is known that no map has a boss but those that are marked.
pub fn settings() -> Settings {
    Settings { boss_maps: Some(Globs::default()), ..Settings::default() }
}

pub fn pinning<'a>(pins: impl IntoIterator<Item = (&'a str, Policy)>) -> Settings {
    let pins = pins.into_iter().map(|(name, kind)| (name.to_owned(), Pin::Kind(kind)));
    Settings { pins: ByPattern::new(pins), ..settings() }
}

/// All that `--explain` prints.
pub fn explained(advice: &Recommendation) -> String {
    format!("{:?}", advice.blocks(Style { calendar: Calendar::UTC, top: 100, explain: true }))
}

pub fn advise(history: &History) -> Recommendation {
    advise_under(history, &settings())
}

pub fn advise_under(history: &History, settings: &Settings) -> Recommendation {
    advice::recommend_for(history, settings, &RecommendOptions::default()).unwrap()
}

pub fn verdict(advice: &Recommendation) -> String {
    advice.verdict(Calendar::UTC).unwrap()
}

pub fn warnings(answer: &impl Present) -> Vec<String> {
    answer.warnings(Calendar::UTC)
}

pub fn advise_for(history: &History, goal: Goal) -> Recommendation {
    advise_with(history, &settings(), goal)
}

pub fn advise_with(history: &History, settings: &Settings, goal: Goal) -> Recommendation {
    let options = RecommendOptions { goal, ..RecommendOptions::default() };
    advice::recommend_for(history, settings, &options).unwrap()
}

#[track_caller]
pub fn of<'a>(advice: &'a Recommendation, name: &str) -> &'a MapAdvice {
    advice.maps.iter().find(|map| map.map == name).unwrap()
}

pub fn exported(advice: &Recommendation) -> PolicyFile {
    let file = PolicyFile::parse(&serde_json::to_vec(advice).unwrap()).unwrap();
    assert_eq!(file.version().to_string(), advice.version);
    file
}

pub fn replay(history: &History, policy: &PolicyFile) -> Backtest {
    advice::backtest_for(history, &settings(), Tested::File(policy), |_| true, false)
}

pub fn replay_fixed(history: &History, evict: u64, unload: u64) -> Backtest {
    let evict_mobs_after = Duration::from_mins(evict);
    let unload_after = Duration::from_mins(unload);
    let rule = Tested::Fixed { evict_mobs_after: Some(evict_mobs_after), unload_after };
    advice::backtest_for(history, &settings(), rule, |_| true, false)
}

pub fn warns(advice: &Recommendation, text: &str) -> bool {
    warnings(advice).iter().any(|warning| warning.contains(text))
}
