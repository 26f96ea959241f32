//! The evidence for fitted time-outs, and what speaks against them.

pub mod frontier;
pub mod reason;
pub mod validation;
pub mod warnings;
pub mod worth;
