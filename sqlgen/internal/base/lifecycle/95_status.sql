-- How each index stands, in words.

-- Each generation that serves or is building, as an operator should see it.
CREATE OR REPLACE VIEW cindex_internal.generation_status AS
SELECT g.id, g.index_name, g.phase, s.name AS source, at.id AS position, d.plan ->> 'source' AS shape, s.resets,
  CASE WHEN e.state = 'live' AND g.blocked IS NOT NULL THEN 'blocked' ELSE e.state END AS state,
  coalesce(cindex_internal.describe(coalesce(e.obstacle, CASE g.state WHEN 'live' THEN g.blocked END, g.reason,
    (SELECT jsonb_build_object('code', 'undone_bases') FROM cindex_internal.undone_bases WHERE generation = g.id)), g.index_name),
    CASE WHEN g.phase = 'building' AND g.state = 'live' THEN cindex_internal.awaited_text(g.id) END) AS message,
  CASE
    WHEN g.large_group IS NOT NULL THEN format('its group %s has more than %s rows, and each change to it reads them all. Add a column to `per`, '
      'or let a rollup or [running] keep the totals', cindex_internal.spell_group(d.plan #> '{view, per}', g.large_group), cindex_internal.group_limit())
    WHEN g.state <> 'live' OR d.start_offset > g."offset" THEN NULL
    WHEN g.indexed IS DISTINCT FROM d.revision AND EXISTS (SELECT FROM cindex_internal.build_blockers) THEN (
      SELECT format('its database indexes wait for the open transaction of process %s, so some queries may scan the table', min(pid)) FROM cindex_internal.build_blockers)
    WHEN cardinality(g.unindexed) > 0 THEN 'a value is too long for a B-tree, so its column has a database index that finds rows but does not sort them'
    WHEN g.objects IS NOT NULL THEN NULL
    WHEN g.matched_at IS NULL AND g.documents = 0 THEN 'the filter has not matched any record; check its `where` with `cindex preview`'
    WHEN g.matched_at < g.effective_at - interval '24 hours' THEN
      'the filter has matched nothing in the last 24 hours of ledger time; a package upgrade may have renamed what it reads'
  END AS warning
FROM cindex_internal.generations AS g
JOIN cindex_internal.definitions AS d ON d.id = g.definition
JOIN cindex_internal.generations AS at ON at.id = CASE WHEN d.source IS NULL THEN cindex_internal.view_position(g.id) ELSE g.id END
JOIN cindex_internal.definitions AS reading ON reading.id = at.definition
JOIN cindex_internal.sources AS s ON s.name = reading.source
JOIN cindex_internal.effective_states AS e ON e.id = g.id
WHERE g.phase <> 'retired';

-- What there is to say about the indexes. A refresh asks after each window, so the plan is kept.
CREATE OR REPLACE FUNCTION cindex_internal.notes(names text[])
RETURNS TABLE (name text, state text, message text)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN QUERY SELECT g.index_name, n.state, n.message
  FROM cindex_internal.generation_status AS g, LATERAL (VALUES (g.state, g.message), ('silent', g.warning)) AS n (state, message)
  WHERE g.state <> 'removed' AND n.message IS NOT NULL AND coalesce(g.index_name = ANY (names), true)
  ORDER BY g.index_name, g.id;
END $$;

CREATE OR REPLACE VIEW cindex._status AS
WITH positions AS MATERIALIZED (
  -- A replica's copy of the source is as far behind as its indexes, so it shows their lag only while it keeps up.
  SELECT s.name AS source, p.*, cindex_internal.replica_obstacle() IS NULL AS following,
    CASE WHEN pg_is_in_recovery() AND pg_last_wal_receive_lsn() > pg_last_wal_replay_lsn()
      THEN extract(epoch FROM now() - pg_last_xact_replay_timestamp())::float8 END AS replay_delay
  FROM cindex_internal.sources AS s, cindex_internal.source_position(s.name) AS p
), progress AS (
  SELECT s.*, own.definition AS served_id, CASE WHEN own.objects IS NULL THEN g."offset" ELSE cindex_internal.view_offset(own.id) END AS "offset",
    own.documents, own.rejected, own.fallback_records, own.set_aside,
    (SELECT coalesce(jsonb_agg(jsonb_build_object('after', after, 'through', through) ORDER BY through), jsonb_build_array())
     FROM cindex_internal.gaps WHERE generation = own.id) AS missing,
    CASE WHEN p."offset" IS NOT NULL AND p.following AND coalesce(p.replay_delay, 0) < 1 THEN greatest(p."offset" - coalesce(g."offset", 0), 0) END AS lag,
    CASE WHEN p.effective_at >= g.effective_at AND p.following
      THEN extract(epoch FROM p.effective_at - g.effective_at)::float8 + greatest(p.replay_delay, 0) END AS lag_seconds,
    greatest(0, least(1, coalesce(CASE WHEN own.stage <> 'filled' THEN 1 - cindex_internal.noted_count(own.id)::float8 / nullif(own.groups, 0)
      ELSE (g.ix - p.oldest_ix + 1)::float8 / nullif(p.ix - p.oldest_ix + 1, 0) END, 0))) AS progress
  FROM cindex_internal.generation_status AS s
  JOIN cindex_internal.generations AS own USING (id)
  JOIN cindex_internal.generations AS g ON g.id = s.position
  JOIN positions AS p USING (source)
)
SELECT g.index_name AS name, g.shape AS source, g.state, g."offset", g.lag, g.lag_seconds, g.progress,
  g.documents, g.rejected, g.fallback_records, g.set_aside, g.missing, g.resets, g.message, g.warning,
  CASE WHEN n.id IS NOT NULL THEN jsonb_build_object(
    'state', n.state, 'offset', n."offset", 'progress', n.progress, 'documents', n.documents, 'message', n.message) END AS next,
  cindex_internal.view_history_from(g.id, g.served_id) AS history_from,
  (SELECT coalesce(jsonb_object_agg(r.name, cindex_internal.view_history_from(g.id, r.id)), jsonb_build_object())
   FROM cindex_internal.generation_rollups AS t JOIN cindex_internal.rollups AS r ON r.id = t.rollup
   WHERE t.generation = g.id AND t.shown) AS rollup_history_from
FROM progress AS g
LEFT JOIN progress AS n ON n.index_name = g.index_name AND n.phase = 'building'
WHERE g.phase = 'serving';
