-- How far each served index has come, how much of it is gone, and what its readers may have to be told.
-- A removed index keeps the rows that a reset has undone until its filter returns.
SELECT s.name COLLATE "C", s.revision, least(coalesce(s."offset", -1), g.rewind_to), s.state,
  coalesce((SELECT e.through FROM cindex_internal.expiries AS e WHERE e.generation = s.generation AND e.oldest_row IS NOT NULL), 0),
  s.source, f.name, f.corrected, f.late_through,
  (SELECT jsonb_agg(jsonb_build_object('number', r.number, 'point', r.point, 'reset', r.feed = '') ORDER BY r.number) FROM cindex_internal.rewinds AS r
   WHERE r.source = s.source AND r.feed IN ('', f.name)),
  coalesce((SELECT max(x.number) FROM cindex_internal.starts AS x WHERE x.feed = f.name), 0), pg_is_in_recovery(), false, 0::bigint, 0::bigint
FROM cindex_internal.serving AS s JOIN cindex_internal.feeds AS f ON f.index_name = s.name JOIN cindex_internal.generations AS g ON g.id = s.generation
WHERE NOT f.logged
UNION ALL
-- The same for views and rollups.
SELECT s.name, s.revision, coalesce(s."offset", -1), s.state, 0, '', f.name, f.corrected, -1,
  (SELECT jsonb_agg(jsonb_build_object('number', r.number, 'point', r.point) ORDER BY r.number) FROM cindex_internal.rewinds AS r WHERE r.feed = f.name),
  coalesce((SELECT max(x.number) FROM cindex_internal.starts AS x WHERE x.feed = f.name), 0), pg_is_in_recovery(), true, f.trimmed, f.compacted
FROM cindex_internal.feeds AS f JOIN cindex_internal.served AS s ON s.name = f.index_name WHERE f.logged
UNION ALL
-- The feeds of indexes that were dropped, each with the rewind that ended it.
SELECT f.name, '', -1, 'removed', 0, '', f.name, f.corrected, -1,
  (SELECT jsonb_build_array(jsonb_build_object('number', max(r.number), 'point', -1)) FROM cindex_internal.rewinds AS r WHERE r.feed = f.name), 0, true, false, 0, 0
FROM cindex_internal.feeds AS f WHERE f.index_name IS NULL
  OR NOT f.logged AND NOT EXISTS (SELECT FROM cindex_internal.generations AS g WHERE (g.index_name, g.phase) = (f.index_name, 'serving'))
ORDER BY 1
