SELECT m.world, m.map_name AS map, m.map_key, o.observed_minutes,
    CASE
        WHEN v.last_visited_at IS NULL OR m.last_pruned_visit_at > v.last_visited_at
        THEN m.last_pruned_visit_at
        ELSE v.last_visited_at
    END AS last_visited_at
FROM (
    SELECT s.world, s.map_key, s.map_name, MAX(p.last_pruned_visit_at) AS last_pruned_visit_at
    FROM maplens.shown_maps s
    JOIN maplens.maps p ON p.world = s.world AND p.map_key = s.stored_key
    GROUP BY s.world, s.map_key, s.map_name
) m
JOIN (
    SELECT d.world, d.map_key, SUM(d.observed_minutes) AS observed_minutes
    FROM maplens.observed_days d
    JOIN maplens.recent_days r ON r.world = d.world AND d.day BETWEEN r.first_day AND r.last_day
    GROUP BY d.world, d.map_key
) o ON o.world = m.world AND o.map_key = m.map_key
LEFT JOIN (
    SELECT d.world, s.map_key, MAX(d.last_visited_at) AS last_visited_at,
        MAX(CASE WHEN d.day BETWEEN r.first_day AND r.last_day THEN 1 ELSE 0 END) AS is_in_use
    FROM maplens.map_days d
    JOIN maplens.shown_maps s ON s.world = d.world AND s.stored_key = d.map_key
    JOIN maplens.recent_days r ON r.world = d.world
    WHERE d.visits > 0 OR d.player_minutes > 0 OR d.mob_kills > 0 OR d.npc_interactions > 0
    GROUP BY d.world, s.map_key
) v ON v.world = m.world AND v.map_key = m.map_key
WHERE v.is_in_use IS NULL OR v.is_in_use = 0
