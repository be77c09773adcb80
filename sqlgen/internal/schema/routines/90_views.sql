-- What the catalog shows to users and to the runtime.

CREATE OR REPLACE VIEW cindex._status AS
WITH positions AS MATERIALIZED (
  SELECT s.name AS source, p.* FROM cindex_internal.sources AS s, cindex_internal.source_position(s.name) AS p
), progress AS (
  SELECT g.*, d.kind,
    CASE WHEN p."offset" IS NOT NULL THEN greatest(p."offset" - coalesce(g."offset", 0), 0) END AS lag,
    CASE WHEN p.effective_at >= g.effective_at THEN extract(epoch FROM p.effective_at - g.effective_at)::float8 END AS lag_seconds,
    greatest(0, least(1, coalesce((g.ix - p.oldest_ix + 1)::float8 / nullif(p.ix - p.oldest_ix + 1, 0), 0))) AS progress
  FROM cindex_internal.generations AS g
  JOIN cindex_internal.definitions AS d ON d.id = g.definition
  JOIN positions AS p USING (source)
  WHERE g.role <> 'retired'
)
SELECT g.index_name AS name, g.kind AS source, g.state, g."offset", g.lag, g.lag_seconds, g.progress,
  g.documents, g.rejected, g.fallback_records, g.message,
  (SELECT jsonb_build_object(
     'state', n.state, 'offset', n."offset", 'progress', n.progress, 'documents', n.documents, 'message', n.message)
   FROM progress AS n WHERE n.index_name = g.index_name AND n.role = 'building') AS next
FROM progress AS g
WHERE g.role = 'serving';

CREATE OR REPLACE VIEW cindex._rejects AS
SELECT g.index_name, r."offset", r.node_id, r.contract_id, r.template_fqn, r.event_type, r.column_name, r.error
FROM cindex_internal.rejects AS r JOIN cindex_internal.generations AS g ON g.id = r.generation
WHERE g.role = 'serving';

-- Everything that can be queried, and where its rows are.
CREATE OR REPLACE VIEW cindex_internal.relations AS
SELECT g.index_name AS name, d.kind, d.source, g.id AS generation, d.id || '_rows' AS view_name, d.columns,
  CASE d.kind WHEN 'exercises' THEN ARRAY['_offset', '_node_id'] ELSE ARRAY['_offset', '_node_id', '_contract_id'] END AS key,
  d.plan, g."offset", s.resets, g.state, g.id::text || '.' || d.revision::text AS revision
FROM cindex_internal.generations AS g
JOIN cindex_internal.definitions AS d ON d.id = g.definition
JOIN cindex_internal.sources AS s ON s.name = d.source
WHERE g.role = 'serving';
