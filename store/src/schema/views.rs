//! The views, in T-SQL that DuckDB runs too after a few substitutions. Each may use those before it.

pub(super) const VIEWS: [(&str, &str); 5] = [
    ("recent_days", include_str!("views/recent_days.sql")),
    ("observed_days", include_str!("views/observed_days.sql")),
    ("daily_usage", include_str!("views/daily_usage.sql")),
    ("never_visited", include_str!("views/never_visited.sql")),
    ("expensive", include_str!("views/expensive.sql")),
];
