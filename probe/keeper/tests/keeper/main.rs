//! The keeper's tests, in one program so that it is linked once.
#![cfg(test)]

mod admission;
mod bosses;
mod decisions;
mod hosts;
mod kills;
mod policy_files;
mod random_hosts;
mod rig;
mod rounds;
mod settings_changes;
mod watching;
