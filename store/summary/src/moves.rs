//! How many came to a map and left it through the day, without who they were.
//!
//! Times are rounded and nothing pairs a departure with an arrival, so no route can be read here.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Merge, Timestamp};

/// Exact times are rounded up to a multiple of this. Polls keep their own times.
pub const MOVES_STEP_MS: i64 = 15_000;
/// What one gap counts for in [`Moves::first_comers`]. A party shares it.
pub const PARTS_OF_A_GAP: u64 = 720;

/// What the forecast needs of a map's day. Ignored players are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moves {
    pub flows: Flows,
    /// The players who found the map empty, by the key of the map that they came straight from.
    pub first_comers: BTreeMap<String, u64>,
}

impl Merge for Moves {
    fn merge(&mut self, other: &Self) {
        other.flows.0.iter().for_each(|flow| self.flows.add(*flow));
        Merge::merge(&mut self.first_comers, &other.first_comers);
    }
}

/// What happened on a map after the step before `at`, up to and including `at`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flow {
    pub at: Timestamp,
    /// Visits that began.
    pub arrivals: u32,
    /// In the number of players. Observed time starts and ends with none, and so does a day.
    pub change: i32,
}

/// In time order, without the steps in which nothing happened.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flows(Vec<Flow>);

impl Flows {
    pub fn steps(&self) -> &[Flow] {
        &self.0
    }

    pub fn add(&mut self, flow: Flow) {
        // Nearly always at the end.
        let later = self.0.iter().rev().take(4).take_while(|held| held.at >= flow.at).count();
        let place = match later {
            4 => self.0.partition_point(|held| held.at < flow.at),
            _ => self.0.len() - later,
        };
        match self.0.get_mut(place).filter(|held| held.at == flow.at) {
            Some(held) => {
                held.arrivals = held.arrivals.saturating_add(flow.arrivals);
                held.change = held.change.wrapping_add(flow.change);
                if (held.arrivals, held.change) == (0, 0) {
                    self.0.remove(place);
                }
            }
            None if (flow.arrivals, flow.change) != (0, 0) => self.0.insert(place, flow),
            None => {}
        }
    }
}

/// As stored. Each step is one byte: four bits for the units of time since the step before, two for
/// arrivals and two for departures. A field with all its bits set has its value in `large`.
#[derive(Serialize, Deserialize)]
struct PackedFlows {
    first: Timestamp,
    unit_ms: i64,
    steps: Vec<u8>,
    large: Vec<i64>,
}

impl Serialize for Flows {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let first = self.0.first().map(|flow| flow.at).unwrap_or_default();
        let unit_ms = self.0.iter().fold(0, |unit, flow| gcd(flow.at - first, unit)).max(1);
        let mut last = first;
        let mut large = Vec::new();
        let mut field = |value: i64, all_set: u8| {
            u8::try_from(value).ok().filter(|small| *small < all_set).unwrap_or_else(|| {
                large.push(value);
                all_set
            })
        };
        let steps = self.0.iter().map(|flow| {
            let units = (flow.at - std::mem::replace(&mut last, flow.at)) / unit_ms;
            let arrivals = i64::from(flow.arrivals);
            let departures = arrivals - i64::from(flow.change);
            field(units, 15) << 4 | field(arrivals, 3) << 2 | field(departures, 3)
        });
        PackedFlows { first, unit_ms, steps: steps.collect(), large }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Flows {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let PackedFlows { first: mut at, unit_ms, steps, large } =
            PackedFlows::deserialize(deserializer)?;
        let mut large = large.into_iter();
        let mut flows = Vec::with_capacity(steps.len());
        let mut field = |bits: u8, all_set: u8| match bits & all_set {
            small if small < all_set => Ok(i64::from(small)),
            _ => large.next().ok_or_else(|| D::Error::custom("a flow is cut short")),
        };
        for step in steps {
            at = at + field(step >> 4, 15)?.saturating_mul(unit_ms);
            let arrivals = field(step >> 2, 3)?;
            let change = arrivals.wrapping_sub(field(step, 3)?);
            flows.push(Flow { at, arrivals: arrivals as u32, change: change as i32 });
        }
        Ok(Self(flows))
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
