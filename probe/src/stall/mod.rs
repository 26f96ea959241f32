//! The hooks' side of stalls: what they leave for the drain to explain.
//!
//! Both stores here have a mutex in each slot, but nobody ever waits on one. They only `try_lock`,
//! which is one compare-and-swap, and pass over a slot that is busy. With no waiter to wake,
//! unlocking makes no system call either.

mod evidence;
mod inbox;
mod long_costs;

pub(crate) use evidence::{MAX_LANES, RoundEvidence, Source, Stretch};
pub(crate) use inbox::{MAX_STALLS, StallInbox};
pub(crate) use long_costs::{LongCostKind, LongCosts};
