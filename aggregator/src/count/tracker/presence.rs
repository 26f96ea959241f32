//! Who is where: the rules for visits, and for the players behind player-minutes.

use foldhash::HashSet;
use maplens_spool::LINGER_MS;
use maplens_summary::{Change, PARTS_OF_A_GAP, SAME_VISIT_MS, Span, Timestamp};

use super::{Arrival, Knowledge, Place, Stay, Tracker};
use crate::count::Tally;
use crate::{Action, MapIndex, Row};

impl Tracker {
    pub(in crate::count) fn enter(&mut self, player: u64, place: Place, tally: &mut Tally) {
        let before = self.stays.get(&player).copied();
        let away_ms = |stay: &Stay| stay.left.map_or(0, |left| self.now - left);
        let same_place = before.filter(|stay| stay.place == place);
        if same_place.is_some_and(|stay| stay.left.is_none()) {
            return;
        }
        if same_place.is_none_or(|stay| away_ms(&stay) > SAME_VISIT_MS) {
            let from = before.filter(|stay| away_ms(stay) <= LINGER_MS).map(|stay| stay.place.map);
            let from = from.filter(|from| *from != place.map);
            self.arrivals.push(Arrival { player, map: place.map, from });
        }
        self.step_off(player, tally);
        self.step_on(player, place, false, tally);
    }

    pub(in crate::count) fn leave(&mut self, player: u64, place: Place, tally: &mut Tally) {
        if self.current_stay(player).is_some_and(|stay| stay.place == place) {
            self.step_off(player, tally);
        } else if let Some(day) = tally.server(self.now) {
            day.stray_leaves += 1;
        }
    }

    /// A logout. It often follows the leave of the player's last map, so it is never a stray one.
    pub(in crate::count) fn leave_any_map(&mut self, player: u64, tally: &mut Tally) {
        self.step_off(player, tally);
    }

    pub(in crate::count) fn set_idle(&mut self, player: u64, idle: bool, tally: &mut Tally) {
        if let Some(stay) = self.step_off(player, tally) {
            self.step_on(player, stay.place, idle, tally);
        }
    }

    pub(in crate::count) fn set_ignored(&mut self, player: u64, ignored: bool, tally: &mut Tally) {
        let stay = self.step_off(player, tally);
        if ignored {
            self.ignored.insert(player);
        } else {
            self.ignored.remove(&player);
        }
        if let Some(stay) = stay {
            self.step_on(player, stay.place, stay.idle, tally);
        }
    }

    /// Makes exactly these players present on a place, and gives those who had to leave.
    pub(in crate::count) fn reconcile(
        &mut self,
        place: Place,
        players: &[u64],
        tally: &mut Tally,
    ) -> Vec<u64> {
        for player in players {
            self.enter(*player, place, tally);
        }
        let ghosts = self.clear_place(place, &players.iter().copied().collect(), tally);
        if !ghosts.is_empty() {
            self.change(place, Change::GhostsRemoved { players: ghosts.len() as u32 }, tally);
        }
        ghosts
    }

    /// Ends a player's presence and all memory of it.
    pub(in crate::count) fn forget(&mut self, player: u64, tally: &mut Tally) {
        self.step_off(player, tally);
        self.stays.remove(&player);
    }

    /// Ends everyone's presence, as the end of a run does.
    pub(in crate::count) fn forget_everyone(&mut self, tally: &mut Tally) {
        for player in self.stays.keys().copied().collect::<Vec<_>>() {
            self.forget(player, tally);
        }
    }

    /// Puts a player where a roster has them, which is no visit.
    pub(in crate::count) fn restore(
        &mut self,
        player: u64,
        place: Place,
        idle: bool,
        left: Option<Timestamp>,
        tally: &mut Tally,
    ) {
        self.step_off(player, tally);
        if left.is_some() {
            self.stays.insert(player, Stay { place, since: self.now, idle: false, left });
        } else {
            self.step_on(player, place, idle, tally);
            self.settled(place.map, tally).was_empty = false;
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
        tally: &mut Tally,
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
            self.step_off(*player, tally);
        }
        going
    }

    fn current_stay(&self, player: u64) -> Option<Stay> {
        self.stays.get(&player).copied().filter(|stay| stay.left.is_none())
    }

    fn step_on(&mut self, player: u64, place: Place, idle: bool, tally: &mut Tally) {
        self.stays.insert(player, Stay { place, since: self.now, idle, left: None });
        let ignored = self.ignored.contains(&player);
        self.online += u32::from(!ignored);
        let state = self.settled(place.map, tally);
        state.ignored += u32::from(ignored);
        state.present += u32::from(!ignored);
        state.idle += u32::from(!ignored && idle);
    }

    /// Ends a player's presence, if they have one, and gives it.
    fn step_off(&mut self, player: u64, tally: &mut Tally) -> Option<Stay> {
        let stay = self.stays.get_mut(&player).filter(|stay| stay.left.is_none())?;
        stay.left = Some(self.now);
        let stay = *stay;
        self.count_player(player, &stay, Span::new(self.stretch_start, self.now), tally);
        let ignored = self.ignored.contains(&player);
        self.online -= u32::from(!ignored);
        let state = self.settled(stay.place.map, tally);
        state.ignored -= u32::from(ignored);
        state.present -= u32::from(!ignored);
        state.idle -= u32::from(!ignored && stay.idle);
        Some(stay)
    }

    /// Counts a player among the map's on each day of the stretch on which they were there.
    fn count_player(&self, player: u64, stay: &Stay, stretch: Span, tally: &mut Tally) {
        if self.knowledge != Knowledge::Presence || self.ignored.contains(&player) {
            return;
        }
        tally.player(Span::new(stay.since, self.now).overlap(stretch), stay.place.map, player);
    }

    pub(super) fn settle_stays(&mut self, stretch: Span, tally: &mut Tally) {
        self.stays.retain(|_, stay| stay.left.is_none_or(|left| self.now - left <= LINGER_MS));
        for (player, stay) in self.stays.iter().filter(|(_, stay)| stay.left.is_none()) {
            self.count_player(*player, stay, stretch, tally);
        }
    }

    pub(in crate::count) fn count_arrivals(&mut self, tally: &mut Tally) {
        let now = self.now;
        let flow = tally.flow();
        for Arrival { player, map, from } in self.arrivals.drain(..) {
            if self.ignored.contains(&player) || tally.seen_better.has_arrival(map, now) {
                continue;
            }
            let Some(day) = tally.map(now, map) else { continue };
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
                tally.transition(now, from, map);
                if ends_gap {
                    tally.first_comer(now, from, map, PARTS_OF_A_GAP.div_ceil(present.into()));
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
