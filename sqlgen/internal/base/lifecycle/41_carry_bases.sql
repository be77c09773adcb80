-- Handing the bases of rollups on to the next generation, when PQS has pruned the rows that they were made of.

-- The id of each rollup of new, with that of one of old's that keeps the same totals, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.matching_rollups(old cindex_internal.generations, new cindex_internal.generations)
RETURNS TABLE (name text, target text, origin text)
LANGUAGE sql STABLE AS $$
  SELECT n.name, n.id, (
    SELECT o.id FROM cindex_internal.generation_rollups AS t JOIN cindex_internal.rollups AS o ON o.id = t.rollup
    WHERE t.generation = old.id AND o.plan -> 'meaning' = n.plan -> 'meaning' AND 'reset' <> ALL ((cindex_internal.expiry(old.id)).doubts) AND NOT EXISTS (
      SELECT FROM cindex_internal.columns_of(cindex_internal.definition_of(new)) AS c
      WHERE cindex_internal.parameter_changed(c.expression, old, new) AND (n.plan -> 'group_by' ? c.name
        OR n.plan #>> ARRAY['bucket', 'column'] = c.name OR n.plan -> 'values' @> jsonb_build_array(jsonb_build_object('column', c.name))))
    ORDER BY t.counts_from NULLS FIRST, o.id LIMIT 1)
  FROM cindex_internal.shown_rollups(new) AS n
$$;

-- The reason why old and new keep different records, whatever their columns are, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.records_obstacle(old cindex_internal.generations, new cindex_internal.generations) RETURNS jsonb
LANGUAGE sql STABLE AS $$ SELECT cause FROM cindex_internal.carry_obstacle(old, new) AS cause WHERE cause ->> 'code' <> 'column_redefined' $$;

-- The reason why new cannot take over the bases that it needs from old, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.base_obstacle(old cindex_internal.generations, new cindex_internal.generations) RETURNS jsonb
LANGUAGE sql STABLE AS $$
  SELECT coalesce(
    CASE WHEN 'reset' = ANY (e.doubts) THEN cindex_internal.reason('totals_reset') END,
    cindex_internal.records_obstacle(old, new),
    CASE
      WHEN (cindex_internal.definition_of(old)).start_offset IS DISTINCT FROM (cindex_internal.definition_of(new)).start_offset
        THEN cindex_internal.reason('start_changed')
      WHEN bool_or(m.origin IS NULL) OR 'redacted' = ANY (e.doubts) THEN cindex_internal.reason('totals_unfit', jsonb_strip_nulls(
        jsonb_build_object('names', jsonb_agg(m.name) FILTER (WHERE m.origin IS NULL), 'redacted', 'redacted' = ANY (e.doubts))))
    END)
  FROM cindex_internal.matching_rollups(old, new) AS m, cindex_internal.expiry(old.id) AS e
  WHERE cindex_internal.has_base(old) AND e.oldest_row <= cindex_internal.inexact_through(new.id) GROUP BY e.doubts
$$;

-- Where pruning leaves no mark: the end of old's bases, if new has read fewer rows there than they count.
CREATE OR REPLACE FUNCTION cindex_internal.unread_base(old cindex_internal.generations, new cindex_internal.generations) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  parts CONSTANT text := (
    SELECT min(cindex_internal.object(r.objects, 'table')) FROM cindex_internal.generation_rollups AS t JOIN cindex_internal.rollups AS r ON r.id = t.rollup
    WHERE t.generation = old.id);
  through CONSTANT bigint := (cindex_internal.expiry(old.id)).through;
  fewer boolean;
BEGIN
  IF parts IS NULL OR NOT cindex_internal.has_base(old) OR cindex_internal.records_obstacle(old, new) IS NOT NULL THEN
    RETURN NULL;
  END IF;
  EXECUTE format('SELECT (SELECT count(*) FROM %s AS n WHERE _offset <= $1) < sum(_rows) FROM %s WHERE _generation = $2 AND _base',
    cindex_internal.rows_of(new), parts) INTO fewer USING through, old.id;
  RETURN CASE WHEN fewer THEN through END;
END $$;

-- Gives a rollup of new the base of one of old, less the rows of some offsets, which new stores again.
-- A min, max, first or last cannot be taken out. It stays, and is right for as long as those rows do.
CREATE OR REPLACE FUNCTION cindex_internal.carry_base(
  old cindex_internal.generations, origin cindex_internal.rollups, new cindex_internal.generations, target cindex_internal.rollups, after bigint, through bigint)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  source CONSTANT regclass := cindex_internal.object(origin.objects, 'table');
  parts CONSTANT regclass := cindex_internal.object(target.objects, 'table');
  additive CONSTANT text[] := ARRAY['_rows'] || ARRAY(
    SELECT prefix || i::text FROM jsonb_array_elements(target.plan -> 'values') WITH ORDINALITY AS v (value, i), unnest(ARRAY['_count_', '_value_']) AS prefix
    WHERE value ->> 'function' IN ('count', 'sum', 'avg'));
BEGIN
  EXECUTE format('DELETE FROM %s WHERE _generation = %2$s AND _base; SELECT %3$s(%2$s, %4$s, %5$s, true)',
    parts, new.id, cindex_internal.object(target.objects, 'gather'), after, through);
  EXECUTE format($q$
    WITH stored AS (DELETE FROM %s WHERE _generation = $1 AND _base RETURNING *)
    INSERT INTO %1$s SELECT $1, %s FROM %s AS o LEFT JOIN stored AS s ON s._key = o._key
    WHERE o._generation = $2 AND o._base AND o._rows > coalesce(s._rows, 0)
  $q$, parts, (
    SELECT string_agg(format(CASE WHEN attname = ANY (additive) THEN 'o.%I - coalesce(s.%1$I, 0)' ELSE 'o.%I' END, attname), ', ' ORDER BY attnum)
    FROM pg_attribute WHERE attrelid = source AND attnum > 1
  ), source) USING new.id, old.id;
  UPDATE cindex_internal.generation_rollups SET counts_from = (
    SELECT t.counts_from FROM cindex_internal.generation_rollups AS t WHERE (t.generation, t.rollup) = (old.id, origin.id))
  WHERE (generation, rollup) = (new.id, target.id);
  UPDATE cindex_internal.coverage AS c
  SET extremes_through = greatest(CASE WHEN after < through THEN through END, (cindex_internal.expiry(old.id)).extremes_through)
  WHERE c.generation = new.id AND c.origin = 'expired'
    AND EXISTS (SELECT FROM jsonb_array_elements(target.plan -> 'values') AS v WHERE v ->> 'function' NOT IN ('count', 'sum', 'avg'));
END $$;

-- Makes new lack the rows that old's retention removed and PQS cannot deliver, and gives it old's totals of them.
CREATE OR REPLACE FUNCTION cindex_internal.carry_retention(old cindex_internal.generations, new cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  expired CONSTANT cindex_internal.expiries := cindex_internal.expiry(old.id);
  lost CONSTANT bigint := cindex_internal.inexact_through(new.id);
  carried CONSTANT boolean := cindex_internal.has_base(old) AND EXISTS (SELECT FROM cindex_internal.matching_rollups(old, new) WHERE origin IS NOT NULL);
  removed bigint := least(expired.through, lost);
BEGIN
  IF NOT coalesce(expired.oldest_row <= lost, false) THEN
    RETURN;
  END IF;
  -- Squashing moves the create of a live contract forward, out of the base that already counts it.
  IF carried AND cindex_internal.stores_creates(cindex_internal.definition_of(new)) THEN
    EXECUTE format($q$
      DELETE FROM %s AS n WHERE _generation = $1 AND _offset > $2 AND _offset <= $3
        AND NOT EXISTS (SELECT FROM cindex_internal.%I AS o WHERE o._key = n._key)
    $q$, cindex_internal.object_of(new, 'table'), cindex_internal.partition_name(old)) USING new.id, expired.through, least(lost, old."offset");
  END IF;
  UPDATE cindex_internal.generation_rollups SET counts_from = removed + 1 WHERE generation = new.id;
  -- The later rows stay if new's retention keeps them, and they are the ones that the bases count.
  IF carried AND cindex_internal.records_obstacle(old, new) IS NOT NULL THEN
    removed := expired.through;
  ELSIF carried AND (cindex_internal.definition_of(new)).plan ? 'retention' THEN
    removed := least(expired.through, greatest(lost, (cindex_internal.retention_edge(new, NULL)).through));
  END IF;
  PERFORM cindex_internal.remove_through(new, removed);
  UPDATE cindex_internal.coverage SET oldest_row = least(oldest_row, expired.oldest_row) WHERE generation = new.id AND origin = 'expired';
  PERFORM cindex_internal.carry_base(old, o, new, n, removed, expired.through) FROM cindex_internal.matching_rollups(old, new) AS m
  JOIN cindex_internal.rollups AS o ON o.id = m.origin JOIN cindex_internal.rollups AS n ON n.id = m.target WHERE carried;
  PERFORM cindex_internal.recount(new);
END $$;
