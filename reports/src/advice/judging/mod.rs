//! The evidence for fitted time-outs, and what speaks against them.

pub mod choices;
pub mod frontier;
pub mod gain;
pub mod reason;
pub mod saving;
pub mod validation;
pub mod warnings;
