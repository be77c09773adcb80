-- The indexes that serve, or those of them named in $1.
SELECT jsonb_build_object(
  'name', i.name, 'generation', i.generation, 'cursor', i."offset", 'source', i.source, 'plan', i.plan, 'parameters', g.parameters,
  'inexact', coalesce(cindex_internal.inexact_through(g.id), -1), 'retained', coalesce((cindex_internal.expiry(g.id)).through, -1),
  'diverged', s.reason IS NOT NULL, 'documents', g.documents,
  'rollups', (SELECT jsonb_agg(r.plan ORDER BY r.name COLLATE "C") FROM cindex_internal.shown_rollups(g) AS r),
  'start', coalesce(i.plan -> 'start_offset', '0'))
FROM cindex_internal.serving AS i
JOIN cindex_internal.generations AS g ON g.id = i.generation
JOIN cindex_internal.sources AS s ON s.name = i.source
WHERE coalesce(i.name = ANY ($1::text[]), true)
ORDER BY i.name COLLATE "C"
