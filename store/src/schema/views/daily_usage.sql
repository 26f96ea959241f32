SELECT u.world, u.day, m.map_name AS map, u.map_key,
    SUM(u.observed_minutes) AS observed_minutes,
    -- Polls that only count players say nothing of who came.
    CASE WHEN MAX(u.only_counted) = 0 THEN CAST(SUM(u.visits) AS bigint) END AS visits,
    -- Players cannot be added up over servers or content versions without the sketches.
    CASE
        WHEN MAX(u.only_counted) = 1 THEN NULL
        WHEN COUNT(CASE WHEN u.unique_players > 0 THEN 1 END) <= 1 THEN MAX(u.unique_players)
    END AS unique_players,
    SUM(u.player_minutes) AS player_minutes,
    SUM(u.active_minutes) AS active_minutes,
    MAX(u.peak_players) AS peak_players
FROM (
    SELECT world, day, map_key, observed_minutes, 0 AS visits, 0 AS unique_players,
        0 AS player_minutes, 0 AS active_minutes, 0 AS peak_players, 0 AS only_counted
    FROM maplens.observed_days
    UNION ALL
    SELECT world, day, map_key, 0, visits, unique_players,
        player_minutes, active_minutes, peak_players,
        CASE WHEN origin = 'counts' AND player_minutes > 0 THEN 1 ELSE 0 END
    FROM maplens.map_days
) u
JOIN maplens.maps m ON m.world = u.world AND m.map_key = u.map_key
GROUP BY u.world, u.day, m.map_name, u.map_key
HAVING SUM(u.observed_minutes) > 0 OR SUM(u.visits) > 0
