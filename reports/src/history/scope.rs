//! Decides which stored rows belong to an answer, and under which name.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use maplens_summary::{Calendar, MapFacts, MapName, Merge, Registration, RunKey, Window};

use super::HistoryBuilder;
use crate::{Globs, Policy, Settings};

/// The part of a world that a question is about.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only this server.
    pub server: Option<String>,
    /// Only this content version.
    pub content_version: Option<String>,
    /// Only the maps that are shown under a matching name.
    pub maps: Option<Globs>,
    /// Counts a path-named map under this many of its leading parts.
    pub roll_up: Option<usize>,
    /// Keeps every map's quarter hours, which takes some 200 MB a month of a large world.
    pub keep_quarters: bool,
}

/// A map as answers show it: itself, its aliases, and all that is rolled up into it.
#[derive(Debug)]
pub(super) struct Shown {
    pub(super) name: MapName,
    pub(super) facts: MapFacts,
    pub(super) has_boss: bool,
    pub(super) pin: Option<Policy>,
}

/// What is known before the days are read.
#[derive(Debug)]
pub struct Scope {
    pub(super) calendar: Calendar,
    pub(super) selection: Selection,
    /// By name.
    pub(super) shown: Vec<Shown>,
    /// From a stored map to its place in `shown`.
    pub(super) slots: HashMap<MapName, usize>,
    /// The places in `shown` that each run names, rising.
    pub(super) named_by: BTreeMap<RunKey, Vec<usize>>,
}

impl Scope {
    /// From a world's maps and the registrations of the runs in the window.
    pub fn new(
        calendar: Calendar,
        maps: &BTreeMap<MapName, MapFacts>,
        registrations: &BTreeMap<RunKey, Registration>,
        settings: &Settings,
        selection: Selection,
    ) -> Self {
        let mut members = BTreeMap::<MapName, Vec<(&MapName, &MapFacts)>>::new();
        for (name, facts) in maps {
            let target = settings.aliases.get(name).unwrap_or(name);
            let target = maps.get_key_value(target).map_or(target, |(stored, _)| stored);
            let shown = selection.roll_up.and_then(|depth| prefix(target, depth));
            let shown = shown.unwrap_or_else(|| target.clone());
            if selection.maps.as_ref().is_none_or(|globs| globs.matches(&shown)) {
                members.entry(shown).or_default().push((name, facts));
            }
        }
        let (mut shown, mut slots) = (Vec::new(), HashMap::default());
        for (name, members) in members {
            let mut facts = MapFacts::default();
            for (member, member_facts) in &members {
                facts.merge(member_facts);
                slots.insert((*member).clone(), shown.len());
            }
            let names = |globs: &Globs| {
                globs.matches(&name) || members.iter().any(|(member, _)| globs.matches(member))
            };
            let has_boss = facts.has_boss() || names(&settings.boss_maps);
            let pin = settings.pins.iter().find(|(globs, _)| names(globs)).map(|(_, pin)| *pin);
            shown.push(Shown { name, facts, has_boss, pin });
        }
        let named_by = registrations.iter().map(|(run, maps)| {
            let mut named: Vec<usize> =
                maps.keys().filter_map(|map| slots.get(map).copied()).collect();
            named.sort_unstable();
            named.dedup();
            (run.clone(), named)
        });
        let named_by = named_by.collect();
        Self { calendar, selection, shown, slots, named_by }
    }

    /// Starts the history of a window.
    pub fn builder(&self, window: Window) -> HistoryBuilder<'_> {
        HistoryBuilder::new(self, window)
    }

    /// The place among a history's maps under which a stored map is shown, by its key.
    pub fn index_of(&self, key: &str) -> Option<usize> {
        self.slots.get(key).copied()
    }

    /// The name under which a stored map is shown, by its key.
    pub fn name_of(&self, key: &str) -> Option<&MapName> {
        self.index_of(key).map(|slot| &self.shown[slot].name)
    }

    /// The keys of the stored maps that are shown at some places among a history's maps.
    pub fn stored_keys(&self, indexes: &BTreeSet<usize>) -> Vec<&str> {
        let stored = self.slots.iter().filter(|(_, slot)| indexes.contains(slot));
        stored.map(|(name, _)| name.key()).collect()
    }

    /// The names of a history's maps.
    pub fn shown_names(&self) -> impl Iterator<Item = &MapName> {
        self.shown.iter().map(|shown| &shown.name)
    }

    /// Whether the selection leaves no map.
    pub fn is_empty(&self) -> bool {
        self.shown.is_empty()
    }

    pub(super) fn selects(&self, server: &str, content_version: &str) -> bool {
        self.selection.server.as_deref().is_none_or(|wanted| wanted == server)
            && self.selection.content_version.as_deref().is_none_or(|v| v == content_version)
    }

    pub(super) fn names(&self, run: &RunKey, slot: usize) -> bool {
        self.named_by.get(run).is_some_and(|slots| slots.binary_search(&slot).is_ok())
    }
}

/// A path's first parts, if it has more.
fn prefix(name: &MapName, depth: usize) -> Option<MapName> {
    let (end, _) = name.spelling().match_indices(['/', '\\']).nth(depth.checked_sub(1)?)?;
    MapName::new(&name.spelling()[..end]).ok()
}
