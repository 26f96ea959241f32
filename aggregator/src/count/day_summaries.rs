//! Files what is counted under its day, and hands it over as a batch.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::sync::Arc;

use foldhash::HashMap;
use maplens_spool::Measure;
use maplens_summary::{
    Batch, BossChange, BossEvent, Calendar, Day, Flow, Intervals, LoopDay, MINUTE_MS,
    MOVES_STEP_MS, MapDay, MapDayKey, MapFacts, MapQuarter, Merge, Naming, Origin, Quarter, RunKey,
    ServerDay, ServerDayKey, ServerQuarter, Span, TickHistogram, TickTotals, Timestamp,
};

use super::{Place, SeenBetter};
use crate::{MapIndex, MapTable};

const LONGEST_START_UP_MS: i64 = 5 * MINUTE_MS;

/// The sums of one run and content version at a time.
pub(crate) struct DaySummaryBuilder {
    pub(crate) maps: MapTable,
    /// Nothing before this instant is kept: it is stored already, and replayed only for its state.
    pub(crate) floor: Timestamp,
    pub(crate) seen_better: SeenBetter,
    /// Names each key that the players were hashed under, with the time in which it was used.
    pub(crate) player_keys: Vec<(Span, u64)>,
    /// Nothing is kept of these either.
    removed_days: BTreeSet<Day>,
    calendar: Calendar,
    days: HashMap<Quarter, (Span, Day)>,
    /// The last one asked for, which is nearly always the next one too.
    last_day: Option<(Span, Day)>,
    run: RunKey,
    content_version: Arc<str>,
    map_days: HashMap<(Day, MapIndex), Box<MapDay>>,
    transitions: HashMap<(Day, MapIndex, MapIndex), u64>,
    first_comers: HashMap<(Day, MapIndex, MapIndex), u64>,
    server_days: BTreeMap<Day, ServerDay>,
    named: HashMap<MapIndex, (Naming, MapFacts)>,
    finished: Batch,
}

impl DaySummaryBuilder {
    pub(crate) fn new(calendar: Calendar, maps: MapTable) -> Self {
        Self {
            maps,
            floor: Timestamp(i64::MIN),
            seen_better: SeenBetter::default(),
            player_keys: Vec::new(),
            removed_days: BTreeSet::new(),
            calendar,
            days: HashMap::default(),
            last_day: None,
            run: RunKey { server: "".into(), origin: Origin::Probe, run: 0 },
            content_version: "".into(),
            map_days: HashMap::default(),
            transitions: HashMap::default(),
            first_comers: HashMap::default(),
            server_days: BTreeMap::new(),
            named: HashMap::default(),
            finished: Batch::default(),
        }
    }

    /// Files what follows under a run and a content version.
    pub(crate) fn switch_to(&mut self, run: &RunKey, content_version: &str) {
        if self.run != *run || *self.content_version != *content_version {
            self.set_aside();
            self.run = run.clone();
            self.content_version = content_version.into();
        }
    }

    pub(crate) fn leave_out(&mut self, removed_days: BTreeSet<Day>) {
        self.removed_days = removed_days;
        self.last_day = None;
    }

    /// How many map days it holds in memory.
    pub(crate) fn size(&self) -> usize {
        self.map_days.len() + self.finished.map_days.len()
    }

    /// Hands over all that has been counted.
    pub(crate) fn take_batch(&mut self) -> Batch {
        self.set_aside();
        take(&mut self.finished)
    }

    /// The same, except the maps that this run has named. Sorting those once is quicker.
    pub(crate) fn take_all_but_names(&mut self) -> Batch {
        self.set_days_aside();
        take(&mut self.finished)
    }

    /// The part of a span that is kept.
    pub(super) fn kept(&self, span: Span) -> Span {
        Span::new(span.start.max(self.floor), span.end)
    }

    fn day(&mut self, time: Timestamp) -> Option<Day> {
        match self.last_day {
            _ if time < self.floor => None,
            Some((span, day)) if span.contains(time) => Some(day),
            _ => {
                let calendar = self.calendar;
                let found = self.days.entry(time.quarter()).or_insert_with(|| {
                    let day = calendar.day_of(time);
                    (calendar.span_of(day), day)
                });
                let is_removed = self.removed_days.contains(&found.1);
                (!is_removed).then(|| self.last_day.insert(*found).1)
            }
        }
    }

    /// Counts a player among a map's on each day of a span.
    pub(super) fn player(&mut self, span: Span, map: MapIndex, player: u64) {
        let Some(seen) = self.seen_better.presence_on(map) else {
            return self.player_throughout(span, map, player);
        };
        for part in Intervals::from_iter([span]).difference(seen).spans() {
            self.player_throughout(*part, map, player);
        }
    }

    fn player_throughout(&mut self, span: Span, map: MapIndex, player: u64) {
        let mut counted_on = None;
        for (_, part) in self.kept(span).by_quarter() {
            if let Some(day) = self.day(part.start).filter(|day| counted_on != Some(*day)) {
                self.map_days.entry((day, map)).or_default().players.insert(player);
                counted_on = Some(day);
            }
        }
    }

    pub(super) fn map(&mut self, time: Timestamp, map: MapIndex) -> Option<&mut MapDay> {
        let day = self.day(time)?;
        Some(self.map_days.entry((day, map)).or_default())
    }

    pub(super) fn server(&mut self, time: Timestamp) -> Option<&mut ServerDay> {
        let day = self.day(time)?;
        Some(self.server_days.entry(day).or_default())
    }

    /// The run observed its other maps for this time, but not this one.
    pub(super) fn uncounted(&mut self, span: Span, map: MapIndex) {
        let key = self.maps.name(map).key().to_owned();
        for (_, part) in self.kept(span).by_quarter() {
            if let Some(day) = self.server(part.start) {
                day.uncounted.entry(key.clone()).or_default().insert(part);
            }
        }
    }

    /// The run names a map, and so has observed it from its start.
    pub(super) fn name(&mut self, time: Timestamp, place: Place, has_boss: bool) {
        self.name_as(time, None, place, has_boss);
    }

    /// The server registers a map. Once it has started up, the map may be one that did not exist
    /// before, and so is observed only from now on. `run_start` is `None` if that is long ago.
    pub(super) fn register(
        &mut self,
        time: Timestamp,
        run_start: Option<Timestamp>,
        place: Place,
        has_boss: bool,
    ) {
        let is_starting = run_start.is_some_and(|start| time - start <= LONGEST_START_UP_MS);
        // An instance is made when players want it, of a template that was there all along.
        let added_at = (!is_starting && place.instance.is_none()).then_some(time);
        self.name_as(time, added_at, place, has_boss);
    }

    fn name_as(
        &mut self,
        time: Timestamp,
        added_at: Option<Timestamp>,
        place: Place,
        has_boss: bool,
    ) {
        if let Some(day) = self.day(time) {
            let naming = Naming { day, added_at };
            let (first, facts) =
                self.named.entry(place.map).or_insert((naming, MapFacts::default()));
            // Spool files come in any order, but a log's first word on a map is what counts.
            if self.run.origin == Origin::Probe {
                *first = naming.min(*first);
            }
            facts.is_template |= place.instance.is_some();
            facts.boss_reported |= has_boss;
        }
    }

    pub(super) fn transition(&mut self, time: Timestamp, from: MapIndex, to: MapIndex) {
        if let Some(day) = self.day(time) {
            *self.transitions.entry((day, from, to)).or_default() += 1;
        }
    }

    /// A share of the credit for ending a gap of `to`.
    pub(super) fn first_comer(
        &mut self,
        time: Timestamp,
        from: MapIndex,
        to: MapIndex,
        parts: u64,
    ) {
        if let Some(day) = self.day(time) {
            *self.first_comers.entry((day, from, to)).or_default() += parts;
        }
    }

    /// Makes a step of a map's moves, at the time under which it is kept.
    pub(super) fn flow(&self) -> impl Fn(Timestamp, u32, i32) -> Flow + use<> {
        let is_polled = matches!(self.run.origin, Origin::Presence | Origin::Counts);
        let step_ms = if is_polled { 1 } else { MOVES_STEP_MS };
        move |time, arrivals, change| Flow { at: time.round_up(step_ms), arrivals, change }
    }

    /// Counts of players say nothing of arrivals.
    pub(super) fn knows_moves(&self) -> bool {
        self.run.origin != Origin::Counts
    }

    /// Adds ticks of a map, or rounds of the unnamed loop.
    pub(super) fn ticks(&mut self, time: Timestamp, map: Option<MapIndex>, ticks: TickTotals) {
        if let Some(map) = map {
            if let Some(day) = self.map(time, map) {
                day.totals.ticks.merge(&ticks);
                day.quarters.at(time.quarter()).ticks.merge(&ticks);
            }
        } else if let Some(rounds) = self.rounds(time, None) {
            rounds.ticks.merge(&ticks);
        }
    }

    /// The histogram for ticks of a map, or of the whole server.
    pub(super) fn histogram(
        &mut self,
        time: Timestamp,
        map: Option<MapIndex>,
    ) -> Option<&mut TickHistogram> {
        Some(match map {
            Some(map) => &mut self.map(time, map)?.tick_histogram,
            None => &mut self.rounds(time, None)?.tick_histogram,
        })
    }

    /// A named loop's day, for its budget and threads.
    pub(super) fn named_loop(&mut self, time: Timestamp, name: &Arc<str>) -> Option<&mut LoopDay> {
        Some(self.server(time)?.loops.entry(name.clone()).or_default())
    }

    /// The quarter hour in which a loop's rounds are counted. `None` is the unnamed loop.
    pub(super) fn rounds(
        &mut self,
        time: Timestamp,
        loop_name: Option<&Arc<str>>,
    ) -> Option<&mut ServerQuarter> {
        let quarters = match loop_name {
            Some(name) => &mut self.named_loop(time, name)?.quarters,
            None => &mut self.server(time)?.quarters,
        };
        Some(quarters.at(time.quarter()))
    }

    /// Says which loop did some ticks and work. It adds nothing to the map's whole.
    pub(super) fn attribute_to_loop(
        &mut self,
        time: Timestamp,
        map: MapIndex,
        loop_name: &Arc<str>,
        ticks: TickTotals,
        work_ns: u64,
    ) {
        if let Some(day) = self.map(time, map) {
            let share = day.loops.entry(loop_name.clone()).or_default().at(time.quarter());
            share.merge(&MapQuarter { ticks, work_ns, ..MapQuarter::default() });
        }
    }

    /// Says in which phase some cost was spent. It adds nothing to the map's whole.
    pub(super) fn attribute_to_phase(
        &mut self,
        time: Timestamp,
        map: MapIndex,
        phase: &Arc<str>,
        nanos: u64,
    ) {
        if let Some(day) = self.map(time, map) {
            day.phases.entry(phase.clone()).or_default().merge(&nanos);
            if nanos > 0 {
                let quarters = day.phase_quarters.entry(phase.clone()).or_default();
                quarters.at(time.quarter()).merge(&nanos);
            }
        }
    }

    pub(super) fn measure(&mut self, time: Timestamp, map: MapIndex, measure: Measure, value: u64) {
        let Some(MapDay { totals, quarters, .. }) = self.map(time, map) else { return };
        let add = |sum: &mut u64| *sum = sum.saturating_add(value);
        let raise = |most: &mut Option<u64>| *most = Some(value).max(*most);
        match measure {
            Measure::WorkNs => {
                add(&mut totals.work_ns);
                add(&mut quarters.at(time.quarter()).work_ns);
            }
            Measure::CpuNs => add(&mut totals.cpu_ns),
            Measure::NpcInteractions => add(&mut totals.npc_interactions),
            Measure::MobKills => add(&mut totals.mob_kills),
            Measure::PacketsIn => add(&mut totals.packets_in),
            Measure::PacketsOut => add(&mut totals.packets_out),
            Measure::BytesIn => add(&mut totals.bytes_in),
            Measure::BytesOut => add(&mut totals.bytes_out),
            Measure::Mobs => raise(&mut totals.mob_count),
            Measure::Npcs => raise(&mut totals.npc_count),
            Measure::MemoryBytes => raise(&mut totals.memory_bytes),
        }
    }

    pub(super) fn boss(
        &mut self,
        at: Timestamp,
        order: u32,
        place: Place,
        spawn: &str,
        change: BossChange,
    ) {
        if at < self.floor {
            return;
        }
        self.name(at, place, true);
        let event = BossEvent {
            at,
            order,
            server: self.run.server.to_string(),
            map: self.maps.name(place.map).clone(),
            on_instance: place.instance.is_some(),
            spawn: spawn.to_owned(),
            change,
        };
        self.finished.boss_events.push((self.run.origin, event));
    }

    fn set_aside(&mut self) {
        self.set_days_aside();
        self.set_names_aside();
    }

    fn set_days_aside(&mut self) {
        for ((day, from, to), count) in take(&mut self.transitions) {
            let from = self.maps.name(from).key().to_owned();
            self.map_days.entry((day, to)).or_default().transitions.insert(from, count);
        }
        for ((day, from, to), parts) in take(&mut self.first_comers) {
            let from = self.maps.name(from).key().to_owned();
            self.map_days.entry((day, to)).or_default().moves.first_comers.insert(from, parts);
        }
        let run = &self.run;
        let version = &self.content_version;
        let mut batch = Batch::default();
        let mut map_days = Vec::from_iter(self.map_days.drain());
        // Far quicker than sorting by whole keys.
        map_days.sort_by_cached_key(|((day, map), _)| (*day, self.maps.name(*map).key()));
        // Questions find a day by its servers' rows, and a run may stop in the day's first instant.
        for ((day, _), _) in &map_days {
            self.server_days.entry(*day).or_default();
        }
        let with_players = map_days.iter().filter(|(_, map)| map.totals.had_players());
        let with_players = BTreeSet::from_iter(with_players.map(|((day, _), _)| *day));
        let keyed = map_days.into_iter().map(|((day, map), summary)| {
            let key = MapDayKey {
                day,
                server: run.server.clone(),
                origin: run.origin,
                content_version: version.clone(),
                map: self.maps.name(map).clone(),
            };
            (key, summary)
        });
        batch.map_days = keyed.collect();
        for (day, mut summary) in take(&mut self.server_days) {
            if with_players.contains(&day) {
                summary.player_keys = self.keys_used_on(day);
            }
            let key = ServerDayKey { day, run: run.clone(), content_version: version.clone() };
            batch.server_days.insert(key, summary);
        }
        self.finished.absorb(batch);
    }

    /// On a day without rows, those who are there came under the last key before it.
    fn keys_used_on(&self, day: Day) -> BTreeSet<u64> {
        let day = self.calendar.span_of(day);
        let begun = self.player_keys.iter().filter(|(used, _)| used.start < day.end);
        let last = begun.clone().max_by_key(|(used, _)| used.end);
        begun.filter(|(used, _)| used.end > day.start).chain(last).map(|(_, key)| *key).collect()
    }

    fn set_names_aside(&mut self) {
        let mut batch = Batch::default();
        let named =
            Vec::from_iter(self.named.drain().map(|(map, said)| (self.maps.name(map), said)));
        batch.maps = named.iter().map(|(name, (_, facts))| ((*name).clone(), *facts)).collect();
        if !named.is_empty() {
            let namings = named.into_iter().map(|(name, (naming, _))| (name.clone(), naming));
            batch.registrations.insert(self.run.clone(), namings.collect());
        }
        self.finished.absorb(batch);
    }
}
