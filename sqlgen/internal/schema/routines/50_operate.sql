-- What operators ask for by command.

-- Resolves what stopped some indexes, or all: 'accept-gap', 'carry-rows' or 'discard-rows'.
CREATE OR REPLACE FUNCTION cindex_internal.resume(names text[], resolution text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  s cindex_internal.sources;
  g cindex_internal.generations;
  resolved boolean := false;
BEGIN
  PERFORM cindex_internal.lock_catalog(true), cindex_internal.check_names(names);
  IF resolution <> 'accept-gap' THEN
    UPDATE cindex_internal.generations SET choice = resolution, blocked = NULL
    WHERE role = 'building' AND coalesce(index_name = ANY (names), true);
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
    CONTINUE WHEN cindex_internal.out_of_reach(s.name) IS NOT NULL;
    PERFORM cindex_internal.open_source(s.name);
    IF cindex_internal.follow_history(s.name) IS NOT NULL THEN
      PERFORM cindex_internal.adopt_history(s);
      resolved := true;
    END IF;
    FOR g IN
      SELECT * FROM cindex_internal.generations_of(s.name)
      WHERE state = 'gap' AND role <> 'retired' AND coalesce(index_name = ANY (names), true)
    LOOP
      PERFORM cindex_internal.accept_gap(g, greatest(cindex_internal.all_lost_through(), g."offset",
        cindex_internal.last_hole(coalesce(g."offset" + 1, 0), latest_offset(), g.ix)));
      resolved := true;
    END LOOP;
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
  SELECT * INTO g FROM cindex_internal.generations WHERE index_name = name AND role <> 'retired' ORDER BY id DESC LIMIT 1;
  IF g.state = 'removed' THEN
    RAISE 'the filter of index % was removed', name USING ERRCODE = 'CX001', HINT = 'Restore it, compile and migrate.';
  END IF;
  PERFORM cindex_internal.begin_generation(cindex_internal.definition_of(g));
END $$;

-- Drops the objects of the definitions that have no generation left.
CREATE OR REPLACE FUNCTION cindex_internal.drop_unused_definitions() RETURNS void
LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
  unused text;
BEGIN
  FOR unused IN
    DELETE FROM cindex_internal.definitions AS d
    WHERE NOT EXISTS (SELECT FROM cindex_internal.generations WHERE definition = d.id) RETURNING d.id
  LOOP
    PERFORM cindex_internal.drop_scopes(unused);
    EXECUTE format('DROP FUNCTION IF EXISTS cindex_internal.%I', unused || '_as_of');
    EXECUTE format('DROP VIEW cindex_internal.%I; DROP FUNCTION cindex_internal.%I; DROP TABLE cindex_internal.%I',
      unused || '_rows', unused || '_refresh', unused);
  END LOOP;
END $$;

-- Deletes a removed index, or only the retired generations of any index.
CREATE OR REPLACE FUNCTION cindex_internal.drop_index(public_name text, only_retired boolean) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '5s' AS $$
DECLARE
  g cindex_internal.generations;
  detail text;
BEGIN
  PERFORM cindex_internal.lock_catalog(true), cindex_internal.check_names(ARRAY[public_name]);
  IF NOT only_retired THEN
    IF EXISTS (SELECT FROM cindex_internal.generations WHERE index_name = public_name AND role <> 'retired' AND state <> 'removed') THEN
      RAISE 'index % still has a filter', public_name USING ERRCODE = 'CX001',
        HINT = 'Delete the filter, compile and migrate first. --retired drops only its old versions.';
    END IF;
    PERFORM cindex_internal.drop_views(r.name) FROM cindex_internal.generations AS x, cindex_internal.shown_rollups(x) AS r
    WHERE x.index_name = public_name AND x.role = 'serving';
    PERFORM cindex_internal.drop_views(public_name);
  END IF;
  FOR g IN DELETE FROM cindex_internal.generations WHERE index_name = public_name AND (role = 'retired' OR NOT only_retired) RETURNING * LOOP
    EXECUTE format('DROP TABLE cindex_internal.%I', cindex_internal.partition_name(g));
    PERFORM cindex_internal.clear_parts(g, false);
  END LOOP;
  PERFORM cindex_internal.drop_unused_rollups(public_name);
  PERFORM cindex_internal.drop_unused_definitions();
  PERFORM cindex_internal.tend_party_views();
EXCEPTION WHEN dependent_objects_still_exist THEN
  GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
  RAISE 'index % is in use: %', public_name, detail USING ERRCODE = 'CX001', HINT = 'Drop that first.';
END $$;
