-- The served indexes, views and rollups: the one named $1, or all of them when it is NULL.
SELECT name, generation, coalesce(plan -> 'shape', '{}'), objects, columns,
  coalesce(plan #> '{shape, order}', coalesce(plan -> 'group_by', '[]') || jsonb_path_query_array(plan, '$.bucket.column')),
  coalesce(plan -> 'relations', '[]'),
  -- The database index of a column that hardly varies does not end in ledger order.
  (SELECT coalesce(jsonb_agg(x.columns), '[]') FROM jsonb_array_elements(plan -> 'indexes') AS x (columns)
   WHERE jsonb_array_length(x.columns) > 1 OR x.columns ->> 0 <> ALL (uniform)),
  jsonb_path_query_array(plan, '$.indexes[*][0]'), coalesce(plan ->> 'index', ''), plan -> 'view',
  coalesce(plan ->> 'visible_to', plan #>> '{view, visible_to}', ''), public, revision, "offset"
FROM cindex_internal.served
WHERE $1::text IS NULL OR name = $1
ORDER BY name COLLATE "C"
