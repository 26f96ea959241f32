//! Turns maplens spools and imported files into day summaries.
