-- What the catalog shows to users and to the runtime.

-- Each generation that serves or is building, as an operator should see it.
CREATE OR REPLACE VIEW cindex_internal.standings AS
SELECT g.id, g.index_name, g.role, d.source, d.kind, s.resets,
  CASE
    WHEN s.trouble IS NOT NULL AND g.state <> 'removed' THEN 'diverged'
    WHEN g.state = 'live' AND g.blocked IS NOT NULL THEN 'blocked'
    ELSE g.state
  END AS state,
  coalesce(CASE WHEN g.state <> 'removed' THEN s.trouble END, CASE g.state WHEN 'live' THEN g.blocked END, g.message) AS message,
  CASE
    WHEN g.state <> 'live' OR d.start_offset > g."offset" THEN NULL
    WHEN cardinality(g.unindexed) > 0 THEN 'a value is too long for one of its database indexes, so some queries scan the table'
    WHEN g.matched_at IS NULL AND g.documents = 0 THEN 'the filter has not matched any record; check its `where` with `cindex preview`'
    WHEN g.matched_at < g.effective_at - interval '24 hours' THEN
      'the filter has matched nothing in the last 24 hours of ledger time; a package upgrade may have renamed what it reads'
  END AS warning
FROM cindex_internal.generations AS g
JOIN cindex_internal.definitions AS d ON d.id = g.definition
JOIN cindex_internal.sources AS s ON s.name = d.source
WHERE g.role <> 'retired';

-- What there is to say about the indexes. A stopped one cannot go on by itself.
CREATE OR REPLACE FUNCTION cindex_internal.notes(names text[])
RETURNS TABLE (name text, state text, message text, stopped boolean)
LANGUAGE sql STABLE AS $$
  SELECT g.index_name, n.state, n.message, n.state IN ('halted', 'failed', 'needs_runtime', 'needs_parameters', 'gap', 'diverged')
  FROM cindex_internal.standings AS g, LATERAL (VALUES (g.state, g.message), ('silent', g.warning)) AS n (state, message)
  WHERE g.state <> 'removed' AND n.message IS NOT NULL AND coalesce(g.index_name = ANY (names), true)
  ORDER BY g.index_name, g.id
$$;

CREATE OR REPLACE VIEW cindex._status AS
WITH positions AS MATERIALIZED (
  SELECT s.name AS source, p.* FROM cindex_internal.sources AS s, cindex_internal.source_position(s.name) AS p
), progress AS (
  SELECT s.*, g."offset", g.documents, g.rejected, g.fallback_records, g.set_aside, g.missing,
    CASE WHEN p."offset" IS NOT NULL THEN greatest(p."offset" - coalesce(g."offset", 0), 0) END AS lag,
    CASE WHEN p.effective_at >= g.effective_at THEN extract(epoch FROM p.effective_at - g.effective_at)::float8 END AS lag_seconds,
    greatest(0, least(1, coalesce((g.ix - p.oldest_ix + 1)::float8 / nullif(p.ix - p.oldest_ix + 1, 0), 0))) AS progress
  FROM cindex_internal.standings AS s
  JOIN cindex_internal.generations AS g USING (id)
  JOIN positions AS p USING (source)
)
SELECT g.index_name AS name, g.kind AS source, g.state, g."offset", g.lag, g.lag_seconds, g.progress,
  g.documents, g.rejected, g.fallback_records, g.set_aside, g.missing, g.resets, g.message, g.warning,
  CASE WHEN n.id IS NOT NULL THEN jsonb_build_object(
    'state', n.state, 'offset', n."offset", 'progress', n.progress, 'documents', n.documents, 'message', n.message) END AS next
FROM progress AS g
LEFT JOIN progress AS n ON n.index_name = g.index_name AND n.role = 'building'
WHERE g.role = 'serving';

CREATE OR REPLACE VIEW cindex._rejects AS
SELECT g.index_name, r."offset", r.node_id, r.contract_id, r.template_fqn, r.event_type, r.column_name, r.error
FROM cindex_internal.rejects AS r JOIN cindex_internal.generations AS g ON g.id = r.generation
WHERE g.role = 'serving';

-- Everything that can be queried, and where its rows are.
CREATE OR REPLACE VIEW cindex_internal.relations AS
SELECT g.index_name AS name, d.kind, d.source, g.id AS generation, d.id || '_rows' AS view_name, d.columns,
  cindex_internal.row_order(d.kind) AS key, d.plan, g."offset", s.resets, g.state, g.id::text || '.' || d.revision::text AS revision
FROM cindex_internal.generations AS g
JOIN cindex_internal.definitions AS d ON d.id = g.definition
JOIN cindex_internal.sources AS s ON s.name = d.source
WHERE g.role = 'serving'
UNION ALL
SELECT r.name, 'rollup', d.source, g.id, r.id || '_rows', r.columns,
  ARRAY(SELECT jsonb_array_elements_text(r.plan -> 'group_by')) || array_remove(ARRAY[r.plan #>> ARRAY['bucket', 'column']], NULL),
  r.plan, g."offset", s.resets, g.state, g.id::text || '.' || d.revision::text
FROM cindex_internal.rollups AS r
JOIN cindex_internal.totals AS t ON t.rollup = r.id AND t.shown
JOIN cindex_internal.generations AS g ON g.id = t.generation
JOIN cindex_internal.definitions AS d ON d.id = g.definition
JOIN cindex_internal.sources AS s ON s.name = d.source
WHERE g.role = 'serving';
