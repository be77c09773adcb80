-- Binding a view to the generations of its inputs. When an input gets a new generation, so does the view, and they take over together.

-- The newest generation that has each input of a view, and each that it only requires, which has no name. Both of its ids are NULL where there is none.
CREATE OR REPLACE FUNCTION cindex_internal.wanted_inputs(d cindex_internal.definitions)
RETURNS TABLE (wanted text, name text, per text[], input integer, served text) LANGUAGE sql STABLE AS $$
  SELECT needed.*, found.* FROM (
    SELECT i.name, i.* FROM jsonb_to_recordset(d.plan #> '{view, inputs}') AS i (name text, per text[])
    UNION ALL SELECT required, NULL, NULL FROM jsonb_array_elements_text(d.plan #> '{view, requires}') AS required
  ) AS needed (wanted) LEFT JOIN LATERAL (
    SELECT r.generation, r.id FROM cindex_internal.readable AS r JOIN cindex_internal.generations AS g ON g.id = r.generation
    WHERE r.name = needed.wanted AND r.shown AND g.phase <> 'retired' ORDER BY g.state = 'removed', g.phase = 'serving', g.id DESC LIMIT 1
  ) AS found ON true
$$;

-- Makes a generation's objects, or makes them again. The settings decide what the names and constants in its query mean.
CREATE OR REPLACE FUNCTION cindex_internal.make_view(g cindex_internal.generations) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning
SET standard_conforming_strings = on SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  script text;
  parts text[];
  hint text;
BEGIN
  PERFORM cindex_internal.check_query(g);
  IF g.stage IS NULL THEN
    parts := ARRAY[cindex_internal.computed_rows(g, NULL, NULL), cindex_internal.computed_rows(g,
      $q$CAST((SELECT cindex_internal.scope_list('cindex.parties')) AS text[])$q$, $q$CAST((SELECT cindex_internal.scope_list('cindex.observers')) AS text[])$q$)];
  ELSE
    SELECT ARRAY[cindex_internal.query_over(g, jsonb_object_agg(i.name, rows)),
      string_agg(format('(SELECT count(*) FROM (SELECT FROM (%s) AS input LIMIT %s) AS counted)', rows, cindex_internal.group_limit() + 1), ' + '),
      string_agg(cindex_internal.groups_in(d, i.per, i.r, false), ' UNION ')]
    INTO parts FROM cindex_internal.inputs_of(g.id) AS i, cindex_internal.group_rows(d, i.per, i.r) AS rows;
    UPDATE cindex_internal.view_inputs AS x SET indexes = cindex_internal.group_indexes(d, i.per, i.r)
    FROM cindex_internal.inputs_of(g.id) AS i WHERE (x.generation, x.name) = (g.id, i.name);
  END IF;
  EXECUTE format('SELECT %s()', cindex_internal.object(d.objects, 'script')) INTO script;
  EXECUTE format(script, VARIADIC ARRAY[cindex_internal.partition_name(g), g.id::text] || parts);
  PERFORM cindex_internal.extend_grants('cindex_internal.rejects', cindex_internal.object_names(g.objects)), cindex_internal.set_replica_identities();
EXCEPTION
  WHEN transaction_rollback OR lock_not_available THEN
    RAISE;
  WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RAISE 'view %: %', g.index_name, concat_ws('. ', SQLERRM, nullif(rtrim(hint, '.'), '')) USING ERRCODE = 'CX001',
      HINT = 'Correct its file or its parameters. If a migration failed, nothing has changed: delete it and cindex.lock, and compile again.';
END $$;

-- Whether the generation that serves a view has nothing left to offer, so that the next need not be ready to take over.
CREATE OR REPLACE FUNCTION cindex_internal.is_spent(view_name text) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT NOT EXISTS (
    SELECT FROM cindex_internal.generations AS g WHERE (g.index_name, g.phase) = (view_name, 'serving') AND g.state IN ('live', 'backfilling') AND coalesce(g.stage = 'filled', true)
      AND NOT EXISTS (SELECT FROM cindex_internal.view_inputs AS i JOIN cindex_internal.generations AS x ON x.id = i.input WHERE i.generation = g.id AND x.phase = 'retired'))
$$;

-- Starts a new generation of a view, beside whatever serves it now.
CREATE OR REPLACE FUNCTION cindex_internal.begin_view(d cindex_internal.definitions) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  missing CONSTANT text := (SELECT min(wanted) FROM cindex_internal.wanted_inputs(d) WHERE input IS NULL);
  g cindex_internal.generations;
BEGIN
  IF missing IS NOT NULL THEN
    RAISE 'view % reads %, which this database does not have', d.index_name, missing USING ERRCODE = 'CX001';
  END IF;
  PERFORM cindex_internal.move_phase(id, 'retired') FROM cindex_internal.generations WHERE index_name = d.index_name AND phase = 'building';
  INSERT INTO cindex_internal.generations (index_name, definition, phase, parameters, stage)
  VALUES (d.index_name, d.id, 'building', cindex_internal.values_for(d), CASE WHEN d.plan -> 'view' ? 'per' THEN 'bound' END) RETURNING * INTO g;
  INSERT INTO cindex_internal.view_inputs (generation, name, per, input, served) SELECT g.id, name, per, input, served FROM cindex_internal.wanted_inputs(d);
  INSERT INTO cindex_internal.view_inputs (generation, input, served)
  SELECT g.id, through.input, through.served FROM cindex_internal.view_inputs AS i JOIN cindex_internal.view_inputs AS through ON through.generation = i.input
  WHERE i.generation = g.id ON CONFLICT DO NOTHING;
  UPDATE cindex_internal.generations SET
    objects = (SELECT jsonb_object_agg(key, cindex_internal.partition_name(g) || value) FROM jsonb_each_text(d.plan #> '{view, suffixes}')),
    public = NOT d.plan -> 'view' ?| ARRAY['visible_to', 'tables'] AND (SELECT every((i.r).public) FROM cindex_internal.inputs_of(g.id) AS i)
  WHERE id = g.id RETURNING * INTO g;
  PERFORM cindex_internal.make_view(g);
  IF NOT cindex_internal.awaits_parameters(g) AND g.stage IS NULL THEN
    PERFORM cindex_internal.move(g.id, 'live');
  END IF;
  IF (cindex_internal.is_spent(d.index_name) OR g.stage IS NULL AND g.parameters IS NOT NULL AND cindex_internal.input_obstacle(g.id, true) IS NULL)
    AND cindex_internal.view_obstacle(g) IS NULL
  THEN
    PERFORM cindex_internal.publish(g);
  END IF;
END $$;

-- Whether a generation is of a view as it is declared now, and reads the newest generation of each input.
CREATE OR REPLACE FUNCTION cindex_internal.is_bound(g cindex_internal.generations, d cindex_internal.definitions) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT g.definition = d.id AND g.state <> 'removed' AND g.parameters IS NOT DISTINCT FROM cindex_internal.values_for(d) AND NOT EXISTS (
    SELECT name, input, served FROM cindex_internal.wanted_inputs(d) EXCEPT SELECT name, input, served FROM cindex_internal.view_inputs WHERE generation = g.id)
$$;

-- Gives each of some views such a generation, and returns the names of those that had rows and are built again.
-- Whoever starts or retires a generation calls this, and holds the catalog alone. NULL stands for the views that are declared.
CREATE OR REPLACE FUNCTION cindex_internal.bind_views(installed text[] DEFAULT NULL) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
  d cindex_internal.definitions;
  rebuilt text[] := ARRAY[]::text[];
BEGIN
  FOR d IN
    SELECT * FROM (
      SELECT DISTINCT ON (x.index_name) x.* FROM cindex_internal.definitions AS x
      WHERE x.source IS NULL AND (x.id = ANY (installed) OR x.id IN (SELECT id FROM cindex_internal.declared())) ORDER BY x.index_name, (x.id = ANY (installed)) IS TRUE DESC
    ) AS wanted ORDER BY (plan #>> '{view, depth}')::integer, index_name
  LOOP
    PERFORM cindex_internal.move_phase(g.id, 'retired') FROM cindex_internal.generations AS g
    WHERE (g.index_name, g.phase) = (d.index_name, 'building') AND NOT cindex_internal.is_bound(g, d);
    IF NOT EXISTS (SELECT FROM cindex_internal.generations AS g WHERE g.index_name = d.index_name AND g.phase <> 'retired' AND cindex_internal.is_bound(g, d)) THEN
      rebuilt := rebuilt || CASE WHEN NOT cindex_internal.is_spent(d.index_name) THEN ARRAY[d.index_name] END;
      PERFORM cindex_internal.begin_view(d);
    END IF;
  END LOOP;
  IF EXISTS (SELECT FROM cindex_internal.view_inputs) THEN
    PERFORM cindex_internal.listen(), cindex_internal.review_indexes();
  END IF;
  RETURN rebuilt;
END $$;
