-- Each stored map, with the map that it is counted under and what the catalog says of that one.
SELECT world, stored_key, map_key, map_name, in_catalog, added_on, retired_on,
    MAX(is_listed) OVER (PARTITION BY world, map_key) AS is_listed,
    MAX(is_nosave) OVER (PARTITION BY world, map_key) AS is_nosave
FROM (
    SELECT m.world, m.map_key AS stored_key, m.in_catalog, m.added_on, m.retired_on,
        COALESCE(a.target_key, m.map_key) AS map_key,
        COALESCE(t.map_name, a.target_name, m.map_name) AS map_name,
        CASE WHEN m.in_catalog = CAST(1 AS bit) THEN 1 ELSE 0 END AS is_listed,
        CASE WHEN m.nosave = CAST(1 AS bit) THEN 1 ELSE 0 END AS is_nosave
    FROM maplens.maps m
    LEFT JOIN maplens.map_aliases a ON a.world = m.world AND a.map_key = m.map_key
    LEFT JOIN maplens.maps t ON t.world = a.world AND t.map_key = a.target_key
) members
