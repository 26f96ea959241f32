-- Each span counts for what it adds to those that start before it, so time in which two servers
-- observed a map counts once.
SELECT world, day, map_key,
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
        SELECT s.world, s.day, r.map_key, s.start_ms, s.end_ms
        FROM maplens.observed_spans s
        JOIN maplens.run_maps r
            ON r.world = s.world AND r.run = s.run AND r.server = s.server AND r.origin = s.origin
        UNION ALL
        -- Polls observe the catalog's maps too.
        SELECT s.world, s.day, m.map_key, s.start_ms, s.end_ms
        FROM maplens.observed_spans s
        JOIN maplens.maps m ON m.world = s.world
        WHERE s.origin IN ('presence', 'counts') AND m.in_catalog = CAST(1 AS bit)
            AND (m.added_on IS NULL OR m.added_on <= s.day)
            AND (m.retired_on IS NULL OR m.retired_on > s.day)
    ) spans
) ordered
GROUP BY world, day, map_key
