//! Tasks and admissions as plain values. This serves maplens' own C interface, and is not a promise.

use std::time::SystemTime;

use maplens_probe::Map;

pub use crate::runtime::Outcome;
use crate::{Keeper, Readiness, Task};

/// Leaves the task under way, for [`finish`] to end.
pub fn into_ticket(mut task: Task) -> u64 {
    task.runtime = None;
    task.handout.ticket
}

/// False if the ticket is no longer the map's.
pub fn finish(keeper: &Keeper, map: &Map, ticket: u64, outcome: Outcome) -> bool {
    keeper.runtime.finish(keeper.probe.id_of(map), ticket, outcome)
}

/// An admission that only [`let_go`] ends.
pub fn hold(keeper: &Keeper, map: &Map) -> bool {
    keeper.runtime.lock().hold(keeper.probe.id_of(map))
}

/// Ends one [`hold`].
pub fn let_go(keeper: &Keeper, map: &Map) {
    keeper.runtime.lock().let_go(keeper.probe.id_of(map));
}

/// As [`Admission::readiness`](crate::Admission::readiness).
pub fn readiness(keeper: &Keeper, map: &Map) -> Readiness {
    Readiness::of(&keeper.runtime, keeper.probe.id_of(map))
}

/// Unix milliseconds, rounded up.
pub fn unix_ms(time: SystemTime) -> i64 {
    crate::bosses::unix_ms(time)
}

/// Held between the years 1970 and 2262.
pub fn system_time(unix_ms: i64) -> SystemTime {
    crate::bosses::system_time(unix_ms)
}
