//! The views, in T-SQL that DuckDB runs too after a few substitutions. Each may use those before it.

/// The views that have changed, or use one that has, each with the last schema version in which it
/// did. They are in an order for dropping.
pub(super) const OUTDATED_VIEWS: [(&str, i64); 6] = [
    ("expensive", 3),
    ("never_visited", 3),
    ("daily_cost", 3),
    ("daily_usage", 3),
    ("observed_days", 3),
    ("recent_days", 3),
];

pub(crate) const VIEWS: [(&str, &str); 13] = [
    ("recent_days", include_str!("views/recent_days.sql")),
    ("shown_maps", include_str!("views/shown_maps.sql")),
    ("observing_runs", include_str!("views/observing_runs.sql")),
    ("process_days", include_str!("views/process_days.sql")),
    ("observed_days", include_str!("views/observed_days.sql")),
    ("daily_usage", include_str!("views/daily_usage.sql")),
    ("daily_cost", include_str!("views/daily_cost.sql")),
    ("never_visited", include_str!("views/never_visited.sql")),
    ("expensive", include_str!("views/expensive.sql")),
    ("world_days", include_str!("views/world_days.sql")),
    ("flows", include_str!("views/flows.sql")),
    ("daily_visits", include_str!("views/daily_visits.sql")),
    ("stalls", include_str!("views/stalls.sql")),
];
