-- The runs that could have shown players, and whether they could on the catalog's maps too.
SELECT r.world, r.server, r.origin, r.run,
    CASE
        WHEN r.origin IN ('probe', 'events') THEN 0
        WHEN n.named IS NULL OR 3 * n.listed >= n.named OR 3 * n.listed >= c.listed THEN 1
        ELSE 0
    END AS sees_catalog
FROM (
    SELECT world, server, origin, run, MAX(day) AS last_day
    FROM maplens.server_days
    GROUP BY world, server, origin, run
) r
LEFT JOIN (
    SELECT world, server, origin, MIN(CASE WHEN had_players = 1 THEN day END) AS first_player_day
    FROM (
        SELECT world, server, origin, day,
            CASE WHEN visits > 0 OR occupied_minutes > 0 THEN 1 ELSE 0 END AS had_players
        FROM maplens.map_days
        UNION ALL
        SELECT world, server, origin, day, 0 FROM maplens.server_days WHERE tick_count > 0
    ) reports
    GROUP BY world, server, origin
) p ON p.world = r.world AND p.server = r.server AND p.origin = r.origin
LEFT JOIN (
    SELECT s.world, s.server, s.origin, COUNT(*) AS named, SUM(m.is_listed) AS listed
    FROM maplens.run_maps s
    JOIN maplens.shown_maps m ON m.world = s.world AND m.stored_key = s.map_key
    WHERE s.origin NOT IN ('probe', 'events')
    GROUP BY s.world, s.server, s.origin
) n ON n.world = r.world AND n.server = r.server AND n.origin = r.origin
LEFT JOIN (
    SELECT world, COUNT(*) AS listed FROM maplens.maps WHERE in_catalog = CAST(1 AS bit) GROUP BY world
) c ON c.world = r.world
WHERE r.origin NOT IN ('probe', 'events') OR p.world IS NULL OR p.first_player_day <= r.last_day
