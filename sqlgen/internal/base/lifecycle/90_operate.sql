-- What operators ask for by command.

-- Resolves what stopped some indexes, or all: 'accept-gap', 'accept-schema', 'carry-rows' or 'discard-rows'.
CREATE OR REPLACE FUNCTION cindex_internal.resume(names text[], resolution text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  s cindex_internal.sources;
  g cindex_internal.generations;
  resolved boolean := false;
BEGIN
  PERFORM cindex_internal.lock_catalog(true), cindex_internal.check_names(names);
  IF resolution = 'accept-schema' THEN
    SELECT * INTO s FROM cindex_internal.sources WHERE reason ->> 'code' = 'unknown_schema';
    IF NOT FOUND THEN
      RAISE 'no index is stopped by the schema of PQS' USING ERRCODE = 'CX001', HINT = 'See `cindex status`.';
    END IF;
    PERFORM cindex_internal.open_source(s.name);
    PERFORM cindex_internal.schema_obstacle(s, true);
    RETURN;
  ELSIF resolution <> 'accept-gap' THEN
    UPDATE cindex_internal.generations SET choice = resolution, blocked = NULL
    WHERE phase = 'building' AND coalesce(index_name = ANY (names), true);
    IF NOT FOUND THEN
      RAISE 'no new version of an index is waiting to take over' USING ERRCODE = 'CX001', HINT = 'See `cindex status`.';
    END IF;
    PERFORM cindex_internal.swap_ready();
    RETURN;
  END IF;

  FOR s IN
    SELECT * FROM cindex_internal.sources AS x
    WHERE EXISTS (SELECT FROM cindex_internal.generations_of(x.name) WHERE coalesce(index_name = ANY (names), true))
  LOOP
    CONTINUE WHEN cindex_internal.unreachable(s.name) IS NOT NULL;
    PERFORM cindex_internal.open_source(s.name);
    IF cindex_internal.follow_history(s.name) IS NOT NULL THEN
      PERFORM cindex_internal.adopt_history(s);
      resolved := true;
    END IF;
    FOR g IN
      SELECT * FROM cindex_internal.generations_of(s.name)
      WHERE state = 'gap' AND phase <> 'retired' AND coalesce(index_name = ANY (names), true)
    LOOP
      PERFORM cindex_internal.accept_gap(g, greatest(cindex_internal.surely_whole_after(), g."offset", (g.reason ->> 'through')::bigint,
        cindex_internal.last_hole(coalesce(g."offset" + 1, 0), latest_offset(), g.ix)));
      resolved := true;
    END LOOP;
    PERFORM cindex_internal.redact(id) FROM (
      SELECT DISTINCT unnest(x.revived) FROM cindex_internal.generations_of(s.name) AS x
      WHERE x.phase <> 'retired' AND x.state = 'live' AND coalesce(x.index_name = ANY (names), true)) AS revived (id);
    resolved := resolved OR FOUND;
  END LOOP;
  IF NOT resolved THEN
    RAISE 'there is no gap to accept' USING ERRCODE = 'CX001', HINT = 'See `cindex status`.';
  END IF;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.rebuild(name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  g cindex_internal.generations;
BEGIN
  PERFORM cindex_internal.lock_catalog(true), cindex_internal.check_names(ARRAY[name]);
  SELECT * INTO g FROM cindex_internal.generations WHERE index_name = name AND phase <> 'retired' ORDER BY phase = 'building' DESC LIMIT 1;
  IF g.state = 'removed' THEN
    RAISE 'the filter of index % was removed', name USING ERRCODE = 'CX001', HINT = 'Restore it, compile and migrate.';
  END IF;
  IF g.objects IS NULL THEN
    PERFORM cindex_internal.begin_generation(cindex_internal.definition_of(g));
  ELSE
    PERFORM cindex_internal.begin_view(cindex_internal.definition_of(g));
  END IF;
  PERFORM cindex_internal.bind_views();
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.promote(public_name text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM cindex_internal.lock_catalog(true), cindex_internal.check_names(ARRAY[public_name]);
  UPDATE cindex_internal.generations SET promoted = true, blocked = NULL
  WHERE (index_name, phase) = (public_name, 'building') AND (promoted OR blocked ->> 'code' = 'empty' OR state = 'live' AND cindex_internal.awaited_text(id) IS NOT NULL);
  IF NOT FOUND THEN
    RAISE 'no new version of index % is waiting because it is empty, or for a view', public_name USING ERRCODE = 'CX001',
      HINT = 'Refresh, and see `cindex status`.';
  END IF;
  PERFORM cindex_internal.swap_ready();
END $$;

-- Says that the server last started on a restored copy of its files, which nothing in the database shows.
CREATE OR REPLACE FUNCTION cindex_internal.declare_restore() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM cindex_internal.lock_catalog(true);
  IF (SELECT restored FROM cindex_internal.starts ORDER BY number DESC LIMIT 1) IS NOT FALSE THEN
    RAISE 'there is no restore to announce: the server has not been restarted, or readers have been told already' USING ERRCODE = 'CX001';
  END IF;
  PERFORM cindex_internal.note_restore();
END $$;
