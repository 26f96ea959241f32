//! Finds the slot with the earliest time, where times change often and nothing may allocate.

use maplens_spool::Timestamp;

use super::{NO_TIME, Slot};

/// A tournament tree: leaves in the second half, and each parent the lesser of its two children.
#[derive(Debug, Default)]
pub(super) struct Earliest(Vec<(Timestamp, Slot)>);

impl Earliest {
    /// The only call that allocates.
    pub fn make_room(&mut self, slots: usize) {
        let leaves = self.0.len() / 2;
        if slots > leaves {
            let larger = vec![(NO_TIME, 0); 2 * slots.next_power_of_two()];
            let old = std::mem::replace(&mut self.0, larger);
            for (slot, &(time, _)) in old[leaves..].iter().enumerate() {
                self.set(slot, time);
            }
        }
    }

    /// [`NO_TIME`] takes the slot out.
    #[inline]
    pub fn set(&mut self, slot: Slot, time: Timestamp) {
        let mut node = self.0.len() / 2 + slot;
        let mut winner = (time, if time == NO_TIME { 0 } else { slot });
        while self.0[node] != winner {
            self.0[node] = winner;
            if node == 1 {
                break;
            }
            winner = winner.min(self.0[node ^ 1]);
            node /= 2;
        }
    }

    /// Of equal times, the lowest slot.
    #[inline]
    pub fn first(&self) -> Option<(Timestamp, Slot)> {
        self.0.get(1).copied().filter(|(time, _)| *time != NO_TIME)
    }
}
