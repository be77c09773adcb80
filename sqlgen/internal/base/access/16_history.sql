-- How far back an answer reaches. Status, the server and the public views all decide it here.

-- The first offset from which a generation's answer lacks nothing, or NULL if it lacks nothing at all. served_id is that of
-- its definition or of one of its rollups. The answer depends on the columns named in tested, may be of live contracts only,
-- and may be as of an offset.
CREATE OR REPLACE FUNCTION cindex_internal.history_from(generation_id integer, served_id text, tested text[], live boolean, at_offset bigint)
RETURNS bigint LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  d cindex_internal.definitions;
  r record;
BEGIN
  -- Most generations have read everything, and this is part of every query.
  IF NOT EXISTS (SELECT FROM cindex_internal.coverage WHERE generation = generation_id AND origin <> 'exact') THEN
    RETURN (
      SELECT CASE WHEN x.source IS NOT NULL THEN nullif(x.start_offset, 0) ELSE cindex_internal.inputs_history_from(g.id) END
      FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS x ON x.id = g.definition
      WHERE g.id = generation_id);
  END IF;
  SELECT x.* INTO d FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS x ON x.id = g.definition WHERE g.id = generation_id;
  SELECT u.plan, t.counts_from INTO r FROM cindex_internal.generation_rollups AS t JOIN cindex_internal.rollups AS u ON u.id = t.rollup
  WHERE (t.generation, t.rollup) = (generation_id, served_id);
  IF FOUND THEN
    -- A rollup leaves out the rows whose group is not known, and a test of a value that is not known leaves out its group.
    tested := cindex_internal.texts(nullif(r.plan -> 'group_by', 'null')) || (r.plan #>> '{bucket, column}') || ARRAY(
      SELECT v ->> 'column' FROM jsonb_array_elements(r.plan -> 'values') AS v WHERE v ->> 'name' = ANY (tested));
  END IF;
  -- Neither pruning nor retention takes a live contract.
  live := cindex_internal.holds_contracts(d) AND (live OR r.plan IS NOT NULL OR d.plan ->> 'source' = 'active');
  RETURN greatest(nullif(d.start_offset, 0), (
    SELECT max(CASE
      WHEN live AND coalesce(at_offset >= upper(c.offsets) - 1, true) THEN NULL
      WHEN c.origin = 'carried' THEN (
        SELECT upper(c.offsets) FROM cindex_internal.columns_of(d) AS own WHERE own.name = ANY (tested) AND own.held = ANY (c.lacks) LIMIT 1)
      WHEN c.origin <> 'expired' THEN CASE WHEN coalesce(at_offset >= lower(c.offsets), true) THEN upper(c.offsets) END
      WHEN c.oldest_row IS NULL THEN NULL
      WHEN r.plan IS NULL THEN upper(c.offsets)
      WHEN r.counts_from IS NOT NULL THEN least(r.counts_from, upper(c.offsets))
    END)
    FROM cindex_internal.coverage AS c WHERE c.generation = generation_id AND c.origin <> 'exact'));
END $$;

-- A view's answer may depend on any column of any input.
CREATE OR REPLACE FUNCTION cindex_internal.inputs_history_from(generation_id integer) RETURNS bigint
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
  RETURN (
    SELECT max(cindex_internal.history_from(i.input, i.served, cindex_internal.texts(jsonb_path_query_array(coalesce(r.columns, d.columns), '$[*].name')), false, NULL))
    FROM cindex_internal.view_inputs AS i
    LEFT JOIN cindex_internal.definitions AS d ON d.id = i.served LEFT JOIN cindex_internal.rollups AS r ON r.id = i.served
    WHERE i.generation = generation_id AND i.name IS NOT NULL);
END $$;

-- The same for all that an index or a rollup shows. It is for public views, whose readers need no rights in this schema.
CREATE OR REPLACE FUNCTION cindex_internal.view_history_from(generation_id integer, served_id text) RETURNS bigint
LANGUAGE sql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN cindex_internal.history_from(generation_id, served_id, NULL, false, NULL);

GRANT EXECUTE ON FUNCTION cindex_internal.view_history_from TO PUBLIC;
