//! The keeper's tests, in one program so that it is linked once.
#![cfg(test)]

mod decisions;
mod policy_files;
