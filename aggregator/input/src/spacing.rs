//! Measures the time between polls, to check `--interval` against it.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::time::Duration;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use maplens_summary::Timestamp;

use crate::error::quoted;
use crate::table::Shape;
use crate::{Action, MapIndex, Row};

/// One gap may be an outage or a poll taken by hand. It takes more to show a spacing.
const FEWEST_GAPS: usize = 2;
/// The same where the gaps could also be those of polls that were missed.
const FEWEST_GAPS_OF_A_BEAT: usize = 4;
/// The same for the gaps between the rows of one player, which their habits shape too.
const FEWEST_GAPS_OF_SLOW_POLLS: usize = 100;
/// When a server's sample has more times than this, it keeps fewer subjects.
const SAMPLED_TIMES: usize = 20_000;
const FEWEST_SUBJECTS: usize = 16;

/// Whether a row so long after the first of a poll begins the next poll.
pub fn begins_new_poll(gap_ms: i64, interval_ms: i64) -> bool {
    gap_ms * 4 > interval_ms * 3
}

/// Whether a poll stands until the next, which comes so long after it.
pub fn stands_until_next(gap_ms: i64, interval_ms: i64) -> bool {
    gap_ms * 2 <= interval_ms * 5
}

/// The times of an import's polls.
#[derive(Default)]
pub struct PollTimes {
    servers: HashMap<Box<str>, ServerTimes>,
}

/// How an import's rows fall into polls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spacing {
    pub polls: usize,
    /// The median time from one poll of a server to its next.
    pub usual_gap: Option<Duration>,
}

struct ServerTimes {
    seconds: HashSet<i64>,
    last_second: i64,
    /// Every time of some subjects: players or, in counts, maps. The sample is of those with the
    /// lowest hashes, so that it does not depend on the order of the rows.
    subjects: BTreeMap<u64, Vec<Sighting>>,
    highest_sampled: u64,
    sampled_times: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sighting {
    time: Timestamp,
    map: Option<MapIndex>,
}

/// From one sighting of a subject to the next.
struct PollStep {
    gap_ms: i64,
    is_move: bool,
}

impl PollTimes {
    pub fn add(&mut self, server: &str, row: &Row) {
        match self.servers.get_mut(server) {
            Some(times) => times.add(row),
            None => self.servers.entry(server.into()).or_insert_with(ServerTimes::new).add(row),
        }
    }

    pub fn spacing(&self, interval: Duration) -> Spacing {
        let gaps_of = |times: &ServerTimes| times.poll_gaps(interval.as_millis() as i64);
        let mut gaps: Vec<_> = self.servers.values().flat_map(gaps_of).collect();
        gaps.sort_unstable();
        Spacing {
            polls: gaps.len() + self.servers.len(),
            usual_gap: median(&gaps).map(|gap| Duration::from_millis(gap as u64)),
        }
    }

    /// Refuses an interval that the rows contradict, since it would drop or invent time.
    pub fn check(&self, interval: Duration) -> Result<(), String> {
        let mut servers: Vec<_> = self.servers.iter().collect();
        servers.sort_by_key(|(name, _)| *name);
        let interval_ms = interval.as_millis() as i64;
        for (name, times) in &servers {
            let Some(gaps) = times.contradicting_gaps(interval_ms) else { continue };
            let whose =
                if servers.len() > 1 { format!(" of {}", quoted(name)) } else { String::new() };
            return Err(describe_mismatch(&whose, &gaps, interval_ms));
        }
        Ok(())
    }
}

impl ServerTimes {
    fn new() -> Self {
        Self {
            seconds: HashSet::default(),
            last_second: i64::MIN,
            subjects: BTreeMap::new(),
            highest_sampled: u64::MAX,
            sampled_times: 0,
        }
    }

    fn add(&mut self, row: &Row) {
        let second = row.time.0.div_euclid(1000);
        if std::mem::replace(&mut self.last_second, second) != second {
            self.seconds.insert(second);
        }
        let subject = match row.action.parts().0 {
            Action::Listed(player) => *player,
            Action::Counted { .. } | Action::Uncounted => {
                FixedState::default().hash_one((row.map, row.instance))
            }
            _ => return,
        };
        if subject > self.highest_sampled {
            return;
        }
        self.subjects.entry(subject).or_default().push(Sighting { time: row.time, map: row.map });
        self.sampled_times += 1;
        if self.sampled_times > SAMPLED_TIMES
            && self.subjects.len() > FEWEST_SUBJECTS
            && let Some((dropped, times)) = self.subjects.pop_last()
        {
            self.highest_sampled = dropped - 1;
            self.sampled_times -= times.len();
        }
    }

    /// The times from each poll to the next, in ascending order.
    fn poll_gaps(&self, interval_ms: i64) -> Vec<i64> {
        let mut starts: Vec<_> = self.seconds.iter().map(|second| second * 1000).collect();
        starts.sort_unstable();
        starts.dedup_by(|time, start| !begins_new_poll(*time - *start, interval_ms));
        let mut gaps: Vec<_> = starts.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_unstable();
        gaps
    }

    /// Each row of a subject with its next.
    fn steps(&self) -> Vec<PollStep> {
        let mut steps = Vec::new();
        for sightings in self.subjects.values() {
            let mut sightings = sightings.clone();
            sightings.sort_unstable();
            sightings.dedup_by_key(|sighting| sighting.time);
            steps.extend(sightings.windows(2).map(|pair| PollStep {
                gap_ms: pair[1].time - pair[0].time,
                is_move: pair[1].map != pair[0].map,
            }));
        }
        steps
    }

    /// The gaps that show the interval to be wrong, if any do.
    fn contradicting_gaps(&self, interval_ms: i64) -> Option<Vec<i64>> {
        let of_polls = self.poll_gaps(interval_ms);
        let steps = self.steps();
        let mut of_subjects: Vec<_> = steps.iter().map(|step| step.gap_ms).collect();
        of_subjects.sort_unstable();

        if would_merge_polls(&of_subjects, interval_ms) {
            Some(of_subjects)
        } else if are_further_apart(&of_polls, interval_ms) {
            Some(of_polls)
        } else {
            let is_wrong = would_cut_polls(&of_subjects, &of_polls, interval_ms)
                || (are_moves(&steps, interval_ms) && !is_regular(&of_subjects));
            is_wrong.then_some(of_subjects)
        }
    }
}

/// Most polls would be merged with the next.
fn would_merge_polls(of_subjects: &[i64], interval_ms: i64) -> bool {
    of_subjects.len() >= FEWEST_GAPS
        && share(of_subjects, |gap| !begins_new_poll(*gap, interval_ms)) > 0.5
}

/// Nearly every poll would be followed by an outage, or the polls keep a slower beat.
fn are_further_apart(of_polls: &[i64], interval_ms: i64) -> bool {
    let is_even = is_regular(of_polls);
    let fewest = if is_even { FEWEST_GAPS } else { FEWEST_GAPS + 1 };
    let is_mostly_outage = of_polls.len() >= fewest && share_outages(of_polls, interval_ms) >= 0.9;
    let has_slower_beat = of_polls.len() >= FEWEST_GAPS_OF_A_BEAT
        && is_even
        && share(of_polls, |gap| gap * 2 >= interval_ms * 3) >= 0.8;
    is_mostly_outage || has_slower_beat
}

/// Polls that take minutes to write would each be cut into several.
fn would_cut_polls(of_subjects: &[i64], of_polls: &[i64], interval_ms: i64) -> bool {
    of_subjects.len() >= FEWEST_GAPS_OF_SLOW_POLLS
        && share_outages(of_subjects, interval_ms) >= 0.9
        && share_outages(of_polls, interval_ms) >= 0.05
        && is_regular(of_subjects)
}

/// Polls find players where they were, a whole number of intervals later. A log of moves does neither.
fn are_moves(steps: &[PollStep], interval_ms: i64) -> bool {
    let is_on_the_beat = |step: &PollStep| {
        let past = step.gap_ms % interval_ms;
        past.min(interval_ms - past) * 8 <= interval_ms
    };
    steps.len() >= FEWEST_GAPS_OF_A_BEAT
        && share(steps, |step| step.is_move) >= 0.85
        && share(steps, is_on_the_beat) < 0.5
}

fn share_outages(gaps: &[i64], interval_ms: i64) -> f64 {
    share(gaps, |gap| !stands_until_next(*gap, interval_ms))
}

fn share<Item>(items: &[Item], is_counted: impl Fn(&Item) -> bool) -> f64 {
    items.iter().filter(|item| is_counted(item)).count() as f64 / items.len().max(1) as f64
}

fn median(sorted: &[i64]) -> Option<i64> {
    sorted.get(sorted.len().saturating_sub(1) / 2).copied()
}

/// Whether most gaps are within a twentieth of the median.
fn is_regular(sorted: &[i64]) -> bool {
    median(sorted).is_some_and(|usual| share(sorted, |gap| (gap - usual).abs() * 20 <= usual) > 0.5)
}

fn describe_mismatch(whose: &str, gaps: &[i64], interval_ms: i64) -> String {
    let usual = as_flag_value(median(gaps).unwrap_or_default());
    let interval = as_flag_value(interval_ms);
    let trust = format!("If {interval} is right and polls are missing, add --trust-interval");
    if is_regular(gaps) {
        return format!(
            "the polls{whose} are {usual} apart, not {interval}; import them with --interval \
             {usual}. {trust}"
        );
    }
    format!(
        "the rows{whose} come at uneven times, about {usual} apart, not every {interval}. If each \
         is written when a player changes maps, {}. {trust}",
        Shape::Moves.advice()
    )
}

/// A rounded time, as `--interval` takes it.
fn as_flag_value(millis: i64) -> String {
    const MINUTE: i64 = 60;
    let seconds = (millis + 500) / 1000;
    let minutes = (seconds + MINUTE / 2) / MINUTE;
    match seconds {
        _ if seconds < 5 * MINUTE && seconds % MINUTE != 0 => format!("{seconds}s"),
        0 => format!("{millis}ms"),
        _ if minutes % 60 == 0 => format!("{}h", minutes / 60),
        _ => format!("{minutes}m"),
    }
}
