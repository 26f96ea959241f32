-- The 30 days that end at each world's newest. Later days than tomorrow in UTC are a wrong clock's.
SELECT world, DATEADD(day, -29, MAX(day)) AS first_day, MAX(day) AS last_day
FROM maplens.server_days
WHERE DATEADD(day, -1, day) <= CAST(SYSUTCDATETIME() AS date)
GROUP BY world
