//! From the settings, a [`Query`] and stored days to the [`History`] and [`Loads`] that questions
//! are asked of, and the tables and units that answers are told in.

mod aliases;
mod answer;
pub(crate) mod cells;
mod check_settings;
mod crowds;
mod globs;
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

pub use aliases::{AliasError, Aliases};
pub use answer::{Answer, Coverage};
pub use check_settings::{CheckSettings, DEFAULT_TARGET_LOAD};
pub use crowds::{Crowd, Crowds};
pub use globs::Globs;
pub use history::*;
pub use host::{Declared, HostAbilities, HostSettings, Preset, UnitSizes};
pub use loads::*;
pub use names::Names;
pub use present::{Present, Style};
pub(crate) use present::{serialize_as_text, texts};
pub use profiles::Profiles;
pub use query::{Notice, Query, QuestionError, Result};
pub use reader::{Reader, SIMULATED_SERVER};
pub use reading::{Needs, Reading, View};
pub use scope::{Scope, Selection};
pub use settings::{BUSY_OCCUPANCY, Baseline, Policy, Settings};
pub use stated::{Prices, StatedSize, StatedSizes};
pub use suggest::did_you_mean;
pub use table::{Align, Block, Column, Table, TableBuilder};
pub use world_days::{WorldDay, WorldDays};
