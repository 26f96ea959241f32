//! The keeper's tests, in one program so that it is linked once.
#![cfg(test)]

mod admission;
mod bosses;
mod decisions;
mod kills;
mod policy_files;
mod random_hosts;
mod rig;
mod rounds;
mod watching;
