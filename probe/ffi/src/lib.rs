//! The C interface of the maplens probe.
