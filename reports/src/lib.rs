//! Answers and advice from maplens day summaries.
