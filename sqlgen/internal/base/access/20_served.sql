-- What can be read, and where it is. The runtime reads rows only through the objects that this names.

-- The input that says how far a view has come: the one that is furthest behind, and of PQS if it has such inputs.
CREATE OR REPLACE FUNCTION cindex_internal.slowest_input(generation_id integer) RETURNS integer
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN (
    SELECT g.id FROM cindex_internal.view_inputs AS i JOIN cindex_internal.generations AS g ON g.id = i.input JOIN cindex_internal.definitions AS d ON d.id = g.definition
    WHERE i.generation = generation_id AND d.source IS NOT NULL ORDER BY d.source, g.state = 'waiting', g."offset" NULLS FIRST, g.id LIMIT 1);
END $$;

-- The generation whose cursor stands for a view's. It runs as its owner, for the readers of the status.
CREATE OR REPLACE FUNCTION cindex_internal.view_position(generation_id integer) RETURNS integer
LANGUAGE sql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp RETURN cindex_internal.slowest_input(generation_id);

-- A view's offset, or NULL if its rows are not those of any.
CREATE OR REPLACE FUNCTION cindex_internal.view_offset(generation_id integer) RETURNS bigint
LANGUAGE sql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN (
  SELECT x."offset" FROM cindex_internal.generations AS x WHERE x.id = (SELECT cindex_internal.slowest_input(generation_id)) AND NOT EXISTS (
    SELECT FROM cindex_internal.generations AS v
    WHERE (v.id = generation_id OR v.id IN (SELECT input FROM cindex_internal.view_inputs WHERE generation = generation_id))
      AND v.objects IS NOT NULL AND (v.state <> 'live' OR cindex_internal.has_notes(v.id))));

GRANT EXECUTE ON FUNCTION cindex_internal.view_position, cindex_internal.view_offset TO PUBLIC;

-- The generation that serves each index or view. Its revision changes whenever a reader must look at it again.
CREATE OR REPLACE VIEW cindex_internal.serving AS
SELECT g.index_name AS name, d.id, coalesce(g.objects, d.objects) AS objects, d.columns, d.plan, g.id AS generation, d.source,
  coalesce(g.public, cindex_internal.is_public(d.source)) AS public, g.uniform,
  CASE WHEN d.source IS NULL THEN cindex_internal.view_offset(g.id) ELSE g."offset" END AS "offset", coalesce(s.resets, 0) AS resets,
  g.state, g.id::text || '.' || d.revision::text || '.' || g.sampled_rows::text AS revision, d.outdated
FROM cindex_internal.generations AS g
JOIN cindex_internal.definitions AS d ON d.id = g.definition
LEFT JOIN cindex_internal.sources AS s ON s.name = d.source
WHERE g.phase = 'serving';

-- Those, and their rollups.
CREATE OR REPLACE VIEW cindex_internal.served AS
SELECT * FROM cindex_internal.serving
UNION ALL
SELECT r.name, r.id, r.objects, r.columns, r.plan, s.generation, s.source, s.public, s.uniform, s."offset", s.resets, s.state, s.revision, s.outdated
FROM cindex_internal.rollups AS r
JOIN cindex_internal.generation_rollups AS t ON t.rollup = r.id AND t.shown
JOIN cindex_internal.serving AS s USING (generation);

-- What every caller may know of each of them.
CREATE OR REPLACE VIEW cindex_internal.served_status AS
SELECT name, "offset", cindex_internal.view_history_from(generation, id) AS history_from FROM cindex_internal.served;

CREATE OR REPLACE VIEW cindex_internal.served_rejects AS
SELECT g.index_name COLLATE "C" AS index_name, r."offset", r.node_id, r.contract_id, r.template_fqn, r.event_type, r.column_name, r.error,
  r.readers, cindex_internal.is_public(d.source) AS public
FROM cindex_internal.rejects AS r
JOIN cindex_internal.generations AS g ON g.id = r.generation AND g.phase = 'serving'
JOIN cindex_internal.definitions AS d ON d.id = g.definition;

-- A reject does not record its observers, so observing shows none.
CREATE OR REPLACE VIEW cindex_internal.scoped_rejects AS
SELECT * FROM cindex_internal.served_rejects
WHERE public OR cindex_internal.sees_row(readers, NULL, (SELECT cindex_internal.scope_list('cindex.parties')), NULL);

CREATE OR REPLACE VIEW cindex._rejects AS
SELECT g.index_name, r."offset", r.node_id, r.contract_id, r.template_fqn, r.event_type, r.column_name, r.error
FROM cindex_internal.rejects AS r JOIN cindex_internal.generations AS g ON g.id = r.generation
WHERE g.phase = 'serving';

-- What every answer says beside its rows: the state, the ledger time that has been read, and how many of the records that were skipped the caller may see.
CREATE OR REPLACE FUNCTION cindex_internal.standing(generation_id integer, everything boolean, OUT state text, OUT at timestamptz, OUT rejected bigint)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  is_view boolean;
  sources integer[] := ARRAY[generation_id];
BEGIN
  SELECT e.state, g.effective_at, g.rejected, g.objects IS NOT NULL INTO state, at, rejected, is_view
  FROM cindex_internal.generations AS g JOIN cindex_internal.effective_states AS e USING (id) WHERE g.id = generation_id;
  IF is_view THEN
    sources := ARRAY(
      WITH RECURSIVE below (id) AS (SELECT generation_id UNION SELECT i.input FROM below JOIN cindex_internal.view_inputs AS i ON i.generation = below.id) TABLE below);
    at := (SELECT g.effective_at FROM cindex_internal.generations AS g WHERE g.id = (SELECT cindex_internal.slowest_input(generation_id)));
    rejected := (SELECT coalesce(sum(g.rejected), 0) FROM cindex_internal.generations AS g WHERE g.id = ANY (sources));
  END IF;
  IF rejected > 0 AND NOT everything THEN
    rejected := (
      SELECT count(*) FROM cindex_internal.scoped_rejects AS r
      WHERE r.index_name IN (SELECT g.index_name FROM cindex_internal.generations AS g WHERE g.id = ANY (sources)));
  END IF;
END $$;

-- Raises if a request for totals has more rows than it may.
CREATE OR REPLACE FUNCTION cindex_internal.affordable(found_rows bigint, most bigint) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
  IF found_rows > most THEN
    RAISE 'these totals may read % rows, and more match: narrow the filter, ask for fewer values, or declare a rollup', most USING ERRCODE = 'CX007';
  END IF;
  RETURN true;
END $$;
