//! From the settings, a [`Query`] and stored days to the [`History`] and [`Loads`] that questions
//! are asked of, and the tables and units that answers are told in.

mod answer;
mod bosses;
pub(crate) mod cells;
mod check_settings;
mod coverage;
mod crowds;
mod history;
mod host;
mod loads;
mod names;
mod present;
mod profiles;
mod query;
mod reader;
mod reading;
mod scope;
mod settings;
mod stated;
mod suggest;
mod table;
pub mod units;
mod world_days;

pub use answer::{Answer, Coverage};
pub use bosses::KnownBosses;
pub use check_settings::{CheckSettings, DEFAULT_MIN_STALL, DEFAULT_TARGET_LOAD};
pub use coverage::unmatched_catalog;
pub use crowds::{Crowd, Crowds};
pub use history::*;
pub use host::{Declared, HostAbilities, HostSettings, Preset, UnitSizes};
pub use loads::*;
pub use maplens_policy::{Aliases, ByPattern, Globs};
pub use names::Names;
pub use present::{Present, Style};
pub(crate) use present::{serialize_as_text, texts};
pub use profiles::Profiles;
pub use query::{DEFAULT_DAYS, Notice, Query, QuestionError, Result};
pub use reader::{Reader, SIMULATED_SERVER};
pub use reading::{Needs, Reading, View};
pub use scope::{Scope, Selection};
pub use settings::{BUSY_OCCUPANCY, Baseline, Pin, Policy, Settings};
pub use stated::{Prices, StatedSize, StatedSizes};
pub use suggest::did_you_mean;
pub use table::{Align, Block, Column, Digest, DigestItem, Table, TableBuilder};
pub use world_days::{WorldDay, WorldDays};
