//! A stall as `lag`, `top`, `sql` and alerts list it. Its fields are its JSON keys.

use chrono::{DateTime, Utc};
use serde::{Serialize, Serializer};

use crate::{Blame, Stall, StallCause, millis};

/// A part of a stall that the host named.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ListedCause {
    pub map: Option<String>,
    pub phase: Option<String>,
    pub activity: Option<String>,
    pub ms: f64,
    #[serde(skip)]
    pub in_words: String,
}

/// The figures are those of [`Stall`]. One that was not measured is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ListedStall {
    /// Its start.
    pub at: DateTime<Utc>,
    pub duration_ms: f64,
    pub ended: bool,
    /// It went on for a long time, and no end was reported.
    pub hung: bool,
    pub server: String,
    pub r#loop: Option<String>,
    pub players: Option<u32>,
    pub cpu_ms: Option<f64>,
    pub waiting_for_cpu_ms: Option<f64>,
    pub blocked_ms: Option<f64>,
    pub gc_ms: Option<f64>,
    /// What it is put down to. JSON has it in words.
    pub cause: Blame,
    /// This and the next two are the names in that, as far as it has any.
    pub map: Option<String>,
    pub phase: Option<String>,
    pub activity: Option<String>,
    /// The largest first.
    pub causes: Vec<ListedCause>,
}

impl Serialize for Blame {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl ListedCause {
    fn new(cause: &StallCause) -> Self {
        Self {
            map: cause.map.as_ref().map(ToString::to_string),
            phase: cause.phase.as_deref().map(str::to_owned),
            activity: cause.activity.as_deref().map(str::to_owned),
            ms: millis(cause.nanos),
            in_words: cause.to_string(),
        }
    }
}

impl ListedStall {
    pub fn new(server: &str, stall: &Stall) -> Self {
        let blame = stall.blame();
        let named = ListedCause::new(blame.named().unwrap_or(&StallCause::default()));
        Self {
            at: stall.start.to_utc(),
            duration_ms: millis(stall.duration_ns),
            ended: stall.ended,
            hung: stall.is_hung(),
            server: server.to_owned(),
            r#loop: stall.loop_name.as_deref().map(str::to_owned),
            players: stall.players,
            cpu_ms: stall.thread.cpu_ns.map(millis),
            waiting_for_cpu_ms: stall.thread.waiting_for_cpu_ns.map(millis),
            blocked_ms: stall.thread.blocked_ns.map(millis),
            gc_ms: stall.thread.gc_ns.map(millis),
            cause: blame,
            map: named.map,
            phase: named.phase,
            activity: named.activity,
            causes: stall.blamed().iter().map(ListedCause::new).collect(),
        }
    }
}
