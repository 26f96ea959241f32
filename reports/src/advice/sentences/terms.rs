//! The words for a goal and its figures, which depend on the host and on what is measured.

use std::fmt::{self, Display, Formatter};

use crate::advice::{MemoryBudget, Reached, StatedGoal, Terms, TunedStep};
use crate::core::serialize_as_text;
use crate::core::units::{bytes, count, number, percent};

serialize_as_text!(StatedGoal, Reached);

impl Terms {
    /// The first where the host unloads, the second where it only evicts.
    pub(super) fn either<T>(self, unloading: T, evicting: T) -> T {
        if self.tuned == TunedStep::Unload { unloading } else { evicting }
    }

    /// What a returning player waits for.
    pub(super) fn wait(self) -> &'static str {
        self.either("cold load", "respawn")
    }

    /// The state of a map that the tuned step has not reached.
    pub(super) fn held(self) -> &'static str {
        self.either("loaded", "holding their mobs")
    }

    pub(super) fn amount(self, amount: MemoryBudget) -> String {
        match (amount, self.knows_memory) {
            (MemoryBudget::Bytes(size), _) => format!("{} of memory", bytes(size)),
            (MemoryBudget::Share(share), true) => {
                format!("{} of the memory of always loaded", percent(share))
            }
            (MemoryBudget::Share(share), false) => {
                format!("{} of the maps {}", percent(share), self.held())
            }
            (MemoryBudget::Maps(maps), true) => format!("the memory of {} maps", number(maps)),
            (MemoryBudget::Maps(maps), false) => format!("{} maps {}", number(maps), self.held()),
        }
    }
}

impl Display for StatedGoal {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self(goal, terms) = *self;
        let wait = terms.wait();
        let held = terms.held();
        let peak = goal.peak_memory.map(|most| format!("{} at the peak", terms.amount(most)));
        let mean = goal.mean_memory.map(|most| format!("{} on average", terms.amount(most)));
        let budget = peak.into_iter().chain(mean).reduce(|peak, mean| format!("{peak} and {mean}"));
        match (budget, goal.max_cold_loads.map(number), terms.knows_memory) {
            (None, None, true) => {
                write!(out, "the fewest {wait}s in no more memory than the baseline uses")
            }
            (None, None, false) => {
                write!(out, "the fewest {wait}s with no more maps {held} than under the baseline")
            }
            (Some(budget), None, _) => write!(out, "the fewest {wait}s with {budget}"),
            (None, Some(most), true) => {
                write!(out, "the least memory with at most {most} {wait}s a day")
            }
            (None, Some(most), false) => {
                write!(out, "the fewest maps {held} with at most {most} {wait}s a day")
            }
            (Some(budget), Some(most), _) => {
                write!(out, "at most {most} {wait}s a day with {budget}")
            }
        }?;
        goal.max_loaded.iter().try_for_each(|most| {
            write!(out, ", and at most {} loaded at once", count(most.get().into()))
        })
    }
}

impl Display for Reached {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let daily = number(self.cold_loads_per_day);
        let memory = self.terms.amount(self.memory);
        let when = if self.is_peak { "at the peak" } else { "on average" };
        write!(out, "{daily} {}s a day with {memory} {when}", self.terms.wait())?;
        self.peak_maps
            .iter()
            .try_for_each(|peak| write!(out, ", and {} loaded at once", count(*peak)))
    }
}
