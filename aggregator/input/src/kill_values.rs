//! Tells a count of kills or NPC uses from the id of a mob or an NPC in its place.

use std::ops::Range;
use std::str::FromStr;

use crate::error::Fault;

/// What a number in the value of a `kill` or `npc` row is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KillValue {
    /// How many there were.
    Count,
    /// Which mob or NPC it was; the row counts once.
    Id,
}

impl FromStr for KillValue {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "count" => Ok(Self::Count),
            "id" => Ok(Self::Id),
            _ => Err("expected count or id"),
        }
    }
}

/// One player kills no more in one row, even with a spell that hits a whole screen.
const MOST_BY_ONE_PLAYER: u64 = 99;
/// Where games number their mobs.
const USUAL_IDS: Range<u64> = 1000..1_000_000;

const WAYS_OUT: &str = "say what such numbers are with --kill-value id or --kill-value count";

pub struct KillValues {
    stated: Option<KillValue>,
    /// How many values have looked like ids.
    like_ids: u64,
    has_plain_count: bool,
}

impl KillValues {
    pub fn new(stated: Option<KillValue>) -> Self {
        Self { stated, like_ids: 0, has_plain_count: false }
    }

    pub fn are_ids(&self) -> bool {
        self.stated == Some(KillValue::Id)
    }

    /// Refuses a number that is too large to be the count that it is taken for.
    pub fn check(&mut self, value: u64, has_player: bool) -> Result<(), Fault> {
        if self.stated.is_some() {
            return Ok(());
        }
        if has_player && value > MOST_BY_ONE_PLAYER {
            return Err(Fault::File(format!(
                "the value {value} would count {value} times for one player, and may be the id of \
                 a mob or an NPC; {WAYS_OUT}"
            )));
        }
        if !USUAL_IDS.contains(&value) {
            self.has_plain_count = true;
        } else if !value.is_multiple_of(100) {
            self.like_ids += 1;
        }
        Ok(())
    }

    /// Counts are sometimes small. Gives the cause for refusing a file in which none is.
    pub fn doubt(&self) -> Option<String> {
        (self.like_ids > 1 && !self.has_plain_count).then(|| {
            format!(
                "every value of a kill or npc row is {} or more, and may be the id of a mob or an \
                 NPC; {WAYS_OUT}",
                USUAL_IDS.start
            )
        })
    }
}
