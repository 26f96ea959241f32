//! The day summaries that every stage of maplens shares. Pure types: no I/O.
//!
//! Everything here can be [merged](Merge) in any order and any grouping with the same result,
//! which is what makes late files, repeated commits and many writers safe.
//!
//! These types are stored with postcard, so the order of their fields and variants is part of the
//! store's format.

mod activities;
mod attendance;
mod batch;
mod blame;
mod by_loop;
mod calendar;
mod headcount;
mod histogram;
mod host;
mod keeper;
mod lifecycle;
mod listed_stall;
mod load;
mod map_day;
mod map_facts;
mod moves;
mod overruns;
mod players;
mod quarters;
mod range_set;
mod server_day;
mod source;
mod stalls;

use std::collections::BTreeMap;

pub use activities::{Activities, ActivityCosts};
pub use attendance::Attendance;
pub use batch::{
    Batch, DayRows, MapDayKey, Naming, Origin, Registration, RunKey, ServerDayKey, absorb, split_at,
};
pub use blame::Blame;
pub use by_loop::{LoopName, loop_label};
pub use calendar::{Calendar, Day, Window};
pub use headcount::Headcount;
pub use histogram::TickHistogram;
pub use keeper::{Decisions, KeeperDecision, PolicyInForce};
pub use lifecycle::{BossChange, BossEvent, Change, Lifecycle, LifecycleEvent};
pub use listed_stall::{ListedCause, ListedStall};
pub use load::{Activity, Budget, Load, RoundCount};
pub use map_day::{MapDay, MapQuarter, Parts, TickTotals, Totals, Transitions};
pub use map_facts::{CatalogEntry, MapFacts};
pub use maplens_spool::{
    Action, DAY_MS, Drops, Figure, HOUR_MS, Host, KeeperNote, KeeperReport, LoadOutcome,
    MAX_NAME_CHARS, MINUTE_MS, MapName, NameError, Promise, QUARTER_MS, Quarter, Residency,
    SAME_VISIT_MS, Span, Step, Steps, Timeouts, Timestamp, checked_name, millis, minutes,
};
pub use moves::{Flow, Flows, MOVES_STEP_MS, Moves, PARTS_OF_A_GAP};
pub use players::Players;
pub use quarters::Quarters;
pub use range_set::{Intervals, RangeSet};
pub use server_day::{LoopDay, LostFrames, ServerDay, ServerQuarter, StayLengths};
pub use source::{Source, SourceError};
pub use stalls::{MOST_STALLS_AN_HOUR, Stall, StallCause, StallCount, Stalls, ThreadTime};

/// Takes in another value. Commutative and associative; `Default` changes nothing.
pub trait Merge {
    /// Adds `other` to `self`.
    fn merge(&mut self, other: &Self);
}

/// A count or an amount: merging adds.
impl Merge for u64 {
    fn merge(&mut self, other: &Self) {
        *self = self.saturating_add(*other);
    }
}

impl<Value: Merge> Merge for Box<Value> {
    fn merge(&mut self, other: &Self) {
        Value::merge(self, other);
    }
}

impl<Key: Ord + Clone, Value: Merge + Default> Merge for BTreeMap<Key, Value> {
    fn merge(&mut self, other: &Self) {
        for (key, value) in other {
            self.entry(key.clone()).or_default().merge(value);
        }
    }
}

/// Sums stop at the top of their range: a host's absurd figure must not wrap or panic.
macro_rules! add_fields {
    ($into:ident, $from:ident: $($field:ident),+) => {
        $($into.$field = $into.$field.saturating_add($from.$field);)+
    };
}
use add_fields;
