//! Decides which stored rows belong to an answer, and under which name.

use std::collections::BTreeMap;

use foldhash::HashMap;
use maplens_summary::{Calendar, MapFacts, MapName, Merge, Registration, RunKey, Window};

use super::coverage::{Reach, UnmatchedRuns};
use super::{Globs, Rare, Settings};

/// The part of a world that is read.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub window: Window,
    pub server: Option<String>,
    pub content_version: Option<String>,
    /// Only the maps that are shown under a matching name.
    pub maps: Option<Globs>,
    pub roll_up: Option<usize>,
    pub uses_aliases: bool,
}

/// A map as answers show it: itself, its aliases, and all that is rolled up into it.
#[derive(Clone, Debug)]
pub(super) struct ShownMap {
    pub(super) name: MapName,
    pub(super) facts: Rare<MapFacts>,
    pub(super) has_boss: bool,
}

/// A map as it is stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct StoredMap {
    /// Its place in `shown`, and so among a history's maps.
    pub(super) index: usize,
    pub(super) is_template: bool,
}

/// What is known before the days are read.
#[derive(Debug)]
pub struct Scope {
    pub(crate) calendar: Calendar,
    pub(crate) selection: Selection,
    /// By name.
    pub(super) shown: Vec<ShownMap>,
    pub(super) stored: HashMap<MapName, StoredMap>,
    /// Which of `shown` each run could have shown.
    pub(super) reach: BTreeMap<RunKey, Reach>,
}

impl Scope {
    pub(super) fn new(
        calendar: Calendar,
        maps: &BTreeMap<MapName, MapFacts>,
        settings: &Settings,
        selection: Selection,
    ) -> Self {
        let members = maps.iter().filter_map(|(name, facts)| {
            let target = settings.aliases.target_of(name).filter(|_| selection.uses_aliases);
            let target = target
                .map_or(name, |target| maps.get_key_value(target).map_or(target, |kept| kept.0));
            let shown = selection.roll_up.and_then(|depth| prefix(target, depth));
            let shown = shown.unwrap_or_else(|| target.clone());
            let is_chosen = selection.maps.as_ref().is_none_or(|globs| globs.matches(&shown));
            is_chosen.then_some((shown, name, facts))
        });
        let mut members: Vec<_> = members.collect();
        members.sort_by(|a, b| a.0.cmp(&b.0));
        let mut shown = Vec::with_capacity(members.len());
        let mut stored = HashMap::default();
        stored.reserve(members.len());
        let no_facts = Rare::<MapFacts>::default();
        for members in members.chunk_by(|a, b| a.0 == b.0) {
            let name = members[0].0.clone();
            let mut facts = MapFacts::default();
            for (_, member, own) in members {
                facts.merge(own);
                let place = StoredMap { index: shown.len(), is_template: own.is_template };
                stored.insert((*member).clone(), place);
            }
            let has_boss = facts.has_boss()
                || settings.lists_as_boss_map(&name)
                || members.iter().any(|(_, member, _)| settings.lists_as_boss_map(member));
            let facts = if facts == *no_facts { no_facts.clone() } else { facts.into() };
            shown.push(ShownMap { name, facts, has_boss });
        }
        Self { calendar, selection, shown, reach: BTreeMap::new(), stored }
    }

    pub(super) fn add_runs(
        &mut self,
        runs: &BTreeMap<RunKey, Registration>,
        unmatched: &UnmatchedRuns,
    ) {
        let place_of = |map: &MapName| Some(self.stored.get(map)?.index);
        let reach = runs.iter().map(|(run, named)| {
            (run.clone(), Reach::of(named, unmatched.sees_catalog(run), place_of))
        });
        self.reach = reach.collect();
    }

    /// The same for some of its stored maps only. Its cost follows their number.
    pub(crate) fn narrowed<'a>(&self, maps: impl IntoIterator<Item = &'a MapName>) -> Self {
        let kept =
            Vec::from_iter(maps.into_iter().filter_map(|map| self.stored.get_key_value(map)));
        let mut indexes = Vec::from_iter(kept.iter().map(|(_, map)| map.index));
        indexes.sort_unstable();
        indexes.dedup();
        let stored = kept.into_iter().map(|(name, map)| {
            (
                name.clone(),
                StoredMap { index: indexes.partition_point(|at| *at < map.index), ..*map },
            )
        });
        let reach = self.reach.iter().map(|(run, reach)| (run.clone(), reach.narrowed(&indexes)));
        Self {
            calendar: self.calendar,
            selection: self.selection.clone(),
            shown: indexes.iter().map(|at| self.shown[*at].clone()).collect(),
            stored: stored.collect(),
            reach: reach.collect(),
        }
    }

    /// The place among a history's maps under which a stored map is shown, by its key.
    pub(crate) fn index_of(&self, key: &str) -> Option<usize> {
        self.stored.get(key).map(|map| map.index)
    }

    /// The name under which a stored map is shown, by its key.
    pub(crate) fn name_of(&self, key: &str) -> Option<&MapName> {
        self.index_of(key).map(|index| &self.shown[index].name)
    }

    /// Each stored map with its place among a history's maps, in no order.
    pub(crate) fn stored(&self) -> impl Iterator<Item = (&MapName, usize)> + Clone {
        self.stored.iter().map(|(name, map)| (name, map.index))
    }

    pub(crate) fn shown_names(&self) -> impl Iterator<Item = &MapName> {
        self.shown.iter().map(|shown| &shown.name)
    }

    pub(crate) fn selects(&self, server: &str, content_version: &str) -> bool {
        self.selection.server.as_deref().is_none_or(|wanted| wanted == server)
            && self.selection.content_version.as_deref().is_none_or(|v| v == content_version)
    }

    pub(super) fn names(&self, run: &RunKey, index: usize) -> bool {
        self.reach.get(run).is_some_and(|reach| reach.names(index))
    }
}

/// A path's first parts, if it has more.
fn prefix(name: &MapName, depth: usize) -> Option<MapName> {
    let (end, _) = name.spelling().match_indices(['/', '\\']).nth(depth.checked_sub(1)?)?;
    MapName::new(&name.spelling()[..end]).ok()
}
