//! The views, in T-SQL that DuckDB runs too after a few substitutions. Each may use those before it.

/// The views of format 1 that have changed since, or use one that has, in an order for dropping.
pub(super) const OUTDATED_VIEWS: [&str; 3] = ["never_visited", "daily_usage", "observed_days"];

pub(crate) const VIEWS: [(&str, &str); 6] = [
    ("recent_days", include_str!("views/recent_days.sql")),
    ("observed_days", include_str!("views/observed_days.sql")),
    ("daily_usage", include_str!("views/daily_usage.sql")),
    ("daily_cost", include_str!("views/daily_cost.sql")),
    ("never_visited", include_str!("views/never_visited.sql")),
    ("expensive", include_str!("views/expensive.sql")),
];
