//! Which maps to keep loaded, and what would have happened.
//!
//! [`backtest`] replays a policy over a history. [`recommend`] chooses one: it measures each map's
//! trade-off `curve`, turns that into a `forecast`, and lets `allocate` share out the memory.

mod allocate;
mod backtest;
mod bursts;
mod costs;
mod curve;
mod eviction;
mod explain;
mod forecast;
mod frontier;
mod global;
mod goal;
mod plan;
mod policy_file;
mod previous;
mod recommend;
mod recommendation;
mod replay;
mod score;
mod tables;
mod timeouts;
mod trade_off;
mod validation;
mod verdict;
mod weights;
mod world;

pub use backtest::{Backtest, Tested, backtest};
pub use bursts::{DailyPeaks, WeeklyBurst};
pub use frontier::{CurvePoint, WorldCurve};
pub use goal::{Goal, MemoryBudget, NoMemoryFigures};
pub use policy_file::{PolicyFile, PolicyFileError};
pub use recommend::{Options, PARTS, recommend, recommend_with};
pub use recommendation::{Confidence, MapAdvice, Recommendation};
pub use score::Score;
pub use trade_off::WithTradeOff;
pub use validation::Validation;
pub use weights::WeightSource;
