//! Which maps to keep loaded ([`recommend`]), what a policy would have done ([`backtest`]), and what
//! it did ([`outcome`]).
//!
//! - `hosts` finds out what each server does today, and what its keeper would be told.
//! - `replaying` runs the keeper's decision code over the past.
//! - `world` holds the maps that get a policy, what each costs, and what each may be given.
//! - `fitting` chooses the time-outs.
//! - `forecast` fits what may replace them.
//! - `judging` tests that choice on later days, and holds it against today.
//! - `changes` compares one policy with another.

mod backtest;
mod changes;
mod fitting;
mod forecast;
mod hosts;
mod judging;
mod outcome;
mod recommend;
mod recommendation;
mod replaying;
mod residency;
mod rows;
mod sentences;
mod timeouts;
mod trade_off;
mod world;

pub use backtest::*;
pub use changes::*;
pub use fitting::global::{Exempt, GlobalSetting, HostNote};
pub use fitting::goal::{Goal, GoalOutcome, MemoryBudget, Reached, StatedGoal};
pub use forecast::{ForecastTrial, ForecastVerdict, Tried};
pub use hosts::RuleSource;
pub use judging::choices::{Choice, Leaning};
pub use judging::frontier::{CurvePoint, WorldCurve};
pub use judging::reason::{Confidence, Reason};
pub use judging::saving::SavingVerdict;
pub use judging::validation::Validation;
pub use judging::warnings::AdviceWarning;
pub use maplens_policy::{PolicyFile, PolicyFileError};
use maplens_summary::Parts;
pub use outcome::*;
pub use recommend::{RecommendOptions, recommend, recommend_for};
pub use recommendation::*;
pub(crate) use residency::residency;
pub use trade_off::*;
pub use world::bursts::WeeklyBurst;
pub(crate) use world::costs::mean_load_ms;
pub use world::score::Score;
pub use world::tuned_step::TunedStep;
pub use world::weights::WeightSource;

use crate::core::{Needs, View};

pub const NEEDS: Needs = Needs {
    view: View::Runtimes,
    parts: Parts { lifecycle: true, decisions: true, ..Parts::NONE },
    prices: true,
    ..Needs::TOTALS
};
