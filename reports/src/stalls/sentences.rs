//! Stalls in words, for every answer that tells of them.

use std::fmt::{self, Display, Formatter};

use chrono::{DateTime, Utc};
use maplens_summary::{Blame, Calendar, ListedStall, loop_label};

use super::found::{FoundStalls, StallGroup};
use crate::core::units::{count, counted, millis, percent};
use crate::core::{Block, Table};

/// A part of a stall's time that is smaller than this is not worth its room in a table.
const LEAST_SHARE_SHOWN: f64 = 0.1;

impl Display for StallGroup {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let length = millis(self.total_ms);
        match self.count {
            1 => write!(out, "1 stall, {length}: {}", self.cause),
            many => write!(out, "{} stalls, {length} in all: {}", count(many), self.cause),
        }
    }
}

/// An instant to the second, in the store's time zone.
pub fn exact_time(calendar: Calendar, time: DateTime<Utc>) -> String {
    calendar.local(time.into()).format("%Y-%m-%d %H:%M:%S").to_string()
}

fn place(stall: &ListedStall) -> String {
    loop_label(&stall.server, stall.r#loop.as_deref())
}

/// One stall as a sentence, with its time.
pub fn told(stall: &ListedStall, calendar: Calendar) -> String {
    told_with(stall, &format!(" at {}", exact_time(calendar, stall.at)))
}

/// The same with other words for its time, such as `, 5 s ago`, or with none.
pub fn told_with(stall: &ListedStall, time: &str) -> String {
    let place = place(stall);
    let length = millis(stall.duration_ms);
    let when = match stall.players.filter(|players| *players > 0) {
        Some(players) => format!("{time}, with {} on", counted(players, "player")),
        None => time.to_owned(),
    };
    let cause = &stall.cause;
    if stall.ended {
        format!("{place} froze for {length}{when}: {cause}.")
    } else {
        let verb = if stall.hung { "hung" } else { "froze" };
        format!("{place} {verb}{when}, and had not come back after {length}: {cause}.")
    }
}

/// `blocked 60%, computing 35%`; `None` if that was not measured.
fn thread_time(stall: &ListedStall) -> Option<String> {
    let parts = [
        ("computing", stall.cpu_ms),
        ("blocked", stall.blocked_ms),
        ("waiting for CPU", stall.waiting_for_cpu_ms),
        ("in GC", stall.gc_ms),
    ];
    let shares = parts.into_iter().filter_map(|(name, ms)| Some((name, ms? / stall.duration_ms)));
    let mut shares = Vec::from_iter(shares.filter(|(_, share)| *share >= LEAST_SHARE_SHOWN));
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    let texts = shares.iter().map(|(name, share)| format!("{name} {:.0}%", share * 100.0));
    texts.reduce(|all, next| all + ", " + &next)
}

/// The cause and, if that is no name, the largest part that has one.
fn cause_in_table(stall: &ListedStall) -> String {
    let largest = stall.causes.first().filter(|_| stall.cause.named().is_none());
    let share = largest.map_or(0.0, |part| part.ms / stall.duration_ms);
    match largest.filter(|_| share >= LEAST_SHARE_SHOWN) {
        Some(part) => format!("{}; {} was {}", stall.cause, percent(share), part.in_words),
        None => stall.cause.to_string(),
    }
}

/// The first `top` of some stalls.
pub fn stall_table(stalls: &[ListedStall], calendar: Calendar, top: usize) -> Block {
    let has_many_loops = stalls.windows(2).any(|pair| place(&pair[0]) != place(&pair[1]));
    Table::first(top, stalls)
        .figure("Began", |stall| exact_time(calendar, stall.at))
        .text("Server", |stall| has_many_loops.then(|| place(stall)))
        .figure("Length", |stall| {
            let length = millis(stall.duration_ms);
            if stall.ended { length } else { format!("over {length}") }
        })
        .figure("Players", |stall| stall.players.map(|players| count(players.into())))
        .text("Thread was", |stall| thread_time(stall))
        .text("Cause", |stall| cause_in_table(stall))
        .done()
}

impl FoundStalls {
    /// The worst stall and how many there were; `None` without any.
    pub fn headline(&self, calendar: Calendar) -> Option<String> {
        let worst = self.stalls.iter().find(|stall| stall.hung).or(self.stalls.first());
        let total = millis(self.stalled_ms?);
        match (worst.map(|stall| told(stall, calendar)), self.count?) {
            (_, 0) => None,
            (Some(only), 1) => Some(only),
            (Some(worst), all) => Some(format!(
                "{worst} That was the worst of {} stalls, {total} in all.",
                count(all)
            )),
            (None, all) => Some(format!("{}, {total} in all.", counted(all, "stall"))),
        }
    }

    /// A sentence for each of the first `most` causes, and one for the rest. A single stall needs none.
    pub fn by_cause(&self, most: usize) -> Vec<String> {
        if self.count == Some(1) {
            return Vec::new();
        }
        let has_many_servers = self.groups.windows(2).any(|pair| pair[0].server != pair[1].server);
        let (first, rest) = self.groups.split_at(most.min(self.groups.len()));
        let mut sentences = Vec::from_iter(first.iter().map(|group| {
            if has_many_servers {
                format!("On {}, {group}.", group.server)
            } else {
                format!("{group}.")
            }
        }));
        if !rest.is_empty() {
            let stalls = counted(rest.iter().map(|group| group.count).sum::<u64>(), "more stall");
            sentences.push(format!("{stalls} had {}.", counted(rest.len(), "other cause")));
        }
        if self.not_listed() > 0 {
            let shorter = counted(self.not_listed(), "shorter stall");
            sentences.push(format!("In a storm, {shorter} could only be counted."));
        }
        sentences
    }

    /// What it would have taken to name the causes that are missing.
    pub fn not_measured(&self) -> Option<String> {
        let is_unnamed = |stall: &&ListedStall| {
            matches!(stall.cause, Blame::Unknown | Blame::UnnamedBlocking | Blame::UnnamedComputing)
        };
        let unnamed = Vec::from_iter(self.stalls.iter().filter(is_unnamed));
        if unnamed.is_empty() {
            return None;
        }
        let stalls = if self.stalls.len() == 1 {
            "that stall".to_owned()
        } else {
            counted(unnamed.len(), "stall")
        };
        let mut text = format!(
            "In {stalls}, most of the time was outside every tick, load and activity that the server reported."
        );
        if unnamed.iter().any(|stall| stall.cpu_ms.is_none()) {
            text +=
                " Whether it was computing, waiting for a processor or blocked was not measured.";
        }
        Some(text)
    }
}
