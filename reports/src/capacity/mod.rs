//! Load, and the questions of capacity planners and of the morning after.
