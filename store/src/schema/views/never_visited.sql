SELECT m.world, m.map_name AS map, m.map_key, o.observed_minutes,
    CASE
        WHEN v.last_visited_at IS NULL OR m.last_pruned_visit_at > v.last_visited_at
        THEN m.last_pruned_visit_at
        ELSE v.last_visited_at
    END AS last_visited_at
FROM maplens.maps m
JOIN maplens.recent_days w ON w.world = m.world
JOIN (
    SELECT d.world, d.map_key, SUM(d.observed_minutes) AS observed_minutes
    FROM maplens.observed_days d
    JOIN maplens.recent_days r ON r.world = d.world AND d.day >= r.first_day
    GROUP BY d.world, d.map_key
) o ON o.world = m.world AND o.map_key = m.map_key
LEFT JOIN (
    SELECT world, map_key, MAX(last_visited_at) AS last_visited_at, MAX(day) AS last_day
    FROM maplens.map_days
    WHERE visits > 0 OR player_minutes > 0
    GROUP BY world, map_key
) v ON v.world = m.world AND v.map_key = m.map_key
WHERE v.last_day IS NULL OR v.last_day < w.first_day
