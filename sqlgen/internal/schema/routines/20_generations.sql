-- Definitions and their generations: what a migration installs.

CREATE OR REPLACE FUNCTION cindex_internal.partition_name(g cindex_internal.generations) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT g.definition || '_g' || g.id::text $$;

-- The columns of a definition's view, under the names that users gave them.
CREATE OR REPLACE FUNCTION cindex_internal.describe_view(view_name text, table_name text, declared jsonb) RETURNS jsonb
LANGUAGE sql STABLE AS $$
  SELECT jsonb_agg(jsonb_build_object(
      'name', coalesce(d.name, v.attname),
      'sql_name', v.attname,
      'type', replace(format_type(v.atttypid, NULL), 'timestamp with time zone', 'timestamptz'),
      'not_null', coalesce(t.attnotnull, false))
    ORDER BY v.attnum)
  FROM pg_attribute AS v
  LEFT JOIN pg_attribute AS t ON t.attrelid = format('cindex_internal.%I', table_name)::regclass AND t.attname = v.attname
  LEFT JOIN jsonb_to_recordset(declared) AS d (name text, sql_name text) ON d.sql_name = v.attname
  WHERE v.attrelid = format('cindex_internal.%I', view_name)::regclass AND v.attname <> '_generation'
$$;

-- Starts filling a definition afresh, beside whatever serves its index now.
CREATE OR REPLACE FUNCTION cindex_internal.begin_generation(d cindex_internal.definitions) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
  g cindex_internal.generations;
BEGIN
  UPDATE cindex_internal.generations SET role = 'retired' WHERE index_name = d.index_name AND role = 'building';
  INSERT INTO cindex_internal.generations (index_name, definition, role, parameters)
  VALUES (d.index_name, d.id, 'building', cindex_internal.values_for(d)) RETURNING * INTO g;
  PERFORM cindex_internal.awaits_parameters(g), cindex_internal.declare_totals(g);
  -- Attaching a table, unlike creating a partition, does not block readers of the other generations.
  EXECUTE format('CREATE TABLE cindex_internal.%I (LIKE cindex_internal.%I)', cindex_internal.partition_name(g), d.id);
  EXECUTE format('ALTER TABLE cindex_internal.%I ATTACH PARTITION cindex_internal.%I FOR VALUES IN (%s)',
    d.id, cindex_internal.partition_name(g), g.id);
  -- With no rows to go on serving, there is nothing to wait for.
  IF NOT EXISTS (
    SELECT FROM cindex_internal.generations WHERE index_name = d.index_name AND role = 'serving' AND "offset" IS NOT NULL
  ) AND cindex_internal.view_obstacle(g) IS NULL THEN
    PERFORM cindex_internal.publish(g);
  END IF;
  RETURN g.id;
END $$;

-- Makes sure that a generation follows a definition as it is declared now. True: that took a new one.
CREATE OR REPLACE FUNCTION cindex_internal.settle(d cindex_internal.definitions) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  wanted CONSTANT jsonb := cindex_internal.values_for(d);
  g cindex_internal.generations;
  followed boolean := false;
BEGIN
  UPDATE cindex_internal.generations SET parameters = wanted, state = 'backfilling', message = NULL
  WHERE definition = d.id AND role <> 'retired' AND parameters IS NULL;
  FOR g IN SELECT * FROM cindex_internal.generations WHERE index_name = d.index_name AND role <> 'retired' ORDER BY id LOOP
    IF g.definition = d.id AND g.parameters IS NOT DISTINCT FROM wanted AND NOT cindex_internal.lacks_bases(g) THEN
      followed := true;
      PERFORM cindex_internal.awaits_parameters(g), cindex_internal.declare_totals(g);
    ELSIF g.role = 'building' THEN
      UPDATE cindex_internal.generations SET role = 'retired' WHERE id = g.id;
    END IF;
  END LOOP;
  IF NOT followed THEN
    PERFORM cindex_internal.begin_generation(d);
  END IF;
  RETURN NOT followed;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.install_index(entry jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  d cindex_internal.definitions;
BEGIN
  INSERT INTO cindex_internal.sources (name) VALUES (entry ->> 'from') ON CONFLICT DO NOTHING;
  INSERT INTO cindex_internal.definitions (id, index_name, source, kind, on_error, start_offset, names, columns, plan)
  SELECT e.definition, e.name, e."from", e.source, e.on_error, e.start_offset, e.names,
    cindex_internal.describe_view(e.definition || '_rows', e.definition, e.columns), entry
  FROM jsonb_to_record(entry) AS e (
    definition text, name text, "from" text, source text, on_error text, start_offset bigint, names text[], columns jsonb)
  ON CONFLICT (id) DO UPDATE
  SET on_error = excluded.on_error, names = excluded.names, plan = excluded.plan, revision = definitions.revision + 1
  RETURNING * INTO d;

  PERFORM cindex_internal.rewind_generation(g, g.rewind_to) FROM cindex_internal.generations AS g
  WHERE g.index_name = d.index_name AND g.role = 'serving' AND g.rewind_to IS NOT NULL;
  UPDATE cindex_internal.generations SET state = 'backfilling', message = NULL
  WHERE index_name = d.index_name AND state = 'removed';
  PERFORM cindex_internal.install_rollups(d);
  PERFORM cindex_internal.install_scopes(d);
  PERFORM cindex_internal.settle(d);
END $$;

-- A removed index stops advancing. Its rows and its view stay.
CREATE OR REPLACE FUNCTION cindex_internal.remove_index(name text) RETURNS void
LANGUAGE sql AS $$
  UPDATE cindex_internal.generations
  SET role = CASE role WHEN 'building' THEN 'retired' ELSE role END, state = 'removed',
    message = format('its filter was removed; `cindex drop %s` deletes its rows', name)
  WHERE index_name = name AND role <> 'retired'
$$;

-- The last statement of every migration. A migration that runs a second time,
-- because tern lost its version table, changes no index.
CREATE OR REPLACE PROCEDURE cindex_internal.install(number integer, hash text, plan jsonb)
LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO cindex_internal.migrations VALUES (number, hash) ON CONFLICT DO NOTHING;
  IF FOUND THEN
    PERFORM cindex_internal.remove_index(name) FROM jsonb_array_elements_text(plan -> 'remove') AS name;
    PERFORM cindex_internal.install_index(step -> 'index') FROM jsonb_array_elements(plan -> 'install') AS step;
    PERFORM cindex_internal.drop_unused_rollups(NULL);
    PERFORM cindex_internal.tend_party_views();
  END IF;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.check_names(names text[]) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
  unknown CONSTANT text := (
    SELECT string_agg(to_jsonb(name)::text, ', ') FROM unnest(names) AS name
    WHERE NOT EXISTS (SELECT FROM cindex_internal.generations WHERE index_name = name));
BEGIN
  IF unknown IS NOT NULL THEN
    RAISE 'no index is named %', unknown USING ERRCODE = 'CX001', HINT = '`cindex status` lists them.';
  END IF;
END $$;
