-- Dropping what nothing needs any more.

-- Drops all that the compiler made for a definition or a rollup, and the parties' views of it.
CREATE OR REPLACE FUNCTION cindex_internal.drop_objects(id text, objects jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog SET client_min_messages = warning AS $$
DECLARE
  names CONSTANT name[] := cindex_internal.object_names(objects);
  statement text;
BEGIN
  PERFORM cindex_internal.drop_party_view(p, v.name)
  FROM cindex_internal.party_views AS v JOIN cindex_internal.party_roles AS p USING (role_name) WHERE v.behind = id;
  FOR statement IN
    SELECT o.statement FROM (
      -- Triggers go with their functions.
      SELECT 1, format('DROP FUNCTION %s %s', oid::regprocedure, CASE prorettype WHEN 'trigger'::regtype THEN 'CASCADE' END) FROM pg_proc
      WHERE pronamespace = 'cindex_internal'::regnamespace AND proname = ANY (names)
      UNION ALL
      SELECT kind.place, format('DROP %s %s', kind.word, string_agg(c.oid::regclass::text, ', '))
      FROM pg_class AS c JOIN (VALUES ('v', 2, 'VIEW'), ('I', 3, 'INDEX'), ('r', 4, 'TABLE'), ('p', 4, 'TABLE')) AS kind (relkind, place, word)
        ON kind.relkind = c.relkind::text
      WHERE c.relnamespace = 'cindex_internal'::regnamespace AND c.relname = ANY (names) GROUP BY kind.place, kind.word
    ) AS o (place, statement) ORDER BY o.place
  LOOP
    EXECUTE statement;
  END LOOP;
END $$;

-- Drops the rollups that nothing declares or shows. A base cannot be made
-- again, so one that has any stays unless its index is named.
CREATE OR REPLACE FUNCTION cindex_internal.drop_unused_rollups(named_index text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  unused cindex_internal.rollups;
BEGIN
  FOR unused IN
    DELETE FROM cindex_internal.rollups AS r USING cindex_internal.definitions AS d
    WHERE d.id = r.definition AND r.id NOT IN (SELECT served FROM cindex_internal.view_inputs) AND NOT EXISTS (
      SELECT FROM cindex_internal.generation_rollups AS t JOIN cindex_internal.generations AS g ON g.id = t.generation
      WHERE t.rollup = r.id AND (t.shown AND g.phase <> 'retired' OR cindex_internal.has_base(g) AND d.index_name IS DISTINCT FROM named_index))
      AND (r.id NOT IN (SELECT cindex_internal.declared_rollups(d)) OR NOT EXISTS (SELECT FROM cindex_internal.generations WHERE definition = d.id))
    RETURNING r.*
  LOOP
    PERFORM cindex_internal.drop_objects(unused.id, unused.objects);
  END LOOP;
END $$;

-- Drops the definitions that have no generation left.
CREATE OR REPLACE FUNCTION cindex_internal.drop_unused_definitions() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  unused cindex_internal.definitions;
BEGIN
  FOR unused IN
    DELETE FROM cindex_internal.definitions AS d WHERE NOT EXISTS (SELECT FROM cindex_internal.generations WHERE definition = d.id) RETURNING d.*
  LOOP
    PERFORM cindex_internal.drop_objects(unused.id, unused.objects);
  END LOOP;
END $$;

-- Drops a generation of a view, and the parties' views of it.
CREATE OR REPLACE FUNCTION cindex_internal.drop_view_generation(g cindex_internal.generations) RETURNS void
LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
  PERFORM cindex_internal.drop_party_view(p, v.name)
  FROM cindex_internal.party_views AS v JOIN cindex_internal.party_roles AS p USING (role_name) WHERE v.generation = g.id;
  -- This one stands on functions, which otherwise go first.
  EXECUTE coalesce('DROP VIEW IF EXISTS ' || cindex_internal.object(g.objects, 'plain'), 'SELECT');
  PERFORM cindex_internal.drop_objects(NULL, g.objects);
  DELETE FROM cindex_internal.noted_groups WHERE generation = g.id;
  DELETE FROM cindex_internal.generations WHERE id = g.id;
END $$;

-- The retired generations of views that nothing reads any more. They hold nothing that cannot be computed again.
CREATE OR REPLACE VIEW cindex_internal.unused_views AS
SELECT g FROM cindex_internal.generations AS g WHERE g.objects IS NOT NULL AND g.phase = 'retired'
  AND g.id NOT IN (SELECT input FROM cindex_internal.view_inputs UNION ALL SELECT generation FROM cindex_internal.party_views WHERE generation IS NOT NULL);

-- Drops one of those, unless a reader has it. False: it dropped none.
CREATE OR REPLACE FUNCTION cindex_internal.drop_unused_view() RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '500ms' AS $$
DECLARE
  unused cindex_internal.generations;
BEGIN
  FOR unused IN SELECT (u.g).* FROM cindex_internal.unused_views AS u LOOP
    BEGIN
      -- New readers queue behind the drop.
      SET LOCAL lock_timeout = '10ms';
      PERFORM cindex_internal.lock_catalog(false);
      PERFORM FROM cindex_internal.generations WHERE id = unused.id FOR UPDATE;
      CONTINUE WHEN NOT FOUND;
      PERFORM cindex_internal.drop_view_generation(unused), cindex_internal.drop_unused_definitions(), cindex_internal.review_indexes();
      RETURN true;
    EXCEPTION WHEN lock_not_available OR dependent_objects_still_exist THEN NULL;
    END;
  END LOOP;
  RETURN false;
END $$;

-- Deletes a removed index, or only the retired generations of any index.
CREATE OR REPLACE FUNCTION cindex_internal.drop_index(public_name text, only_retired boolean) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '5s' AS $$
DECLARE
  g cindex_internal.generations;
  detail text;
  lineages CONSTANT jsonb := (
    SELECT jsonb_agg(DISTINCT jsonb_build_object('lineage', cindex_internal.lineage_of(x))) FROM cindex_internal.generations AS x
    WHERE x.index_name = public_name AND x.objects IS NULL AND NOT only_retired);
BEGIN
  PERFORM cindex_internal.lock_catalog(true), cindex_internal.check_names(ARRAY[public_name]);
  WHILE cindex_internal.drop_unused_view() LOOP END LOOP;
  SELECT min(v.index_name) INTO detail FROM cindex_internal.view_inputs AS i
  JOIN cindex_internal.generations AS v ON v.id = i.generation JOIN cindex_internal.generations AS x ON x.id = i.input
  WHERE x.index_name = public_name AND (x.phase = 'retired' OR NOT only_retired AND x.state = 'removed');
  IF detail IS NOT NULL THEN
    RAISE 'index % is in use: a version of view % reads it', public_name, detail USING ERRCODE = 'CX001',
      HINT = 'Let the view''s new version take over, or remove the view and drop it first.';
  END IF;
  IF NOT only_retired THEN
    IF EXISTS (SELECT FROM cindex_internal.generations WHERE index_name = public_name AND phase <> 'retired' AND state <> 'removed') THEN
      RAISE 'index % still has a filter', public_name USING ERRCODE = 'CX001',
        HINT = 'Delete the filter, compile and migrate first. --retired drops only its old versions.';
    END IF;
    PERFORM cindex_internal.drop_views('cindex', r.name, false) FROM cindex_internal.generations AS x, cindex_internal.shown_rollups(x) AS r
    WHERE x.index_name = public_name AND x.phase = 'serving';
    PERFORM cindex_internal.drop_views('cindex', public_name, false);
    -- The next index of this name may read any source.
    PERFORM cindex_internal.restart_feed(public_name, name) FROM cindex_internal.sources WHERE lineages IS NOT NULL;
  END IF;
  PERFORM cindex_internal.drop_view_generation(x) FROM cindex_internal.generations AS x
  WHERE x.index_name = public_name AND x.objects IS NOT NULL AND (x.phase = 'retired' OR NOT only_retired);
  FOR g IN DELETE FROM cindex_internal.generations WHERE index_name = public_name AND (phase = 'retired' OR NOT only_retired) RETURNING * LOOP
    EXECUTE format('DROP TABLE cindex_internal.%I', cindex_internal.partition_name(g));
    PERFORM cindex_internal.clear_rollups(g, false);
  END LOOP;
  PERFORM cindex_internal.drop_unused_rollups(public_name);
  PERFORM cindex_internal.drop_unused_definitions();
  PERFORM cindex_internal.keep_logs(), cindex_internal.update_party_views();
  -- No redaction would reach the earlier events that were made from it.
  PERFORM cindex_internal.erase_derived(lineages) WHERE lineages IS NOT NULL;
EXCEPTION WHEN dependent_objects_still_exist THEN
  GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
  RAISE 'index % is in use: %', public_name, detail USING ERRCODE = 'CX001', HINT = 'Drop that first.';
END $$;
