//! A lock-free probe that records how a game server's maps are used and what they cost.

#[doc(hidden)]
pub mod spool;
