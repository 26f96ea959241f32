//! Activities: what a loop is doing, as its host names it.

mod name;
mod query;
mod stack;
mod table;

pub(crate) use name::Name;
pub(crate) use query::without_literals;
pub(crate) use stack::{ActivityStack, Doing, MAX_DEPTH};
pub use table::Activity;
pub(crate) use table::ActivityTable;
