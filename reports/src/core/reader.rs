//! Reads stored days for questions, once for as many as ask ahead.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::SendError;

use chrono::Days;
use maplens_pipeline::{Feed, Items, pipeline};
use maplens_summary::{Day, DayRows, MapFacts, MapName, Parts, Source, Timestamp, Window};

use super::coverage::{Hindsight, UnmatchedRuns};
use super::history::HistoryBuilder;
use super::reading::ReadingBuilder;
use super::{
    Globs, History, Names, Needs, Notice, Query, QuestionError, Reading, Result, Scope, Selection,
    Settings, View, did_you_mean,
};

/// Past a month, only the latest two weeks set the price of a map's ticks. They say more of
/// today's content than old days do, and quarter hours take most of the time to read.
const MOST_DAYS_ALL_PRICED: i64 = 31;
const LATEST_DAYS_PRICED: u64 = 14;

/// The server of the demo and of the sample files.
pub const SIMULATED_SERVER: &str = "simulated";

/// A source, with the settings and the query that questions are asked under.
pub struct Reader<'a> {
    pub settings: &'a Settings,
    pub notices: Vec<Notice>,
    pub(crate) source: &'a mut dyn Source,
    pub(crate) query: Query,
    pub(crate) window: Window,
    pub(crate) now: Timestamp,
    stored: Option<Window>,
    read_ahead: Vec<Arc<Reading>>,
}

impl<'a> Reader<'a> {
    pub fn new(
        source: &'a mut dyn Source,
        settings: &'a Settings,
        query: Query,
        now: Timestamp,
    ) -> Result<Self> {
        query.check()?;
        if let Some(wanted) = &query.server {
            let days = source.server_days()?;
            let servers: BTreeSet<&str> = days.iter().map(|(key, _)| &*key.run.server).collect();
            if !servers.contains(wanted.as_str()) {
                let hint = did_you_mean(wanted, servers);
                return Err(QuestionError::Missing(format!(
                    "no server {wanted:?} has reported (`maplens status` lists them){hint}"
                )));
            }
        }
        let stored = source.stored_days()?;
        let today = source.calendar().day_of(now);
        let (window, notice) = query.window(stored_through(today, stored, source)?, today);
        // Nothing is meant to keep the demo or the samples up to date.
        let is_sample = matches!(notice, Some(Notice::Stale { .. }))
            && source.server_days()?.iter().all(|(key, _)| &*key.run.server == SIMULATED_SERVER);
        let mut notices = Vec::from_iter(notice.filter(|_| !is_sample));
        // Tomorrow may be there because the times of a file were taken in the wrong zone.
        let tomorrow = today + Days::new(1);
        let future = stored.filter(|stored| stored.to > tomorrow);
        notices.extend(future.map(|stored| Notice::FutureDays { tomorrow, last: stored.to }));
        Ok(Self { settings, notices, source, query, window, now, stored, read_ahead: Vec::new() })
    }

    /// Reads for several questions in one pass, and keeps the result for when they ask.
    /// `others` are about other windows or versions, which end no later than the query's window.
    pub fn read_ahead(&mut self, ours: &[Needs], others: &[(Selection, Needs)]) -> Result<()> {
        let ours = ours.iter().map(|needs| (self.selection(needs.view), *needs));
        let mut wanted = Vec::<(Selection, Needs)>::new();
        for (selection, needs) in ours.chain(others.iter().cloned()) {
            match wanted.iter_mut().find(|(held, _)| *held == selection) {
                Some((_, held)) => *held = held.and(needs),
                None => wanted.push((selection, needs)),
            }
        }
        self.read_ahead = self.read_all(wanted)?;
        Ok(())
    }

    pub fn read(&mut self, needs: Needs) -> Result<Arc<Reading>> {
        self.read_selection(self.selection(needs.view), needs)
    }

    /// For a question that narrows the query further.
    pub(crate) fn read_selection(&mut self, of: Selection, needs: Needs) -> Result<Arc<Reading>> {
        let mut ready = self.read_ahead.iter();
        match ready.find(|it| it.scope.selection == of && it.needs.covers(needs)) {
            Some(reading) => Ok(reading.clone()),
            None => Ok(self.read_all(vec![(of, needs)])?.remove(0)),
        }
    }

    /// The history of a few maps, read without the others' rows.
    pub(crate) fn read_only(&mut self, scope: &Scope, parts: Parts) -> Result<History> {
        let window = scope.selection.window;
        let keys: Vec<&str> = scope.stored().map(|(name, _)| name.key()).collect();
        self.stream(&[(window, parts)], Some(&keys), |days| {
            let mut builder = HistoryBuilder::new(scope, window);
            days.for_each(|day| builder.add(&day));
            builder.finish()
        })
    }

    pub(crate) fn selection(&self, view: View) -> Selection {
        let is_as_stored = view == View::AsStored;
        Selection {
            window: self.window,
            server: self.query.server.clone().filter(|_| !is_as_stored),
            content_version: None,
            maps: self.chosen_maps(view).filter(|_| view == View::Chosen),
            roll_up: self.query.roll_up,
            uses_aliases: view.uses_aliases() && !self.settings.aliases.is_empty(),
        }
    }

    fn chosen_maps(&self, view: View) -> Option<Globs> {
        let patterns = self.query.maps.iter().map(|pattern| {
            let name = MapName::new(pattern).ok().filter(|_| view.uses_aliases());
            let target = name.and_then(|name| self.settings.aliases.target_of(&name));
            target.map_or(pattern.as_str(), MapName::spelling)
        });
        (!self.query.maps.is_empty()).then(|| Globs::new(patterns))
    }

    /// Says which maps the query chose, of an answer that was worked out from all of them.
    pub(crate) fn map_filter(
        &self,
        history: &History,
        view: View,
    ) -> Result<impl Fn(&str) -> bool + use<>> {
        let chosen = self.chosen_maps(view);
        let names = history.maps.iter().map(|map| &map.name);
        if let Some(globs) = chosen.as_ref().filter(|it| !names.clone().any(|map| it.matches(map)))
        {
            return Err(no_map_matches(globs, names));
        }
        Ok(move |name: &str| {
            chosen.as_ref().is_none_or(|it| MapName::new(name).is_ok_and(|map| it.matches(&map)))
        })
    }

    pub(crate) fn scope(&mut self, selection: Selection) -> Result<Scope> {
        Ok(self.scopes(vec![selection])?.remove(0))
    }

    /// In a large world, reading its maps takes as long as reading its days, so it is done once.
    fn scopes(&mut self, selections: Vec<Selection>) -> Result<Vec<Scope>> {
        let maps = self.source.maps()?;
        let mut scopes = self.scopes_of(&maps, selections)?;
        for scopes in scopes.chunk_by_mut(|a, b| a.selection.window == b.selection.window) {
            let runs = self.source.registrations(scopes[0].selection.window)?;
            let unmatched = UnmatchedRuns::among(&runs, &maps, &self.settings.aliases);
            scopes.iter_mut().for_each(|scope| scope.add_runs(&runs, &unmatched));
            self.notice(unmatched.notice);
        }
        Ok(scopes)
    }

    /// These tell only under which names the maps are shown.
    pub(crate) fn scopes_without_runs(&mut self, selections: Vec<Selection>) -> Result<Vec<Scope>> {
        let maps = self.source.maps()?;
        self.scopes_of(&maps, selections)
    }

    fn notice(&mut self, notice: Option<Notice>) {
        self.notices.extend(notice.filter(|notice| !self.notices.contains(notice)));
    }

    fn scopes_of(
        &mut self,
        maps: &BTreeMap<MapName, MapFacts>,
        selections: Vec<Selection>,
    ) -> Result<Vec<Scope>> {
        let unused =
            Names::of(self.settings.aliases.unused(maps.keys())).map(Notice::UnusedAliases);
        self.notice(unused);
        let scopes = selections.into_iter().map(|selection| {
            let scope = Scope::new(self.source.calendar(), maps, self.settings, selection);
            match scope.selection.maps.as_ref().filter(|_| scope.shown.is_empty()) {
                Some(globs) => Err(no_map_matches(globs, maps.keys())),
                None => Ok(scope),
            }
        });
        scopes.collect()
    }

    /// The days of a window that the store holds. If it holds none, the window's last.
    pub(crate) fn stored_within(&self, window: Window) -> Window {
        let overlap =
            |all: Window| Window { from: window.from.max(all.from), to: window.to.min(all.to) };
        self.stored.map(overlap).filter(|it| it.from <= it.to).unwrap_or(Window::day(window.to))
    }

    /// The first selection's window sets the prices. The others may begin earlier, but end no later.
    fn read_all(&mut self, wanted: Vec<(Selection, Needs)>) -> Result<Vec<Arc<Reading>>> {
        let stored = self.stored_within(wanted.first().map_or(self.window, |it| it.0.window));
        let all = wanted.iter().fold(Needs::TOTALS, |all, (_, needs)| all.and(*needs));
        let mut priced = stored;
        let mut stretches = Vec::new();
        let earliest = wanted.iter().map(|(of, _)| self.stored_within(of.window).from).min();
        if let Some(from) = earliest.filter(|from| *from < stored.from) {
            stretches.push((Window { from, to: stored.from - Days::new(1) }, all.parts_of(false)));
        }
        if (stored.to - stored.from).num_days() >= MOST_DAYS_ALL_PRICED {
            priced.from = stored.to - Days::new(LATEST_DAYS_PRICED - 1);
            stretches
                .push((Window { to: priced.from - Days::new(1), ..stored }, all.parts_of(false)));
        }
        stretches.push((priced, all.parts_of(true)));

        let (selections, needs): (_, Vec<Needs>) = wanted.into_iter().unzip();
        let scopes = self.scopes(selections)?;
        let settings = self.settings;
        let finished = self.stream(&stretches, None, |days| {
            let mut builders = Vec::from_iter(scopes.iter().zip(&needs).map(|(scope, needs)| {
                ReadingBuilder::new(*needs, scope, settings, [stored, priced])
            }));
            days.for_each(|day| builders.iter_mut().for_each(|builder| builder.add(&day)));
            Vec::from_iter(builders.into_iter().map(ReadingBuilder::finish))
        })?;
        Ok(finished.into_iter().zip(scopes).map(|(with, scope)| with(scope).into()).collect())
    }

    /// Gives `consume` the days as they are fetched. The two take about as long, so each gets a
    /// thread.
    pub(crate) fn stream<T: Send>(
        &mut self,
        stretches: &[(Window, Parts)],
        keys: Option<&[&str]>,
        consume: impl FnOnce(Items<DayRows>) -> T + Send,
    ) -> Result<T> {
        let mut hindsight = Hindsight::of(self.source)?;
        let mut player_keys = BTreeSet::<u64>::new();
        let scan = |feed: &Feed<DayRows>| {
            stretches.iter().try_for_each(|(window, parts)| {
                self.source.scan(*window, *parts, keys, &mut |mut day| {
                    hindsight.amend(&mut day);
                    let counting_players = day.servers.iter().filter(|_| parts.sketches);
                    player_keys
                        .extend(counting_players.flat_map(|(_, server)| &server.player_keys));
                    Ok(feed.send(day)?)
                })
            })
        };
        let outcomes = pipeline(2, scan, consume);
        self.notice((player_keys.len() > 1).then_some(Notice::SeveralPlayerKeys));
        match outcomes {
            // The consumer may have all that it wants before the days end.
            (Err(error), _) if !error.is::<SendError<DayRows>>() => Err(error.into()),
            (_, consumed) => Ok(consumed),
        }
    }
}

/// The stored days that are not in the future.
fn stored_through(
    today: Day,
    stored: Option<Window>,
    source: &mut dyn Source,
) -> Result<Option<Window>> {
    let Some(all) = stored.filter(|all| all.to > today) else { return Ok(stored) };
    let days = source.server_days()?.into_iter().map(|(key, _)| key.day);
    Ok(days.filter(|day| *day <= today).max().map(|to| Window { to, ..all }))
}

fn no_map_matches<'a>(globs: &Globs, known: impl Iterator<Item = &'a MapName>) -> QuestionError {
    let pattern = globs.texts().next().unwrap_or_default();
    let hint = did_you_mean(pattern, known.map(MapName::spelling));
    QuestionError::Missing(format!("no map matches {pattern:?}{hint}"))
}
