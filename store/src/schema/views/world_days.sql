SELECT o.world, o.day,
    -- Players and peaks cannot be added up over servers without the summaries.
    CASE WHEN p.world IS NULL THEN 0 WHEN p.sources = 1 THEN p.unique_players END AS unique_players,
    COALESCE(p.player_minutes, 0) / o.observed_minutes AS mean_players,
    CASE WHEN p.world IS NULL THEN 0 WHEN p.sources = 1 THEN p.peak_players END AS peak_players,
    CASE WHEN p.world IS NULL THEN 0 WHEN p.sources = p.with_sessions THEN p.sessions END AS sessions,
    COALESCE(p.player_minutes, 0) AS player_minutes,
    o.observed_minutes
FROM (
    -- As in observed_days, time that two servers observed counts once.
    SELECT world, day,
        CAST(SUM(CASE
            WHEN covered_ms IS NULL OR covered_ms <= start_ms THEN end_ms - start_ms
            WHEN covered_ms < end_ms THEN end_ms - covered_ms
            ELSE 0
        END) AS double precision) / 60000 AS observed_minutes
    FROM (
        SELECT world, day, start_ms, end_ms,
            MAX(end_ms) OVER (
                PARTITION BY world, day ORDER BY start_ms, end_ms
                ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
            ) AS covered_ms
        FROM (
            SELECT s.world, s.day, s.start_ms, s.end_ms
            FROM maplens.observed_spans s
            JOIN maplens.observing_runs r
                ON r.world = s.world AND r.server = s.server AND r.origin = s.origin AND r.run = s.run
            UNION ALL
            SELECT world, day, start_ms, end_ms FROM maplens.process_days
        ) spans
    ) ordered
    GROUP BY world, day
) o
LEFT JOIN (
    SELECT m.world, m.day, COUNT(*) AS sources, COUNT(d.sessions) AS with_sessions,
        SUM(m.player_minutes) AS player_minutes, MAX(d.unique_players) AS unique_players,
        MAX(d.peak_players) AS peak_players, CAST(SUM(d.sessions) AS bigint) AS sessions
    FROM (
        SELECT world, day, server, origin, SUM(player_minutes) AS player_minutes
        FROM maplens.map_days
        WHERE visits > 0 OR player_minutes > 0
        GROUP BY world, day, server, origin
    ) m
    LEFT JOIN maplens.player_days d
        ON d.world = m.world AND d.day = m.day AND d.server = m.server AND d.origin = m.origin
    GROUP BY m.world, m.day
) p ON p.world = o.world AND p.day = o.day
