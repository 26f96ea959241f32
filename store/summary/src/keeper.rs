//! What a keeper decided, and under which policy.

use serde::{Deserialize, Serialize};

use crate::{Action, Merge, Timestamp};

/// A step that a keeper had its host take or, in shadow mode, would have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct KeeperDecision {
    pub at: Timestamp,
    pub action: Action,
    pub is_shadow: bool,
}

/// One map's, in time order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decisions(Vec<KeeperDecision>);

impl Decisions {
    pub fn all(&self) -> &[KeeperDecision] {
        &self.0
    }

    pub fn add(&mut self, decision: KeeperDecision) {
        self.0.insert(self.0.partition_point(|held| *held <= decision), decision);
    }
}

impl Merge for Decisions {
    fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|decision| self.add(*decision));
    }
}

/// A keeper notes its policy at each switch, and each quarter hour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PolicyInForce {
    pub at: Timestamp,
    pub version: u64,
    pub is_shadow: bool,
}
