//! One map's state, and the next step that its rule asks for.

use chrono_tz::Tz;
use maplens_spool::{DAY_MS, Residency, Timestamp};

use super::{Abilities, Action, NO_TIME};
use crate::{Keep, NEVER, PreloadWindow, Rule, Timeouts};

#[derive(Debug)]
pub(super) struct MapState {
    pub residency: Residency,
    pub is_occupied: bool,
    /// When it was last emptied or loaded ahead. Its time-outs run from here.
    pub idle_since: Timestamp,
    /// No step comes before this.
    pub not_before: Timestamp,
    /// The sweep that asked for it to be unloaded or, if it is unloaded, loaded ahead.
    pub forecast_due: Timestamp,
    /// The forecast's opinion of it, as the time until which it deserves its memory.
    pub forecast_worth: Timestamp,
    pub is_forecast: bool,
    /// The forecast does not unload it before this.
    pub kept_until: Timestamp,
    pub min_idle_ms: i64,
    /// The host says that it has a boss.
    pub has_boss: bool,
    /// The rule's, less the steps that are not allowed.
    timeouts: Timeouts,
    /// The rule itself says AlwaysLoaded, so it is loaded even before anyone comes.
    is_always_loaded: bool,
    windows: Vec<PreloadWindow>,
    zone: Tz,
}

impl MapState {
    pub fn new(has_boss: bool, residency: Residency, now: Timestamp) -> Self {
        Self {
            residency,
            is_occupied: false,
            idle_since: now,
            not_before: now,
            forecast_due: NO_TIME,
            forecast_worth: now,
            is_forecast: false,
            kept_until: now,
            min_idle_ms: 0,
            has_boss,
            timeouts: Timeouts::NEVER,
            is_always_loaded: false,
            windows: Vec::new(),
            zone: Tz::UTC,
        }
    }

    /// `has_boss` is the policy's word, which counts beside the host's.
    pub fn follow(&mut self, rule: &Rule, has_boss: bool, zone: Tz, abilities: Abilities) {
        self.timeouts = abilities.followed(rule.keep, has_boss || self.has_boss);
        self.is_always_loaded = rule.keep == Keep::AlwaysLoaded;
        self.windows.clone_from(&rule.preload);
        self.zone = zone;
        self.leave_forecast();
    }

    fn leave_forecast(&mut self) {
        self.is_forecast = false;
        self.forecast_due = NO_TIME;
    }

    /// A boss has shown itself.
    pub fn guard_boss(&mut self, abilities: Abilities) {
        self.has_boss = true;
        self.timeouts = abilities.allowed(self.timeouts, true);
        if !self.may_unload() {
            self.leave_forecast();
        }
    }

    /// Gives what the player had to wait for.
    #[inline]
    pub fn occupy(&mut self) -> Option<Action> {
        let waited_for = match self.residency {
            Residency::Loaded => None,
            Residency::Evicted => Some(Action::Respawn),
            Residency::Unloaded => Some(Action::Load),
        };
        self.is_occupied = true;
        self.set_residency(Residency::Loaded);
        waited_for
    }

    #[inline]
    pub fn vacate(&mut self, now: Timestamp) {
        self.is_occupied = false;
        self.idle_since = now;
        self.kept_until = now + self.min_idle_ms;
    }

    #[inline]
    pub fn take(&mut self, action: Action, now: Timestamp) {
        self.set_residency(action.leaves());
        if action == Action::Preload {
            self.idle_since = now;
        }
    }

    #[inline]
    pub fn set_residency(&mut self, state: Residency) {
        // Only an eviction leaves the forecast's last word standing.
        if state != Residency::Evicted || self.residency == Residency::Unloaded {
            self.forecast_due = NO_TIME;
        }
        self.residency = state;
    }

    pub fn may_unload(&self) -> bool {
        self.timeouts.unload_ms != NEVER
    }

    /// The step that comes if nobody does, no earlier than `now`. Its time may be [`NO_TIME`].
    #[inline]
    pub fn next_step(&self, now: Timestamp) -> (Timestamp, Action) {
        if self.is_occupied {
            return (NO_TIME, Action::Unload);
        }
        let now = now.max(self.not_before);
        let Timeouts { evict_ms, unload_ms } = self.timeouts;
        let unload = || {
            let due = if self.is_forecast { self.forecast_due } else { self.after(unload_ms) };
            (self.outside_windows(due.max(now)), Action::Unload)
        };
        let restore = || if self.is_always_loaded { now } else { self.next_window(now) };
        let (preferred, other) = match self.residency {
            Residency::Loaded if evict_ms >= unload_ms => return unload(),
            Residency::Loaded => {
                (unload(), (self.outside_windows(self.after(evict_ms).max(now)), Action::Evict))
            }
            Residency::Evicted => ((restore(), Action::Preload), unload()),
            Residency::Unloaded => {
                return (restore().min(self.forecast_due.max(now)), Action::Preload);
            }
        };
        if preferred.0 <= other.0 { preferred } else { other }
    }

    /// Under a cap, the map that deserves its memory for the shortest time goes first.
    pub fn worth_until(&self, idle_since: Timestamp, now: Timestamp) -> Timestamp {
        let until = if self.is_forecast {
            self.forecast_worth
        } else {
            idle_since + self.timeouts.unload_ms
        };
        // Short of `NO_TIME`, which would exempt it.
        until.max(self.outside_windows(now)).min(NO_TIME - 1)
    }

    pub fn is_in_window(&self, time: Timestamp) -> bool {
        self.next_window(time) == time
    }

    fn after(&self, timeout_ms: i64) -> Timestamp {
        if timeout_ms == NEVER { NO_TIME } else { self.idle_since + timeout_ms }
    }

    /// The first time from `time` on that lies in a preload window.
    #[inline]
    fn next_window(&self, time: Timestamp) -> Timestamp {
        let spans = self.windows.iter().filter_map(|window| window.at_or_after(time, self.zone));
        spans.map(|span| span.start.max(time)).min().unwrap_or(NO_TIME)
    }

    /// The first time from `time` on that lies in none.
    #[inline]
    fn outside_windows(&self, time: Timestamp) -> Timestamp {
        if self.windows.is_empty() {
            return time;
        }
        let mut free = time;
        while free != NO_TIME && free - time <= 8 * DAY_MS {
            let spans = self.windows.iter().filter_map(|week| week.at_or_after(free, self.zone));
            match spans.filter(|span| span.contains(free)).map(|span| span.end).max() {
                Some(end) => free = end,
                None => return free,
            }
        }
        NO_TIME
    }
}
