//! Lets a game server follow a maplens policy.

#![deny(missing_docs)]

mod action;
#[doc(hidden)]
#[allow(missing_docs, reason = "no host uses it")]
pub mod decide;
#[doc(hidden)]
#[allow(missing_docs, reason = "no host uses it")]
pub mod policy;

pub use action::Action;
