//! `split` against trying every placement.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::collections::{BTreeMap, BTreeSet};

use maplens_reports::Settings;
use maplens_reports::capacity::split::{Split, SplitOptions, split};
use maplens_reports::core::{Query, Reader};
use maplens_summary::{
    BossEvent, Calendar, CatalogEntry, Day, DayRows, MapDay, MapDayKey, MapFacts, MapName, Origin,
    Parts, Quarter, RangeSet, Registration, RunKey, ServerDay, ServerDayKey, Source, SourceError,
    Span, TickTotals, Timestamp, Window,
};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const TARGET: u64 = 700;

#[derive(Debug)]
struct World {
    servers: usize,
    homes: Vec<usize>,
    /// By map and quarter hour, in thousandths of the budget.
    loads: Vec<Vec<u64>>,
    bosses: Vec<bool>,
    /// From, to, how often.
    travel: Vec<(usize, usize, u64)>,
}

struct OneDay {
    rows: DayRows,
    facts: BTreeMap<MapName, MapFacts>,
}

type Result<T> = std::result::Result<T, SourceError>;

impl Source for OneDay {
    fn calendar(&self) -> Calendar {
        Calendar::UTC
    }

    fn stored_days(&mut self) -> Result<Option<Window>> {
        Ok(Some(Window::day(self.rows.day)))
    }

    fn maps(&mut self) -> Result<BTreeMap<MapName, MapFacts>> {
        Ok(self.facts.clone())
    }

    fn registrations(&mut self, _: Window) -> Result<BTreeMap<RunKey, Registration>> {
        Ok(BTreeMap::new())
    }

    fn runs_without_players(&mut self) -> Result<BTreeSet<RunKey>> {
        Ok(BTreeSet::new())
    }

    fn map_process_extent(&mut self) -> Result<Option<Span>> {
        Ok(None)
    }

    fn collected_frames(&mut self) -> Result<BTreeMap<u64, RangeSet<u64>>> {
        Ok(BTreeMap::new())
    }

    fn server_days(&mut self) -> Result<Vec<(ServerDayKey, ServerDay)>> {
        Ok(self.rows.servers.clone())
    }

    fn last_visits(&mut self) -> Result<Vec<(String, Timestamp)>> {
        Ok(Vec::new())
    }

    fn boss_events(&mut self, _: Day) -> Result<Vec<BossEvent>> {
        Ok(Vec::new())
    }

    fn scan(
        &mut self,
        _: Window,
        _: Parts,
        _: Option<&[&str]>,
        on_day: &mut (dyn FnMut(DayRows) -> Result<()> + Send),
    ) -> Result<()> {
        on_day(self.rows.clone())
    }
}

/// Moves, moves of boss maps, journeys between servers, peak load.
type Rank = (usize, usize, u64, u64);

impl World {
    fn random(rng: &mut impl Rng, maps: usize, quarters: usize, heaviest: u64) -> Self {
        let servers = rng.random_range(1..=3.min(maps));
        let home = |map| if map < servers { map } else { rng.random_range(0..2 * servers) };
        let homes = (0..maps).map(home).map(|home| if home < servers { home } else { 0 }).collect();
        let mut load = || if rng.random_bool(0.2) { 0 } else { rng.random_range(1..=heaviest) };
        let mut loads = || (0..quarters).map(|at| load().max(u64::from(at == 0))).collect();
        let loads = (0..maps).map(|_| loads()).collect();
        let bosses = (0..maps).map(|_| rng.random_bool(0.15)).collect();
        let journey = |to| (rng.random_range(0..maps), to, rng.random_range(0..4) * 10);
        Self { servers, homes, loads, bosses, travel: (0..maps).map(journey).collect() }
    }

    fn split(&self, servers: Option<usize>) -> Split {
        let name = |map: usize| MapName::new(&format!("m{map}")).unwrap();
        let day = "2026-01-05".parse().unwrap();
        let span = Calendar::UTC.span_of(day);
        let quarter = |at: usize| Quarter(span.start.quarter().0 + at as i32);
        let ticks = |load: u64| TickTotals { count: 10, total_ns: load * 1_000_000, max_ns: 1 };
        let mut rows = DayRows { day, ..DayRows::default() };
        for server in 0..self.servers {
            let run = RunKey { server: format!("s{server}").into(), origin: Origin::Probe, run: 0 };
            let all_day = || [span].into_iter().collect();
            let row = ServerDay { running: all_day(), observed: all_day(), ..ServerDay::default() };
            rows.servers.push((ServerDayKey { day, run, content_version: "".into() }, row));
        }
        let mut facts = BTreeMap::new();
        for (map, loads) in self.loads.iter().enumerate() {
            let mut row = MapDay::default();
            for (at, load) in loads.iter().enumerate() {
                row.quarters.at(quarter(at)).ticks = ticks(*load);
            }
            let arrivals = self.travel.iter().filter(|journey| journey.1 == map);
            row.transitions =
                arrivals.map(|(from, _, count)| (format!("m{from}"), *count)).collect();
            let server = format!("s{}", self.homes[map]).into();
            let origin = Origin::Probe;
            let key = MapDayKey { day, server, origin, content_version: "".into(), map: name(map) };
            rows.maps.push((key, Box::new(row)));
            // A map whose bosses are not known is spared like a boss map.
            let boss_spawns = Some(self.bosses[map].into());
            let catalog = Some(CatalogEntry { boss_spawns, ..CatalogEntry::default() });
            facts.insert(name(map), MapFacts { catalog, ..MapFacts::default() });
        }
        let settings = Settings::default();
        let mut source = OneDay { rows, facts };
        let mut reader = Reader::new(&mut source, &settings, Query::default(), span.end).unwrap();
        split(&mut reader, &SplitOptions { servers, ..SplitOptions::default() }).unwrap().body
    }

    fn placement(&self, answer: &Split) -> Vec<usize> {
        let mut placement = self.homes.clone();
        for step in &answer.moves {
            let map: usize = step.map[1..].parse().unwrap();
            assert_eq!(step.from, format!("s{}", self.homes[map]));
            placement[map] = answer.servers.iter().position(|at| at.server == step.to).unwrap();
        }
        placement
    }

    fn peak(&self, placement: &[usize], server: usize) -> u64 {
        let own = self.loads.iter().zip(placement).filter(|(_, on)| **on == server);
        let at = |at: usize| own.clone().map(|(loads, _)| loads[at]).sum();
        (0..self.loads[0].len()).map(at).max().unwrap()
    }

    fn rank(&self, placement: &[usize], servers: usize) -> Rank {
        let moved = (0..placement.len()).filter(|map| placement[*map] != self.homes[*map]);
        let crossing = self.travel.iter().filter(|(a, b, _)| placement[*a] != placement[*b]);
        (
            moved.clone().count(),
            moved.filter(|map| self.bosses[*map]).count(),
            crossing.map(|journey| journey.2).sum(),
            (0..servers).map(|server| self.peak(placement, server)).max().unwrap(),
        )
    }

    fn every_rank(&self, servers: usize) -> impl Iterator<Item = Rank> {
        let maps = self.homes.len() as u32;
        (0..servers.pow(maps)).map(move |code| {
            let placement: Vec<_> =
                (0..maps).map(|map| code / servers.pow(map) % servers).collect();
            self.rank(&placement, servers)
        })
    }

    fn best(&self, servers: usize) -> Option<Rank> {
        self.every_rank(servers).filter(|rank| rank.3 <= TARGET).min()
    }

    /// The rank of an answer's moves, once its figures are checked against them.
    fn checked_rank(&self, answer: &Split) -> Rank {
        let placement = self.placement(answer);
        for (index, server) in answer.servers.iter().enumerate() {
            let expected =
                [&self.homes, &placement].map(|at| Some(self.peak(at, index) as f64 / 1e3));
            assert_eq!([server.peak_load_before, server.peak_load_after], expected, "{self:?}");
        }
        self.rank(&placement, answer.servers.len())
    }
}

#[test]
fn a_small_plan_is_the_best_of_all_placements_on_the_fewest_servers() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut planned = 0;
    for case in 0..150 {
        let world = World::random(&mut rng, 3 + case % 4, 1 + case % 5, 450);
        let best = (world.servers..).find_map(|servers| Some((servers, world.best(servers)?)));
        let answer = world.split(None);
        assert_eq!(Some((answer.servers.len(), world.checked_rank(&answer))), best, "{world:?}");
        assert!(answer.is_optimal && answer.reaches_target);
        assert_eq!(answer.needed, !answer.moves.is_empty());
        planned += usize::from(answer.moves.len() > 1);
    }
    assert!(planned > 30, "only {planned} cases took several moves");
}

#[test]
fn on_a_given_number_of_servers_it_is_the_best_that_fits_or_else_has_the_lowest_peak() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let mut outcomes = [0, 0];
    for case in 0..100 {
        let world = World::random(&mut rng, 5 + case % 3, 1 + case % 4, 500);
        let servers = world.servers.max(2 + case % 2);
        let answer = world.split(Some(servers));
        let rank = world.checked_rank(&answer);
        let best = world.best(servers);
        let lowest = || world.every_rank(servers).min_by_key(|rank| (rank.3, *rank)).unwrap();
        if answer.needed || servers == world.servers {
            assert_eq!(rank, best.unwrap_or_else(lowest), "{world:?}");
        } else {
            // Servers that are asked for and not needed can only be meant to lower the peak.
            assert_eq!(rank.3, lowest().3, "{world:?}");
        }
        assert_eq!(answer.reaches_target, best.is_some());
        outcomes[usize::from(best.is_some())] += 1;
    }
    assert!(outcomes.iter().all(|count| *count > 20), "{outcomes:?}");
}

#[test]
fn a_large_plan_has_no_needless_server_or_move() {
    let world = World::random(&mut ChaCha8Rng::seed_from_u64(3), 200, 24, 24);
    let answer = world.split(None);
    assert!(world.checked_rank(&answer).3 <= TARGET);
    let total = world.peak(&[0; 200], 0);
    assert_eq!(answer.servers.len() as u64, total.div_ceil(TARGET));
    let placement = world.placement(&answer);
    for map in (0..200).filter(|map| placement[*map] != world.homes[*map]) {
        let mut undone = placement.clone();
        undone[map] = world.homes[map];
        assert!(world.peak(&undone, undone[map]) > TARGET, "m{map} could have stayed");
    }
}

#[test]
fn a_tight_fit_is_found_among_many_maps_whose_peaks_differ() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    let mut world = World::random(&mut rng, 250, 16, 5);
    world.servers = 1;
    world.homes = vec![0; 250];
    // Twelve castles share a crowd that shifts from one quarter hour to the next.
    for at in 0..16 {
        let shares: Vec<u64> = (0..12).map(|_| rng.random_range(1..10_u64).pow(2)).collect();
        for (castle, share) in shares.iter().enumerate() {
            world.loads[castle][at] = 650 * share / shares.iter().sum::<u64>();
        }
    }
    let answer = world.split(None);
    assert!(world.checked_rank(&answer).3 <= TARGET);
    assert_eq!(answer.servers.len(), 2);
}
