SELECT u.world, u.day, u.map, u.map_key, u.visits,
    u.player_minutes / NULLIF(u.visits, 0) AS mean_visit_minutes,
    CASE
        WHEN w.sessions IS NULL THEN NULL
        WHEN u.visits > COALESCE(a.moves, 0) THEN u.visits - COALESCE(a.moves, 0)
        ELSE 0
    END AS session_ends
FROM maplens.daily_usage u
LEFT JOIN maplens.world_days w ON w.world = u.world AND w.day = u.day
LEFT JOIN (
    SELECT f.world, f.day, s.map_key, CAST(SUM(f.moves) AS bigint) AS moves
    FROM maplens.map_flows f
    JOIN maplens.shown_maps s ON s.world = f.world AND s.stored_key = f.from_key
    GROUP BY f.world, f.day, s.map_key
) a ON a.world = u.world AND a.day = u.day AND a.map_key = u.map_key
WHERE u.visits > 0
