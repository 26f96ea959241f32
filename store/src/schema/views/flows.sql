SELECT f.world, f.day, a.map_name AS from_map, b.map_name AS to_map,
    CAST(SUM(f.moves) AS bigint) AS moves
FROM maplens.map_flows f
JOIN maplens.shown_maps a ON a.world = f.world AND a.stored_key = f.from_key
JOIN maplens.shown_maps b ON b.world = f.world AND b.stored_key = f.to_key
WHERE a.map_key <> b.map_key
GROUP BY f.world, f.day, a.map_name, b.map_name
