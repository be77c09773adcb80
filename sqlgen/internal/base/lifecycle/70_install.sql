-- What a filter's migration does to the catalog.

-- Columns of an entry as readers need them. One that only storage has is left out.
CREATE OR REPLACE FUNCTION cindex_internal.shown_columns(columns jsonb) RETURNS jsonb
LANGUAGE sql STABLE AS $$
  SELECT jsonb_agg(jsonb_build_object('name', c -> 'name', 'sql_name', coalesce(c -> 'sql_name', c -> 'name'), 'type', c -> 'type', 'not_null', c ? 'not_null'))
  FROM jsonb_array_elements(columns) AS c WHERE NOT c ? 'hidden'
$$;

CREATE OR REPLACE FUNCTION cindex_internal.record_definition(entry jsonb) RETURNS cindex_internal.definitions
LANGUAGE sql AS $$
  INSERT INTO cindex_internal.sources (name) SELECT entry ->> 'from' WHERE NOT entry ? 'view' ON CONFLICT DO NOTHING;
  INSERT INTO cindex_internal.definitions (id, index_name, source, on_error, start_offset, names, columns, plan)
  SELECT e.definition, e.name, nullif(e."from", ''), e.on_error, e.start_offset, e.names, cindex_internal.shown_columns((e.shape -> 'columns') || e.columns), entry
  FROM jsonb_to_record(entry) AS e (definition text, name text, "from" text, on_error text, start_offset bigint, names text[], shape jsonb, columns jsonb)
  ON CONFLICT (id) DO UPDATE
  SET on_error = excluded.on_error, names = excluded.names, columns = excluded.columns, plan = excluded.plan,
    revision = definitions.revision + 1, outdated = false
  RETURNING *
$$;

-- Records a rollup. A new one adds up the rows that are stored already.
CREATE OR REPLACE FUNCTION cindex_internal.install_rollup(d cindex_internal.definitions, entry jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  r cindex_internal.rollups;
BEGIN
  IF EXISTS (SELECT FROM cindex_internal.generations WHERE index_name = entry ->> 'name') THEN
    RAISE 'the rollup % has the name of an index whose rows are still kept', entry ->> 'name' USING ERRCODE = 'CX001',
      HINT = 'Remove that index in a migration of its own, run `cindex drop`, and then add the rollup.';
  END IF;
  UPDATE cindex_internal.rollups SET plan = entry WHERE id = entry ->> 'id';
  IF NOT FOUND THEN
    INSERT INTO cindex_internal.rollups (id, name, definition, columns, plan)
    VALUES (entry ->> 'id', entry ->> 'name', d.id, cindex_internal.shown_columns(entry -> 'columns'), entry) RETURNING * INTO r;
    -- A migration that ran a second time can have left the table, with some totals in it.
    EXECUTE format('DELETE FROM %s; SELECT %s(id, -1, 9223372036854775807, false) FROM cindex_internal.generations WHERE definition = %L',
      cindex_internal.object(r.objects, 'table'), cindex_internal.object(r.objects, 'gather'), d.id);
  END IF;
END $$;

-- Whether one retention, or none, can keep a row that another has removed.
CREATE OR REPLACE FUNCTION cindex_internal.keeps_more(retention jsonb, before jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
  SELECT EXISTS (SELECT FROM jsonb_each(before) AS was (kind, bound) WHERE coalesce(retention -> was.kind > was.bound, true))
$$;

-- A view is only recorded here. It is bound once all indexes of its migration are there.
CREATE OR REPLACE FUNCTION cindex_internal.install_index(entry jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  retention CONSTANT jsonb := (SELECT plan -> 'retention' FROM cindex_internal.definitions WHERE id = entry ->> 'definition');
  d CONSTANT cindex_internal.definitions := cindex_internal.record_definition(entry);
BEGIN
  IF EXISTS (SELECT FROM cindex_internal.generations WHERE index_name = d.index_name AND (objects IS NULL) = (d.source IS NULL)) THEN
    RAISE '% cannot change between an index and a view while the database still has the old one', d.index_name USING ERRCODE = 'CX001',
      HINT = 'Run `cindex drop`, and migrate again.';
  ELSIF d.source IS NULL THEN
    RETURN;
  END IF;
  -- The triggers of new rollups are there already, so these come before any change to a row.
  PERFORM cindex_internal.install_rollup(d, r) FROM jsonb_array_elements(entry -> 'rollups') AS r;
  PERFORM cindex_internal.compare_soon(d.source, id) FROM cindex_internal.generations WHERE index_name = d.index_name AND state = 'removed';
  PERFORM cindex_internal.rewind_generation(g, g.rewind_to) FROM cindex_internal.generations AS g
  WHERE g.index_name = d.index_name AND g.phase = 'serving' AND g.rewind_to IS NOT NULL;
  PERFORM cindex_internal.move(id, 'backfilling') FROM cindex_internal.generations WHERE index_name = d.index_name AND state = 'removed';
  -- What retention has removed is read again, so a generation that lacks it never comes to serve.
  IF cindex_internal.keeps_more(entry -> 'retention', retention) THEN
    UPDATE cindex_internal.generations SET restorable = false WHERE definition = d.id AND (cindex_internal.expiry(id)).through IS NOT NULL;
    PERFORM cindex_internal.move_phase(id, 'retired') FROM cindex_internal.generations
    WHERE (definition, phase) = (d.id, 'building') AND (cindex_internal.expiry(id)).through IS NOT NULL;
  END IF;
  PERFORM cindex_internal.ensure_generation(d);
  PERFORM cindex_internal.begin_generation(d) FROM cindex_internal.generations AS g
  WHERE (g.definition, g.phase) = (d.id, 'serving') AND (cindex_internal.expiry(g.id)).through IS NOT NULL
    AND cindex_internal.keeps_more(entry -> 'retention', retention)
    AND NOT EXISTS (SELECT FROM cindex_internal.generations AS n WHERE (n.index_name, n.phase) = (d.index_name, 'building'));
END $$;

-- A removed index stops advancing. Its rows and its view stay.
CREATE OR REPLACE FUNCTION cindex_internal.remove_index(name text) RETURNS void
LANGUAGE sql AS $$
  SELECT cindex_internal.move_phase(id, 'retired') FROM cindex_internal.generations WHERE index_name = name AND phase = 'building';
  SELECT cindex_internal.move(id, 'removed', cindex_internal.reason('removed')) FROM cindex_internal.generations WHERE index_name = name AND phase = 'serving'
$$;
