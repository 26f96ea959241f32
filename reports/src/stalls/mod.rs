//! When a server was slow, and why.

pub mod lag;
mod rows;
