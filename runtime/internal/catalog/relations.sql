-- The served indexes and rollups: the one named $1, or all of them when it is NULL.
SELECT name, kind, generation, view_name, columns, key,
  coalesce(plan -> 'relations', '[]'), coalesce(plan -> 'indexes', '[]'), coalesce(CASE kind WHEN 'rollup' THEN plan ->> 'index' END, ''),
  source = 'scan', revision, "offset"
FROM cindex_internal.relations
WHERE $1::text IS NULL OR name = $1
ORDER BY name COLLATE "C"
