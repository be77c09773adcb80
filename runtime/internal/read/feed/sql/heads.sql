-- How far each served index has come, how much of it is gone, and where each reset took it back to.
SELECT s.name, s.revision, coalesce(s."offset", -1), s.state,
  coalesce((SELECT e.through FROM cindex_internal.expiries AS e WHERE e.generation = s.generation AND e.oldest_row IS NOT NULL), 0),
  ARRAY(SELECT r.point FROM cindex_internal.rewinds AS r WHERE r.source = s.source ORDER BY r.number), s.source
FROM cindex_internal.serving AS s
ORDER BY s.name COLLATE "C"
