//! Whether servers keep up, and whether maps' runtimes behave.
//!
//! A [`LoadRecorder`] is shown the same days as a history, and gives the [`Loads`] that
//! [`split`], [`lag`] and [`audit`] work from.

mod audit;
mod compare;
mod lag;
mod loads;
mod partitions;
mod plan;
mod split;

pub use audit::{Audit, AuditOptions, Finding, FindingKind, audit};
pub use compare::{ComparedMap, Comparison, DEFAULT_RISE, Side, compare};
pub use lag::{Lag, LagMap, LagQuarter, lag};
pub use loads::{LoadRecorder, Loads, QuarterLoad, ServerLoad};
pub use partitions::{PartitionError, Partitions};
pub use split::{HeavyMap, Move, PlayerRange, ServerPlan, Split, SplitOptions, split};
