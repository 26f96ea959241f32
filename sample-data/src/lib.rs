//! A seeded simulator of a game world, for the maplens demo, tests and benchmarks.
