//! Which source could have shown players on which map, and when. Every question reads it here, and
//! the store's view `observed_days` says the same in SQL.
//!
//! | source | observes | but not |
//! |---|---|---|
//! | a probe, a log | the maps that its run names | before the server added a map; before the run in which it first reported a player |
//! | stays, polls, counts | those, and the catalog's | the catalog's, if their names do not match; nosave maps, if polls give saved places; a map whose count is unknown |
//! | a process for each map | all maps, for the whole of each day on which any ran | a day on which one of the map's own lost time |
//!
//! Cost is covered wherever a run that names the map was running. No time is counted twice: the
//! aggregator stores each import without what a better source saw.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use foldhash::HashSet;
use maplens_summary::{
    Calendar, DayRows, Drops, Intervals, MapFacts, MapName, Merge, Origin, RangeSet, Registration,
    RunKey, ServerDay, Source, Span, Timestamp, Window,
};

use super::{Aliases, Names, Notice, Result};

const NO_TIME: Span = Span { start: Timestamp(0), end: Timestamp(0) };
/// Two lists name maps alike if they share one in this many of the shorter's.
const MAPS_FOR_EACH_SHARED: usize = 3;

/// What is known of runs only from all their days, and so is not stored with each.
pub(super) struct Hindsight {
    without_players: BTreeSet<RunKey>,
    collected: BTreeMap<u64, RangeSet<u64>>,
    map_process_extent: Intervals,
    calendar: Calendar,
}

impl Hindsight {
    pub(super) fn of(source: &mut dyn Source) -> Result<Self> {
        Ok(Self {
            without_players: source.runs_without_players()?,
            collected: source.collected_frames()?,
            map_process_extent: source.map_process_extent()?.into_iter().collect(),
            calendar: source.calendar(),
        })
    }

    pub(super) fn amend(&mut self, day: &mut DayRows) {
        for (key, server) in &mut day.servers {
            if server.process_per_map && !server.observed.is_empty() {
                let whole_day = self.calendar.span_of(day.day);
                server.process_time = self.map_process_extent.within(whole_day).collect();
            }
            if self.without_players.contains(&key.run) {
                server.without_players = take(&mut server.observed);
                server.has_moves = Intervals::default();
            }
            for lost in take(&mut server.lost_frames) {
                // Two passes over a damaged file may both have noted a loss.
                let settled = self.collected.entry(key.run.run.cast_unsigned()).or_default();
                let numbers =
                    RangeSet::from_iter([Span::new(lost.first_sequence, lost.end_sequence)]);
                let missing = numbers.difference(settled);
                settled.merge(&numbers);
                let frames = missing.spans().iter().map(|span| span.end - span.start).sum();
                if frames > 0 {
                    let drops = Drops { frames, ..Drops::default() };
                    server.drops.merge(&drops);
                    server.quarters.at(lost.at.quarter()).drops.merge(&drops);
                }
            }
        }
    }
}

/// The maps that a run could have shown.
#[derive(Clone, Debug, Default)]
pub(super) struct Reach {
    /// Those that it names, rising, by their place among a history's maps.
    pub(super) named: Vec<usize>,
    /// Those of them that its server added while running, and when.
    pub(super) added_at: BTreeMap<usize, Timestamp>,
    /// Those of them that it names under several aliases, and how many.
    aliased: BTreeMap<usize, usize>,
    /// It would have listed anyone on the catalog's other maps.
    pub(super) sees_catalog: bool,
}

impl Reach {
    /// `place_of` gives `None` for a map that is left out.
    pub(super) fn of(
        named: &Registration,
        sees_catalog: bool,
        place_of: impl Fn(&MapName) -> Option<usize>,
    ) -> Self {
        let named =
            named.iter().filter_map(|(map, naming)| Some((place_of(map)?, naming.added_at)));
        let mut named = Vec::from_iter(named);
        // Of several that are shown as one, the earliest counts.
        named.sort_unstable();
        let aliases =
            named.chunk_by(|left, right| left.0 == right.0).filter(|names| names.len() > 1);
        let aliased = aliases.map(|names| (names[0].0, names.len())).collect();
        named.dedup_by_key(|(place, _)| *place);
        Self {
            aliased,
            added_at: named.iter().filter_map(|(place, added)| Some((*place, (*added)?))).collect(),
            named: named.into_iter().map(|(place, _)| place).collect(),
            sees_catalog,
        }
    }

    /// The same among some of the maps only, whose places are rising.
    pub(super) fn narrowed(&self, places: &[usize]) -> Self {
        let kept = (0..).zip(places).filter(|(_, place)| self.names(**place));
        Self {
            named: kept.clone().map(|(new, _)| new).collect(),
            aliased: kept
                .clone()
                .filter_map(|(new, old)| Some((new, *self.aliased.get(old)?)))
                .collect(),
            added_at: kept.filter_map(|(new, old)| Some((new, *self.added_at.get(old)?))).collect(),
            sees_catalog: self.sees_catalog,
        }
    }

    pub(super) fn names(&self, place: usize) -> bool {
        self.named.binary_search(&place).is_ok()
    }

    /// When it could count a map under none of its names, by the map's place.
    pub(super) fn gaps(
        &self,
        run: &RunDays,
        place_of: impl Fn(&str) -> Option<usize>,
    ) -> BTreeMap<usize, Intervals> {
        let mut by_place = BTreeMap::<usize, Vec<&Intervals>>::new();
        for (map, gaps) in &run.summary.uncounted {
            if let Some(place) = place_of(map) {
                by_place.entry(place).or_default().push(gaps);
            }
        }
        by_place
            .retain(|place, names| names.len() >= self.aliased.get(place).copied().unwrap_or(1));
        let of_all = |names: Vec<&Intervals>| {
            names[1..].iter().fold(names[0].clone(), |shared, gaps| shared.intersection(gaps))
        };
        by_place.into_iter().map(|(place, names)| (place, of_all(names))).collect()
    }

    /// The time for which it has had a map that it names.
    pub(super) fn bounds_of(&self, place: usize) -> Span {
        self.added_at
            .get(&place)
            .map_or(Span::ALL_TIME, |added| Span::new(*added, Span::ALL_TIME.end))
    }
}

/// The runs that list everyone, but under other names than the catalog's: ids for names, say.
/// That they list nobody on the catalog's maps says nothing.
#[derive(Debug, Default)]
pub(super) struct UnmatchedRuns {
    runs: BTreeSet<RunKey>,
    pub(super) notice: Option<Notice>,
}

impl UnmatchedRuns {
    pub(super) fn among(
        runs: &BTreeMap<RunKey, Registration>,
        maps: &BTreeMap<MapName, MapFacts>,
        aliases: &Aliases,
    ) -> Self {
        let mut unmatched = Self::default();
        let mut listing = runs.iter().filter(|(run, _)| run.origin.lists_everyone()).peekable();
        if listing.peek().is_none() {
            return unmatched;
        }
        let catalog = maps.iter().filter(|(_, facts)| facts.catalog.is_some()).map(|(map, _)| map);
        let listed =
            HashSet::from_iter(catalog.clone().map(|map| aliases.target_of(map).unwrap_or(map)));
        let catalog_size = catalog.clone().count();
        for (run, named) in listing {
            let unknown =
                named.keys().filter(|map| !listed.contains(aliases.target_of(map).unwrap_or(map)));
            let shared = named.len() - unknown.clone().count();
            if shared * MAPS_FOR_EACH_SHARED < named.len().min(catalog_size) {
                unmatched.runs.insert(run.clone());
                let names = Names::of(unknown).zip(Names::of(catalog.clone()));
                unmatched.notice =
                    names.map(|(imported, listed)| Notice::UnmatchedCatalog { imported, listed });
            }
        }
        unmatched
    }

    pub(super) fn sees_catalog(&self, run: &RunKey) -> bool {
        run.origin.lists_everyone() && !self.runs.contains(run)
    }
}

/// Says so if the newest day's polls or stays name maps otherwise than the catalog does.
pub fn unmatched_catalog(source: &mut dyn Source, aliases: &Aliases) -> Result<Option<Notice>> {
    let maps = source.maps()?;
    let has_catalog = maps.values().any(|facts| facts.catalog.is_some());
    let Some(stored) = source.stored_days()?.filter(|_| has_catalog) else { return Ok(None) };
    let runs = source.registrations(Window::day(stored.to))?;
    Ok(UnmatchedRuns::among(&runs, &maps, aliases).notice)
}

/// A run's days in a window.
#[derive(Debug, Default)]
pub(super) struct RunDays {
    pub(super) summary: ServerDay,
    /// When its polls gave the places where players were last saved.
    polled_saved_maps: Intervals,
    /// The days on which it was a map's own process and lost time, so that silence shows nothing.
    broken_days: Intervals,
}

impl RunDays {
    pub(super) fn add(&mut self, day: &ServerDay) {
        self.summary.merge(day);
        if !day.is_unbroken() {
            self.broken_days.merge(&day.process_time);
        }
        if day.polls_saved_maps {
            self.polled_saved_maps.merge(&day.observed);
        }
    }
}

/// All that a map's coverage depends on. Most maps of a world have the same.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct MapReach {
    /// The runs that name it, rising, each with the time for which it has had it.
    named_by: Vec<(usize, Span)>,
    /// When each of those could not count it, for the few that have such times.
    gaps: BTreeMap<usize, Intervals>,
    /// When the catalog listed it.
    listed: Span,
    is_nosave: bool,
}

/// When a map was covered.
#[derive(Debug, Default)]
pub(super) struct MapCoverage {
    /// When it was known who was on it.
    pub(super) observed: Intervals,
    /// Next to all of that is from sources that know times exactly.
    pub(super) is_exact: bool,
    /// When each run that covers it was running, by its place among the runs.
    pub(super) running: Vec<(usize, Intervals)>,
}

impl MapReach {
    pub(super) fn new(
        named_by: Vec<(usize, Span)>,
        gaps: BTreeMap<usize, Intervals>,
        facts: &MapFacts,
        calendar: Calendar,
    ) -> Self {
        let midnight = |day| calendar.span_of(day).start;
        let listed = facts.catalog.map_or(NO_TIME, |_| {
            let start = facts.added_on.map_or(Span::ALL_TIME.start, midnight);
            Span::new(start, facts.retired_on.map_or(Span::ALL_TIME.end, midnight))
        });
        let is_nosave = facts.catalog.is_some_and(|entry| entry.nosave == Some(true));
        Self { named_by, gaps, listed, is_nosave }
    }

    /// Each run comes with its origin, and whether it sees the catalog.
    pub(super) fn coverage<'a>(
        &self,
        runs: impl Iterator<Item = (&'a RunDays, Origin, bool)>,
    ) -> MapCoverage {
        let mut coverage = MapCoverage::default();
        let mut exact = Intervals::default();
        let mut process_time = Intervals::default();
        let mut broken_days = Intervals::default();
        for (place, (run, origin, sees_catalog)) in runs.enumerate() {
            process_time.merge(&run.summary.process_time);
            let bounds = match self.named_by.binary_search_by_key(&place, |(run, _)| *run) {
                Ok(found) => self.named_by[found].1,
                Err(_) if sees_catalog && run.summary.observed.ms_within(self.listed) > 0 => {
                    self.listed
                }
                Err(_) => continue,
            };
            broken_days.merge(&run.broken_days);
            let mut observed: Intervals = run.summary.observed.within(bounds).collect();
            if self.is_nosave {
                observed = observed.difference(&run.polled_saved_maps);
            }
            if let Some(gaps) = self.gaps.get(&place) {
                observed = observed.difference(gaps);
            }
            if !origin.is_polled() {
                exact.merge(&observed);
            }
            coverage.observed.merge(&observed);
            coverage.running.push((place, run.summary.running.within(bounds).collect()));
        }
        let existed = if self.listed == NO_TIME { Span::ALL_TIME } else { self.listed };
        let without_process =
            Intervals::from_iter(process_time.difference(&broken_days).within(existed));
        exact.merge(&without_process);
        coverage.observed.merge(&without_process);
        // Polls beside a probe still fill its restarts, which is no reason to trust the map less.
        coverage.is_exact =
            !exact.is_empty() && exact.total_ms() * 10 >= coverage.observed.total_ms() * 9;
        coverage
    }
}
