//! When a server was slow, and why.

pub mod found;
pub mod lag;
mod rows;
pub mod sentences;
