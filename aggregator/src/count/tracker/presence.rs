//! Who is where: the rules for visits, and for the players behind player-minutes.

use foldhash::HashSet;
use maplens_spool::LINGER_MS;
use maplens_summary::{Change, PARTS_OF_A_GAP, SAME_VISIT_MS, Span, Timestamp};

use super::{Arrival, Knowledge, Place, TrackedStay, Tracker};
use crate::count::DaySummaryBuilder;
use crate::{Action, MapIndex, Row};

impl Tracker {
    pub(in crate::count) fn enter(
        &mut self,
        player: u64,
        place: Place,
        summaries: &mut DaySummaryBuilder,
    ) {
        let before = self.stays.get(&player).copied();
        let away_ms = |stay: &TrackedStay| stay.left.map_or(0, |left| self.now - left);
        let same_place = before.filter(|stay| stay.place == place);
        if same_place.is_some_and(|stay| stay.left.is_none()) {
            return;
        }
        if same_place.is_none_or(|stay| away_ms(&stay) > SAME_VISIT_MS) {
            let from = before.filter(|stay| away_ms(stay) <= LINGER_MS).map(|stay| stay.place.map);
            let from = from.filter(|from| *from != place.map);
            self.arrivals.push(Arrival { player, map: place.map, from });
        }
        self.step_off(player, summaries);
        self.step_on(player, place, false, summaries);
    }

    pub(in crate::count) fn leave(
        &mut self,
        player: u64,
        place: Place,
        summaries: &mut DaySummaryBuilder,
    ) {
        if self.current_stay(player).is_some_and(|stay| stay.place == place) {
            self.step_off(player, summaries);
        } else if let Some(day) = summaries.server(self.now) {
            day.stray_leaves += 1;
        }
    }

    /// A logout. It often follows the leave of the player's last map, so it is never a stray one.
    pub(in crate::count) fn leave_any_map(
        &mut self,
        player: u64,
        summaries: &mut DaySummaryBuilder,
    ) {
        self.step_off(player, summaries);
    }

    pub(in crate::count) fn set_idle(
        &mut self,
        player: u64,
        idle: bool,
        summaries: &mut DaySummaryBuilder,
    ) {
        if let Some(stay) = self.step_off(player, summaries) {
            self.step_on(player, stay.place, idle, summaries);
        }
    }

    pub(in crate::count) fn set_ignored(
        &mut self,
        player: u64,
        ignored: bool,
        summaries: &mut DaySummaryBuilder,
    ) {
        let stay = self.step_off(player, summaries);
        if ignored {
            self.ignored.insert(player);
        } else {
            self.ignored.remove(&player);
        }
        if let Some(stay) = stay {
            self.step_on(player, stay.place, stay.idle, summaries);
        }
    }

    /// Makes exactly these players present on a place, and gives those who had to leave.
    pub(in crate::count) fn reconcile(
        &mut self,
        place: Place,
        players: &[u64],
        summaries: &mut DaySummaryBuilder,
    ) -> Vec<u64> {
        for player in players {
            self.enter(*player, place, summaries);
        }
        let ghosts = self.clear_place(place, &players.iter().copied().collect(), summaries);
        if !ghosts.is_empty() {
            self.change(place, Change::GhostsRemoved { players: ghosts.len() as u32 }, summaries);
        }
        ghosts
    }

    /// Ends a player's presence and all memory of it.
    pub(in crate::count) fn forget(&mut self, player: u64, summaries: &mut DaySummaryBuilder) {
        self.step_off(player, summaries);
        self.stays.remove(&player);
    }

    /// Ends everyone's presence, as the end of a run does.
    pub(in crate::count) fn forget_everyone(&mut self, summaries: &mut DaySummaryBuilder) {
        for player in self.stays.keys().copied().collect::<Vec<_>>() {
            self.forget(player, summaries);
        }
    }

    /// Puts a player where a roster has them, which is no visit.
    pub(in crate::count) fn restore(
        &mut self,
        player: u64,
        place: Place,
        idle: bool,
        left: Option<Timestamp>,
        summaries: &mut DaySummaryBuilder,
    ) {
        self.step_off(player, summaries);
        if left.is_some() {
            self.stays.insert(player, TrackedStay { place, since: self.now, idle: false, left });
        } else {
            self.step_on(player, place, idle, summaries);
            self.settled(place.map, summaries).was_empty = false;
        }
    }

    /// The players who count, on each map that has any.
    pub(crate) fn players_by_map(&self) -> impl Iterator<Item = (MapIndex, u32)> {
        self.maps.iter().map(|(map, state)| (*map, state.present)).filter(|(_, count)| *count > 0)
    }

    /// Makes all but some players leave a place, and gives those who left.
    pub(super) fn clear_place(
        &mut self,
        place: Place,
        but: &HashSet<u64>,
        summaries: &mut DaySummaryBuilder,
    ) -> Vec<u64> {
        // Spares the search of every player in the usual case, where nobody is to go.
        if self.maps.get(&place.map).is_none_or(|state| state.occupants() as usize == but.len()) {
            return Vec::new();
        }
        let there =
            self.stays.iter().filter(|(_, stay)| stay.left.is_none() && stay.place == place);
        let going: Vec<u64> =
            there.map(|(player, _)| *player).filter(|player| !but.contains(player)).collect();
        for player in &going {
            self.step_off(*player, summaries);
        }
        going
    }

    fn current_stay(&self, player: u64) -> Option<TrackedStay> {
        self.stays.get(&player).copied().filter(|stay| stay.left.is_none())
    }

    fn step_on(
        &mut self,
        player: u64,
        place: Place,
        idle: bool,
        summaries: &mut DaySummaryBuilder,
    ) {
        self.stays.insert(player, TrackedStay { place, since: self.now, idle, left: None });
        let ignored = self.ignored.contains(&player);
        self.online += u32::from(!ignored);
        let state = self.settled(place.map, summaries);
        state.ignored += u32::from(ignored);
        state.present += u32::from(!ignored);
        state.idle += u32::from(!ignored && idle);
    }

    /// Ends a player's presence, if they have one, and gives it.
    fn step_off(&mut self, player: u64, summaries: &mut DaySummaryBuilder) -> Option<TrackedStay> {
        let stay = self.stays.get_mut(&player).filter(|stay| stay.left.is_none())?;
        stay.left = Some(self.now);
        let stay = *stay;
        self.count_player(player, &stay, Span::new(self.stretch_start, self.now), summaries);
        let ignored = self.ignored.contains(&player);
        self.online -= u32::from(!ignored);
        let state = self.settled(stay.place.map, summaries);
        state.ignored -= u32::from(ignored);
        state.present -= u32::from(!ignored);
        state.idle -= u32::from(!ignored && stay.idle);
        Some(stay)
    }

    /// Counts a player among the map's on each day of the stretch on which they were there.
    fn count_player(
        &self,
        player: u64,
        stay: &TrackedStay,
        stretch: Span,
        summaries: &mut DaySummaryBuilder,
    ) {
        if self.knowledge != Knowledge::Presence || self.ignored.contains(&player) {
            return;
        }
        summaries.player(Span::new(stay.since, self.now).overlap(stretch), stay.place.map, player);
    }

    pub(super) fn settle_stays(&mut self, stretch: Span, summaries: &mut DaySummaryBuilder) {
        self.stays.retain(|_, stay| stay.left.is_none_or(|left| self.now - left <= LINGER_MS));
        for (player, stay) in self.stays.iter().filter(|(_, stay)| stay.left.is_none()) {
            self.count_player(*player, stay, stretch, summaries);
        }
    }

    pub(in crate::count) fn count_arrivals(&mut self, summaries: &mut DaySummaryBuilder) {
        let now = self.now;
        let flow = summaries.flow();
        for Arrival { player, map, from } in self.arrivals.drain(..) {
            if self.ignored.contains(&player) || summaries.seen_better.has_arrival(map, now) {
                continue;
            }
            let Some(day) = summaries.map(now, map) else { continue };
            let state = self.maps.get(&map).filter(|_| self.knowledge == Knowledge::Presence);
            let present = state.map_or(0, |state| state.present);
            day.players.insert(player);
            day.totals.visits += 1;
            day.totals.first_visit = Some(day.totals.first_visit.map_or(now, |at| at.min(now)));
            day.totals.last_visit = day.totals.last_visit.max(Some(now));
            day.totals.peak_players = day.totals.peak_players.max(present);
            let quarter = day.quarters.at(now.quarter());
            quarter.visits += 1;
            quarter.peak_players = quarter.peak_players.max(present);
            if self.knowledge == Knowledge::Presence {
                day.moves.flows.add(flow(now, 1, 0));
            }
            let ends_gap = state.is_some_and(|state| state.was_empty) && present > 0;
            if ends_gap && present > 1 {
                *day.parties.entry(now).or_default() += 1;
            }
            if let Some(from) = from {
                summaries.transition(now, from, map);
                if ends_gap {
                    summaries.first_comer(now, from, map, PARTS_OF_A_GAP.div_ceil(present.into()));
                }
            }
        }
    }

    pub(super) fn presence_as_rows(&self) -> Vec<Row> {
        let unplaced = |action| Row { time: self.now, map: None, instance: None, action };
        let mut rows: Vec<Row> =
            self.ignored.iter().map(|player| unplaced(Action::Ignore(*player, true))).collect();
        for (&player, stay) in &self.stays {
            let time = stay.left.unwrap_or(self.now);
            if self.now - time > LINGER_MS {
                continue;
            }
            rows.push(stay.place.row(time, Action::Enter(player)));
            if stay.left.is_some() {
                rows.push(stay.place.row(time, Action::Leave(player)));
            } else if stay.idle {
                rows.push(unplaced(Action::Idle(player, true)));
            }
        }
        rows
    }
}
