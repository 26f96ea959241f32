//! How much load the servers can take, and what a patch did to it.

pub mod compare;
mod rows;
pub mod split;
