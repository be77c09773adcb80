-- Giving an index another name. Its tables and routines are named after its lineage, and stay as they are.

-- Renames a public view and its function, which keeps their grants and all that is built on them.
CREATE OR REPLACE FUNCTION cindex_internal.rename_view(schema_name text, old_name text, new_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  as_of CONSTANT regprocedure := to_regprocedure(format('%I.%I(bigint)', schema_name, cindex_internal.as_of_name(old_name)));
BEGIN
  IF to_regclass(format('%I.%I', schema_name, old_name)) IS NOT NULL THEN
    EXECUTE format('ALTER VIEW %I.%I RENAME TO %I', schema_name, old_name, new_name);
  END IF;
  IF as_of IS NOT NULL THEN
    EXECUTE format('ALTER FUNCTION %s RENAME TO %I', as_of, cindex_internal.as_of_name(new_name));
  END IF;
  UPDATE cindex_internal.former_views AS f SET name = new_name WHERE (f.schema_name, f.name) = ($1, old_name);
END $$;

-- A list of objects, in which one key has a new name wherever it had the old one.
CREATE OR REPLACE FUNCTION cindex_internal.renamed_in(list jsonb, key text, old_name text, new_name text) RETURNS jsonb
LANGUAGE sql STABLE AS $$
  SELECT jsonb_agg(CASE item ->> key WHEN old_name THEN item || jsonb_build_object(key, new_name) ELSE item END ORDER BY place)
  FROM jsonb_array_elements(list) WITH ORDINALITY AS items (item, place)
$$;

-- Moves everything that knows an index by its name. No index has the new one, but a rollup or a dropped index may have left something under it.
CREATE OR REPLACE FUNCTION cindex_internal.rename_index(old_name text, new_name text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  UPDATE cindex_internal.generation_rollups AS t SET shown = false FROM cindex_internal.rollups AS r WHERE r.id = t.rollup AND r.name = new_name;
  IF FOUND THEN
    PERFORM cindex_internal.drop_views('cindex', new_name, false);
  END IF;
  PERFORM cindex_internal.drop_party_view(p, new_name)
  FROM cindex_internal.party_roles AS p JOIN cindex_internal.party_views AS v USING (role_name) WHERE v.name = new_name;
  DELETE FROM cindex_internal.holds WHERE index_name = new_name;
  UPDATE cindex_internal.feeds SET index_name = NULL WHERE index_name = new_name;

  UPDATE cindex_internal.generations SET index_name = new_name WHERE index_name = old_name;
  UPDATE cindex_internal.definitions SET index_name = new_name, plan = plan || jsonb_strip_nulls(jsonb_build_object(
    'name', new_name, 'lineage', coalesce(plan ->> 'lineage', old_name), 'rollups', cindex_internal.renamed_in(plan -> 'rollups', 'index', old_name, new_name)))
  WHERE index_name = old_name;
  UPDATE cindex_internal.rollups SET plan = plan || jsonb_build_object('index', new_name) WHERE plan ->> 'index' = old_name;
  UPDATE cindex_internal.definitions
  SET plan = jsonb_set(plan, ARRAY['relations'], cindex_internal.renamed_in(plan -> 'relations', 'to', old_name, new_name)), revision = revision + 1
  WHERE plan -> 'relations' @> jsonb_build_array(jsonb_build_object('to', old_name));

  UPDATE cindex_internal.feeds SET index_name = new_name WHERE index_name = old_name;
  UPDATE cindex_internal.holds SET index_name = new_name WHERE index_name = old_name;
  -- The settings stay those of the running servers, which go on delivering.
  UPDATE cindex_internal.subscriptions SET indexes = array_replace(indexes, old_name, new_name) WHERE old_name = ANY (indexes);

  PERFORM cindex_internal.rename_view('cindex', old_name, new_name);
  PERFORM cindex_internal.rename_view(p.schema_name, old_name, new_name)
  FROM cindex_internal.party_roles AS p JOIN cindex_internal.party_views AS v USING (role_name) WHERE v.name = old_name;
  UPDATE cindex_internal.party_views SET name = new_name WHERE name = old_name;
END $$;

-- Makes several renames at once, given as {"old": "new"}. Each goes by way of a name that no filter can have, so that two can swap.
-- A folder does not know what `cindex drop` has deleted here, so an index may be absent.
CREATE OR REPLACE FUNCTION cindex_internal.rename_indexes(renames jsonb) RETURNS void
LANGUAGE plpgsql STRICT AS $$
DECLARE
  present CONSTANT text[] := ARRAY(SELECT DISTINCT index_name FROM cindex_internal.generations WHERE renames ? index_name ORDER BY 1);
  detail text;
BEGIN
  FOR i IN 1 .. cardinality(present) LOOP
    PERFORM cindex_internal.rename_index(present[i], '_renaming_' || i::text);
  END LOOP;
  FOR i IN 1 .. cardinality(present) LOOP
    PERFORM cindex_internal.rename_index('_renaming_' || i::text, renames ->> present[i]);
  END LOOP;
EXCEPTION
  WHEN lock_not_available THEN
    RAISE 'an open transaction is using a view of %, so it cannot be renamed yet', array_to_string(present, ' or ')
      USING ERRCODE = 'CX001', HINT = 'End it, and migrate again.';
  WHEN dependent_objects_still_exist THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RAISE 'an index is to take the name of a rollup that is in use: %', detail USING ERRCODE = 'CX001', HINT = 'Drop that, and migrate again.';
END $$;
