SELECT d.world, d.day, m.map_name AS map, m.map_key,
    COALESCE(SUM(d.tick_total_ms), 0) + COALESCE(SUM(d.work_ms), 0) AS cost_ms,
    CAST(SUM(d.tick_count) AS bigint) AS tick_count,
    SUM(d.tick_total_ms) AS tick_total_ms,
    MAX(d.tick_max_ms) AS tick_max_ms,
    SUM(d.work_ms) AS work_ms,
    SUM(d.cpu_ms) AS cpu_ms,
    MAX(d.memory_bytes) AS memory_bytes,
    SUM(d.player_minutes) AS player_minutes
FROM maplens.map_days d
JOIN maplens.shown_maps m ON m.world = d.world AND m.stored_key = d.map_key
GROUP BY d.world, d.day, m.map_name, m.map_key
HAVING COUNT(d.tick_total_ms) + COUNT(d.work_ms) > 0
