SELECT s.world, s.day, s.server, s.loop_name, s.started_at, s.duration_ms, s.ended, s.players,
    s.cpu_ms, s.waiting_for_cpu_ms, s.blocked_ms, s.gc_ms,
    m.map_name AS map, m.map_key, s.phase, s.activity, s.cause_ms
FROM (
    SELECT r.*, ROW_NUMBER() OVER (
        PARTITION BY r.world, r.server, r.loop_name, r.started_at
        ORDER BY r.ended DESC, r.duration_ms DESC) AS report_number
    FROM maplens.stall_reports r
) s
LEFT JOIN maplens.shown_maps m ON m.world = s.world AND m.stored_key = s.map_key
WHERE s.report_number = 1
