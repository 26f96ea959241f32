//! The collector loses nothing and counts nothing twice, whatever happens to it or round it.

mod crashes;
mod crowding;
#[cfg(unix)]
mod monitoring;
mod network;
#[cfg(unix)]
mod problems;
mod proxy;
pub mod recording;
mod sections;
#[cfg(unix)]
mod service;
#[cfg(unix)]
mod watcher;
