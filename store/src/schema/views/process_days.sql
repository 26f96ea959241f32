-- Where each map has a process of its own, the days on which any ran, from the first to the last.
SELECT DISTINCT s.world, s.day,
    CASE WHEN s.day_start_ms > e.first_ms THEN s.day_start_ms ELSE e.first_ms END AS start_ms,
    CASE WHEN s.day_end_ms < e.last_ms THEN s.day_end_ms ELSE e.last_ms END AS end_ms
FROM maplens.observed_spans s
JOIN (
    SELECT world, MIN(start_ms) AS first_ms, MAX(end_ms) AS last_ms
    FROM maplens.observed_spans
    WHERE day_start_ms IS NOT NULL
    GROUP BY world
) e ON e.world = s.world
WHERE s.day_start_ms IS NOT NULL
