-- Each span counts for what it adds to those that start before it, so time in which two servers
-- observed a map counts once.
SELECT o.world, o.day, o.map_key,
    CAST(SUM(CASE
        WHEN covered_ms IS NULL OR covered_ms <= start_ms THEN end_ms - start_ms
        WHEN covered_ms < end_ms THEN end_ms - covered_ms
        ELSE 0
    END) AS double precision) / 60000 AS observed_minutes
FROM (
    SELECT world, day, map_key, start_ms, end_ms,
        MAX(end_ms) OVER (
            PARTITION BY world, day, map_key ORDER BY start_ms, end_ms
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS covered_ms
    FROM (
        SELECT s.world, s.day, m.map_key, s.end_ms,
            CASE WHEN r.added_ms > s.start_ms THEN r.added_ms ELSE s.start_ms END AS start_ms
        FROM maplens.observed_spans s
        JOIN maplens.observing_runs o
            ON o.world = s.world AND o.run = s.run AND o.server = s.server AND o.origin = s.origin
        JOIN maplens.run_maps r
            ON r.world = s.world AND r.run = s.run AND r.server = s.server AND r.origin = s.origin
        JOIN maplens.shown_maps m ON m.world = r.world AND m.stored_key = r.map_key
        -- A map that some polls could not count has spans of its own.
        LEFT JOIN (
            SELECT DISTINCT world, day, server, origin, map_key
            FROM maplens.observed_spans WHERE map_key IS NOT NULL
        ) u ON u.world = s.world AND u.day = s.day AND u.server = s.server AND u.origin = s.origin
            AND u.map_key = r.map_key
        WHERE (s.map_key = r.map_key OR (s.map_key IS NULL AND u.map_key IS NULL))
            AND s.start_ms < s.end_ms AND (r.added_ms IS NULL OR r.added_ms < s.end_ms)
            AND (s.polls_saved_maps IS NULL OR m.is_nosave = 0)
        UNION ALL
        SELECT s.world, s.day, m.map_key, s.end_ms, s.start_ms
        FROM maplens.observed_spans s
        JOIN maplens.observing_runs o
            ON o.world = s.world AND o.run = s.run AND o.server = s.server AND o.origin = s.origin
        JOIN maplens.shown_maps m ON m.world = s.world
        LEFT JOIN (
            SELECT DISTINCT g.world, g.day, g.server, g.origin, n.map_key
            FROM maplens.observed_spans g
            JOIN maplens.shown_maps n ON n.world = g.world AND n.stored_key = g.map_key
        ) u ON u.world = s.world AND u.day = s.day AND u.server = s.server AND u.origin = s.origin
            AND u.map_key = m.map_key
        WHERE s.map_key IS NULL AND u.map_key IS NULL
            AND o.sees_catalog = 1 AND m.in_catalog = CAST(1 AS bit)
            AND (m.added_on IS NULL OR m.added_on <= s.day)
            AND (m.retired_on IS NULL OR m.retired_on > s.day)
            AND (s.polls_saved_maps IS NULL OR m.is_nosave = 0)
        UNION ALL
        -- A map without a process is empty, unless one of its processes lost time that day.
        SELECT p.world, p.day, m.map_key, p.end_ms, p.start_ms
        FROM maplens.process_days p
        JOIN maplens.shown_maps m ON m.world = p.world
        LEFT JOIN (
            SELECT DISTINCT s.world, s.day, n.map_key
            FROM maplens.observed_spans s
            JOIN maplens.run_maps r
                ON r.world = s.world AND r.run = s.run AND r.server = s.server AND r.origin = s.origin
            JOIN maplens.shown_maps n ON n.world = r.world AND n.stored_key = r.map_key
            WHERE s.is_unbroken = CAST(0 AS bit)
        ) b ON b.world = p.world AND b.day = p.day AND b.map_key = m.map_key
        WHERE b.map_key IS NULL AND (m.added_on IS NULL OR m.added_on <= p.day)
            AND (m.retired_on IS NULL OR m.retired_on > p.day)
    ) spans
) o
-- Kills or NPC use with nobody there show that the day's players were missed.
LEFT JOIN (
    SELECT d.world, d.day, m.map_key
    FROM maplens.map_days d
    JOIN maplens.shown_maps m ON m.world = d.world AND m.stored_key = d.map_key
    GROUP BY d.world, d.day, m.map_key
    HAVING (MAX(d.mob_kills) > 0 OR MAX(d.npc_interactions) > 0)
        AND MAX(d.visits) = 0 AND MAX(d.occupied_minutes) = 0
) missed ON missed.world = o.world AND missed.day = o.day AND missed.map_key = o.map_key
WHERE missed.world IS NULL
GROUP BY o.world, o.day, o.map_key
