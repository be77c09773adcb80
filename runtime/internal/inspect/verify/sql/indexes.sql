-- The indexes that serve, or those of them named in $1.
SELECT jsonb_build_object(
  'name', g.index_name, 'generation', g.id, 'cursor', g."offset", 'tolerated', coalesce(g.tolerated, -1),
  'table', d.id, 'source', d.source, 'kind', d.kind, 'names', d.names, 'start', coalesce(d.start_offset, 0),
  'plan', d.plan, 'trouble', s.trouble, 'parameters', g.parameters, 'retained', coalesce(g.retained_through, -1),
  'rollups', (
    SELECT jsonb_agg(r.plan ORDER BY r.name COLLATE "C") FROM cindex_internal.relations AS r
    WHERE r.kind = 'rollup' AND r.plan ->> 'index' = g.index_name))
FROM cindex_internal.generations AS g
JOIN cindex_internal.definitions AS d ON d.id = g.definition
JOIN cindex_internal.sources AS s ON s.name = d.source
WHERE g.role = 'serving' AND coalesce(g.index_name = ANY ($1::text[]), true)
ORDER BY g.index_name COLLATE "C"
