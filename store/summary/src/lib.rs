//! The mergeable day summaries that every stage of maplens shares.
