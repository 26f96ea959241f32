//! The maplens command.
fn main() {}
