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
    -- The peak of several rows together is at least the highest of them, and at least their mean.
    CASE
        WHEN SUM(u.observed_minutes) > 0 AND SUM(u.peak_players) > MAX(u.peak_players)
            AND SUM(u.player_minutes) > MAX(u.peak_players) * SUM(u.observed_minutes)
        THEN CAST(CEILING(SUM(u.player_minutes) / SUM(u.observed_minutes) - 0.000001) AS bigint)
        ELSE MAX(u.peak_players)
    END AS peak_players,
    CAST(CASE WHEN SUM(u.peak_players) > MAX(u.peak_players) THEN 1 ELSE 0 END AS bit)
        AS peak_is_lower_bound
FROM (
    SELECT world, day, map_key, observed_minutes, 0 AS visits, 0 AS unique_players,
        0 AS player_minutes, 0 AS active_minutes, 0 AS peak_players, 0 AS only_counted
    FROM maplens.observed_days
    UNION ALL
    SELECT d.world, d.day, s.map_key, 0, d.visits, d.unique_players,
        d.player_minutes, d.active_minutes, d.peak_players,
        CASE WHEN d.origin = 'counts' AND d.player_minutes > 0 THEN 1 ELSE 0 END
    FROM maplens.map_days d
    JOIN maplens.shown_maps s ON s.world = d.world AND s.stored_key = d.map_key
) u
JOIN (SELECT DISTINCT world, map_key, map_name FROM maplens.shown_maps) m
    ON m.world = u.world AND m.map_key = u.map_key
GROUP BY u.world, u.day, m.map_name, u.map_key
HAVING SUM(u.observed_minutes) > 0 OR SUM(u.visits) > 0 OR SUM(u.player_minutes) > 0
