-- The 30 days that end at each world's newest.
SELECT world, DATEADD(day, -29, MAX(day)) AS first_day, MAX(day) AS last_day
FROM maplens.server_days
GROUP BY world
