//! The views, in T-SQL that DuckDB runs too after a few substitutions. Each may use those before it.

/// The views that have changed, or use one that has, each with the last schema version in which it
/// did. They are in an order for dropping.
pub(super) const OUTDATED_VIEWS: [(&str, i64); 3] =
    [("never_visited", 2), ("daily_usage", 2), ("observed_days", 2)];

pub(crate) const VIEWS: [(&str, &str); 7] = [
    ("recent_days", include_str!("views/recent_days.sql")),
    ("observed_days", include_str!("views/observed_days.sql")),
    ("daily_usage", include_str!("views/daily_usage.sql")),
    ("daily_cost", include_str!("views/daily_cost.sql")),
    ("never_visited", include_str!("views/never_visited.sql")),
    ("expensive", include_str!("views/expensive.sql")),
    ("stalls", include_str!("views/stalls.sql")),
];
