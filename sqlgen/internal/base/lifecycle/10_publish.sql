-- Putting a generation into service: its view, its as_of function and its rollups.

CREATE OR REPLACE FUNCTION cindex_internal.index_view(g cindex_internal.generations) RETURNS cindex_internal.public_view
LANGUAGE sql STABLE AS $$ SELECT cindex_internal.stable_view(g.index_name, coalesce(g.objects, d.objects), d.columns, g.id) FROM cindex_internal.definition_of(g) AS d $$;

-- The users' objects that keep the rollups which a generation's definition declares from being served, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.rollup_obstacle(g cindex_internal.generations) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT string_agg(users, '; ') FROM (
    SELECT cindex_internal.dependents(cindex_internal.stable_view(r.name, r.objects, r.columns, g.id))
    FROM cindex_internal.rollups AS r WHERE r.id IN (SELECT cindex_internal.declared_rollups(cindex_internal.definition_of(g)))
    UNION ALL
    SELECT cindex_internal.users_of('pg_class', v.view)
    FROM unnest(cindex_internal.withdrawn_rollups(g)) AS name, cindex_internal.views_of('cindex', name) AS v
  ) AS found (users)
$$;

-- The reason why a generation cannot take over its index's views yet, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.view_obstacle(g cindex_internal.generations) RETURNS jsonb
LANGUAGE sql STABLE AS $$
  SELECT cindex_internal.reason('dependents', jsonb_build_object('objects', objects))
  FROM concat_ws('; ', cindex_internal.dependents(cindex_internal.index_view(g)), cindex_internal.rollup_obstacle(g)) AS objects WHERE objects <> ''
$$;

-- Serves a generation's rollups, and drops the views of those that are withdrawn.
CREATE OR REPLACE FUNCTION cindex_internal.publish_rollups(g cindex_internal.generations, withdrawn text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM cindex_internal.drop_views('cindex', name, false) FROM unnest(withdrawn) AS name;
  PERFORM cindex_internal.point_view(cindex_internal.stable_view(r.name, r.objects, r.columns, g.id)) FROM cindex_internal.shown_rollups(g) AS r;
  -- A name can pass from the rollup of one index to another index, or to its rollup.
  UPDATE cindex_internal.generation_rollups AS t SET shown = false FROM cindex_internal.rollups AS r, cindex_internal.generations AS other
  WHERE r.id = t.rollup AND other.id = t.generation AND other.phase = 'serving' AND other.index_name <> g.index_name
    AND (r.name = g.index_name OR r.name IN (SELECT own.name FROM cindex_internal.shown_rollups(g) AS own));
END $$;

-- Makes a generation the one that serves its index.
CREATE OR REPLACE FUNCTION cindex_internal.publish(g cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM cindex_internal.point_view(cindex_internal.index_view(g));
  PERFORM cindex_internal.publish_rollups(g, cindex_internal.withdrawn_rollups(g));
  PERFORM cindex_internal.keep_logs();
  PERFORM cindex_internal.open_feed(g.index_name, coalesce(max(s."offset"), -1)) FROM cindex_internal.serving AS s WHERE s.source IS NOT NULL HAVING g.objects IS NULL;
  -- Offsets of different sources cannot be compared.
  PERFORM cindex_internal.restart_feed(g.index_name, d.source) FROM cindex_internal.definition_of(g) AS d, cindex_internal.serving AS s
  WHERE s.name = g.index_name AND s.source <> d.source;
  PERFORM cindex_internal.move_phase(id, 'retired') FROM cindex_internal.generations WHERE index_name = g.index_name AND phase = 'serving';
  -- What a rebuild has replaced does not come back.
  UPDATE cindex_internal.generations SET restorable = false WHERE (definition, parameters) = (g.definition, g.parameters) AND restorable;
  PERFORM cindex_internal.move_phase(g.id, 'serving');
  PERFORM cindex_internal.clear_retired_bases(), cindex_internal.keep_logs();
  PERFORM cindex_internal.listen() WHERE g.stage IS NOT NULL;
  -- Under the default deadlock_timeout, so that we give way to a reader and not it to us.
  PERFORM cindex_internal.update_party_views('500ms');
END $$;

-- Gives a generation the rollups that its definition declares.
CREATE OR REPLACE FUNCTION cindex_internal.declare_rollups(g cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  wanted CONSTANT text[] := ARRAY(SELECT cindex_internal.declared_rollups(cindex_internal.definition_of(g)));
  withdrawn CONSTANT text[] := cindex_internal.withdrawn_rollups(g);
  obstacle CONSTANT text := CASE g.phase WHEN 'serving' THEN cindex_internal.rollup_obstacle(g) END;
BEGIN
  IF obstacle IS NOT NULL THEN
    RAISE '%, which this migration drops or retypes', obstacle USING ERRCODE = 'CX001', HINT = 'Change or drop that object, and migrate again.';
  END IF;
  INSERT INTO cindex_internal.generation_rollups SELECT g.id, unnest(wanted) ON CONFLICT DO NOTHING;
  UPDATE cindex_internal.generation_rollups SET shown = rollup = ANY (wanted) WHERE generation = g.id;
  UPDATE cindex_internal.generations SET blocked = NULL WHERE id = g.id;
  IF g.phase = 'serving' THEN
    PERFORM cindex_internal.publish_rollups(g, withdrawn);
  END IF;
END $$;
