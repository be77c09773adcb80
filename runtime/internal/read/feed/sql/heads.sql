-- How far each served index has come, how much of it is gone, and where each reset took it back to.
SELECT g.index_name, g.id::text || '.' || d.revision::text, coalesce(g."offset", -1), g.state,
  CASE WHEN g.removed_from IS NULL THEN 0 ELSE g.retained_through END,
  ARRAY(SELECT r.point FROM cindex_internal.rewinds AS r WHERE r.source = d.source ORDER BY r.number), d.source
FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
WHERE g.role = 'serving'
ORDER BY g.index_name COLLATE "C"
