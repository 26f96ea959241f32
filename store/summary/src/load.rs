//! The one formula for a loop's load, for stored days and the live view alike.
//!
//! | part | comes from |
//! |---|---|
//! | budget, threads | what the loop declares, else `tick_budget` and `tick_threads` |
//! | rounds | the loop's own timed rounds, else the ticks of the map that ticked most. An instance template counts only if no normal map ticked. With no rounds at all, the running time alone counts |
//! | running time | the probe's or the log's. It is ignored where it is too short to hold the cost, as when a log ends at a weighted row |

use crate::LoopDay;

/// A loop that runs this many times the rounds that its budget would pace is not paced by it.
const EVENT_DRIVEN_ROUNDS: f64 = 1.5;

/// What a loop may spend on a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// 0 for a loop that is declared event-driven.
    pub round_ns: u64,
    /// How many maps it can tick at once.
    pub threads: u32,
}

impl Budget {
    /// That of a named loop: what it declared, and this for the rest.
    pub fn of(self, declared: &LoopDay) -> Self {
        Self {
            round_ns: declared.budget_ns.unwrap_or(self.round_ns),
            threads: declared.threads.unwrap_or(self.threads),
        }
    }

    /// The longest round that is no overrun. An event-driven loop has no budget, but players feel
    /// a long round all the same, so it is held to the default.
    pub fn longest_round_ns(self, default: Self) -> u64 {
        if self.round_ns == 0 { default.round_ns } else { self.round_ns }
    }
}

/// Works out how many rounds a loop ran, from the best evidence that there is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RoundCount {
    reported: u64,
    most_map_ticks: u64,
    /// The last resort, since a template ticks once a round for each of its instances.
    most_template_ticks: u64,
}

impl RoundCount {
    /// The rounds that the host timed as a whole.
    pub fn add_reported(&mut self, rounds: u64) {
        self.reported = self.reported.saturating_add(rounds);
    }

    /// All the ticks of one map.
    pub fn add_map(&mut self, ticks: u64, is_template: bool) {
        let most =
            if is_template { &mut self.most_template_ticks } else { &mut self.most_map_ticks };
        *most = ticks.max(*most);
    }

    pub fn rounds(self) -> u64 {
        let counts = [self.reported, self.most_map_ticks, self.most_template_ticks];
        counts.into_iter().find(|count| *count > 0).unwrap_or(0)
    }
}

/// What a loop did in a stretch of time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Activity {
    pub rounds: RoundCount,
    /// The time that its reported rounds took.
    pub rounds_ns: f64,
    /// The cost of its maps.
    pub maps_ns: f64,
    /// How long its process was running.
    pub running_ms: i64,
}

/// A loop's load is `(maps_ns + other_ns) / available_ns`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Load {
    /// Threads x the lesser of rounds x budget and the running time.
    pub available_ns: f64,
    pub maps_ns: f64,
    /// What an event-driven loop did for no map. Its load is the share of time that it is busy.
    pub other_ns: f64,
}

impl Load {
    /// `None` if it had neither rounds nor cost, or if nothing tells how long it ran.
    pub fn of(activity: Activity, budget: Budget) -> Option<Self> {
        let Activity { rounds, rounds_ns, maps_ns, running_ms } = activity;
        let threads = f64::from(budget.threads.max(1));
        let paced_ns = rounds.rounds() as f64 * budget.round_ns as f64;
        let running_ns = running_ms as f64 * 1e6;
        // An event log can end in the instant of a row that stands for many rounds.
        let is_credible = running_ms > 0 && running_ns >= (maps_ns / threads).max(rounds_ns);
        let time_ns = match (paced_ns > 0.0, is_credible) {
            (true, true) => paced_ns.min(running_ns),
            (true, false) => paced_ns,
            (false, _) if maps_ns + rounds_ns > 0.0 && running_ms > 0 => running_ns,
            (false, _) => return None,
        };
        let is_event_driven = budget.round_ns == 0 || paced_ns > EVENT_DRIVEN_ROUNDS * time_ns;
        let other_ns = if is_event_driven { (rounds_ns * threads - maps_ns).max(0.0) } else { 0.0 };
        Some(Self { available_ns: time_ns * threads, maps_ns, other_ns })
    }

    pub fn total(self) -> f64 {
        self.share(self.maps_ns + self.other_ns)
    }

    /// The load of a part of its cost.
    pub fn share(self, cost_ns: f64) -> f64 {
        cost_ns / self.available_ns
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of a loop with a 100 ms budget, from its rounds and their mean cost.
    fn load(rounds: u64, round_ms: f64, maps_ms: f64, running_s: i64) -> Option<f64> {
        let mut activity = Activity {
            rounds_ns: rounds as f64 * round_ms * 1e6,
            maps_ns: rounds.max(1) as f64 * maps_ms * 1e6,
            running_ms: running_s * 1000,
            ..Activity::default()
        };
        activity.rounds.add_reported(rounds);
        Load::of(activity, Budget { round_ns: 100_000_000, threads: 1 }).map(Load::total)
    }

    #[test]
    fn a_paced_loop_is_held_against_its_budget_even_when_it_falls_behind() {
        assert_eq!(load(9000, 60.0, 50.0, 900), Some(0.5));
        assert_eq!(load(6000, 150.0, 150.0, 900), Some(1.5));
    }

    #[test]
    fn an_event_driven_loop_has_the_share_of_time_that_it_is_busy() {
        assert_eq!(load(45_000, 10.0, 4.0, 900), Some(0.5));
    }

    #[test]
    fn without_rounds_the_running_time_counts() {
        assert_eq!(load(0, 0.0, 90_000.0, 900), Some(0.1));
    }

    #[test]
    fn without_a_running_time_the_rounds_count() {
        assert_eq!(load(600, 50.0, 50.0, 0), Some(0.5));
        assert_eq!(load(600, 50.0, 50.0, 1), Some(0.5));
    }

    #[test]
    fn with_too_little_known_there_is_no_load() {
        assert_eq!((load(0, 0.0, 5.0, 0), load(0, 0.0, 0.0, 900)), (None, None));
    }

    #[test]
    fn instances_do_not_multiply_the_rounds() {
        let mut count = RoundCount::default();
        count.add_map(900, true);
        assert_eq!(count.rounds(), 900);
        count.add_map(90, false);
        assert_eq!(count.rounds(), 90);
        count.add_reported(100);
        assert_eq!(count.rounds(), 100);
    }
}
