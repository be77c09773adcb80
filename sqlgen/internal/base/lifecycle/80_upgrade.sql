-- An upgrade is several migrations. The first installs the base and closes the catalog. Then each stored definition
-- has one, which makes its objects again and points the public views at them. The last of those opens the catalog.

-- Gives the private routines the grants of answerable, which outlasts every upgrade. Those that public views call stay open to all.
CREATE OR REPLACE FUNCTION cindex_internal.extend_execute_grants() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog AS $$
DECLARE
  held CONSTANT aclitem[] := (SELECT proacl FROM pg_proc WHERE oid = 'cindex_internal.answerable'::regproc);
  statement text;
BEGIN
  FOR statement IN
    SELECT concat(CASE WHEN p.prosqlbody IS NULL THEN format('REVOKE ALL ON ROUTINE %s FROM PUBLIC; ', p.oid::regprocedure) END,
      (SELECT string_agg(format('GRANT EXECUTE ON ROUTINE %s TO %s', p.oid::regprocedure, CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END), '; ')
       FROM aclexplode(held) AS a))
    FROM pg_proc AS p
    WHERE p.pronamespace = 'cindex_internal'::regnamespace AND NOT starts_with(p.proname, '_') AND held IS NOT NULL AND p.proacl IS DISTINCT FROM held
  LOOP
    EXECUTE statement;
  END LOOP;
END $$;

-- Notes the base that a migration has just installed. Every definition that there is was made for another.
CREATE OR REPLACE FUNCTION cindex_internal.record_base(version integer, digest text) RETURNS void
LANGUAGE sql AS $$
  INSERT INTO cindex_internal.catalog (version, digest, open) VALUES ($1, $2, false)
  ON CONFLICT (only_row) DO UPDATE SET version = excluded.version, digest = excluded.digest, open = false;
  UPDATE cindex_internal.definitions SET outdated = true, revision = revision + 1;
  UPDATE cindex_internal.party_views SET generation = NULL;
  SELECT cindex_internal.open_feed(index_name, -1) FROM cindex_internal.generations WHERE phase = 'serving' AND objects IS NULL;
  SELECT cindex_internal.watch_lineage();
  SELECT cindex_internal.extend_grants('cindex_internal.rejects', ARRAY(
    SELECT relname FROM pg_class
    WHERE relnamespace = 'cindex_internal'::regnamespace AND (relkind = 'v' AND NOT starts_with(relname, '_') OR relname IN (
      'answers', 'audiences', 'changes', 'comparisons', 'corrections', 'coverage', 'feeds', 'fingerprints', 'lineage', 'moves', 'noted_groups',
      'pending_redactions', 'starts', 'times', 'travellers', 'view_inputs'))))
$$;

-- Layout 1 held each column as users see it, which is how insert_rows takes them.
CREATE OR REPLACE FUNCTION cindex_internal.convert_layout_1(d cindex_internal.definitions) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
  old CONSTANT regclass := format('cindex_internal.%I', d.id || '_layout_1');
  holder CONSTANT regclass := cindex_internal.object(d.objects, 'table');
  triggers CONSTANT name[] := ARRAY(SELECT tgname FROM pg_trigger WHERE tgrelid = holder);
  had CONSTANT text[] := ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = old AND attnum > 0 AND NOT attisdropped ORDER BY attnum);
  trigger name;
BEGIN
  PERFORM cindex_internal.add_partition(g) FROM cindex_internal.generations AS g WHERE g.definition = d.id;
  -- The rollups count these rows already.
  EXECUTE format('ALTER TABLE ONLY %s DISABLE TRIGGER USER', holder);
  -- A column that had no copy of the create's value had that value itself.
  PERFORM cindex_internal.insert_rows(d, had || array_agg(c.created_name), format('SELECT %s FROM %s', concat_ws(', ', '*', string_agg(quote_ident(c.held), ', ')), old))
  FROM cindex_internal.columns_of(d) AS c WHERE c.created_name <> ALL (had);
  FOREACH trigger IN ARRAY triggers LOOP
    EXECUTE format('ALTER TABLE ONLY %s ENABLE ALWAYS TRIGGER %I', holder, trigger);
  END LOOP;
  PERFORM cindex_internal.copy_grants(old, holder);
  PERFORM cindex_internal.copy_grants(
    format('cindex_internal.%I', '_layout_1_g' || g.id::text)::regclass, format('cindex_internal.%I', cindex_internal.partition_name(g))::regclass)
  FROM cindex_internal.generations AS g WHERE g.definition = d.id;
  EXECUTE format('ALTER TABLE %s RENAME TO %I', old, '_outgoing_' || old::oid::text);
END $$;

-- Builds at once the database indexes of a generation that had them, so that it serves as fast as before.
CREATE OR REPLACE FUNCTION cindex_internal.restore_indexes(generation_id integer) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  LOOP
    PERFORM cindex_internal.take_index_step(generation_id, s.name, s.statement)
    FROM unnest(ARRAY(SELECT g FROM cindex_internal.generations AS g WHERE g.id = generation_id)) AS g, cindex_internal.index_steps(g, false) AS s;
    EXIT WHEN NOT FOUND;
  END LOOP;
END $$;

-- Takes over the objects that a definition's migration has made again. A folder does not know what
-- `cindex drop` has deleted here, nor which earlier rollups are kept for their bases, so it makes them all.
CREATE OR REPLACE FUNCTION cindex_internal.upgrade_definition(entry jsonb, earlier_rollups jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  layout CONSTANT integer := (SELECT coalesce(plan ->> 'layout', '1') FROM cindex_internal.definitions WHERE id = entry ->> 'definition');
  d cindex_internal.definitions;
  r jsonb;
BEGIN
  FOR r IN SELECT jsonb_array_elements(entry -> 'rollups') UNION ALL SELECT jsonb_array_elements(earlier_rollups) LOOP
    UPDATE cindex_internal.rollups SET plan = r WHERE id = r ->> 'id';
    IF FOUND THEN
      PERFORM cindex_internal.extend_grants(cindex_internal.object(r -> 'objects', 'table')::regclass, cindex_internal.object_names(r -> 'objects'));
    ELSE
      PERFORM cindex_internal.drop_objects(r ->> 'id', r -> 'objects');
    END IF;
  END LOOP;
  IF layout IS NULL THEN
    PERFORM cindex_internal.drop_objects(entry ->> 'definition', entry -> 'objects');
    RETURN;
  END IF;
  d := cindex_internal.record_definition(entry);
  IF d.source IS NULL THEN
    RETURN;
  END IF;
  IF layout = 1 THEN
    PERFORM cindex_internal.convert_layout_1(d);
    PERFORM cindex_internal.infer_lacks(g) FROM cindex_internal.generations AS g WHERE g.definition = d.id AND g.carried_through >= 0;
  END IF;
  -- Version 2 once skipped the records that hold a time of Daml's last day.
  PERFORM cindex_internal.doubt(g.id) FROM cindex_internal.generations AS g WHERE g.definition = d.id AND (entry ? 'miscalculated' OR layout = 1 AND entry -> 'version' = '2'
    AND EXISTS (SELECT FROM cindex_internal.rejects AS x WHERE x.generation = g.id AND x.error ~ '^cannot use "9999-12-3[01]T.*Z" as time$'));
  PERFORM cindex_internal.extend_grants(cindex_internal.object(d.objects, 'table')::regclass, cindex_internal.object_names(d.objects));
  PERFORM cindex_internal.restore_indexes(id) FROM cindex_internal.generations WHERE definition = d.id AND phase <> 'retired' AND indexed IS NOT NULL;
  -- This locks readers out, so it comes last.
  PERFORM cindex_internal.point_view(cindex_internal.stable_view(s.name, s.objects, s.columns, s.generation))
  FROM cindex_internal.served AS s JOIN cindex_internal.generations AS g ON g.id = s.generation WHERE g.definition = d.id;
EXCEPTION WHEN lock_not_available THEN
  RAISE 'an open transaction is using index %, so it cannot be upgraded yet', entry ->> 'name' USING ERRCODE = 'CX001', HINT = 'End it, and migrate again.';
END $$;

-- Ends a migration of an upgrade: drops what it has replaced, and opens the catalog if it was the last.
CREATE OR REPLACE FUNCTION cindex_internal.continue_upgrade() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  dependents text;
BEGIN
  -- Views stand on the objects of their inputs, so they come last.
  IF NOT EXISTS (SELECT FROM cindex_internal.definitions WHERE outdated) THEN
    PERFORM cindex_internal.make_view(v.g) FROM (SELECT g FROM cindex_internal.generations AS g WHERE g.objects IS NOT NULL ORDER BY g.id) AS v;
    PERFORM cindex_internal.listen(), cindex_internal.keep_logs();
    PERFORM cindex_internal.point_view(cindex_internal.index_view(g)) FROM cindex_internal.generations AS g WHERE g.objects IS NOT NULL AND g.phase = 'serving';
  END IF;
  PERFORM cindex_internal.update_party_views('5s'), cindex_internal.extend_execute_grants();
  dependents := cindex_internal.drop_outgoing();
  IF EXISTS (SELECT FROM cindex_internal.definitions WHERE outdated) THEN
    RETURN;
  ELSIF dependents IS NOT NULL THEN
    RAISE 'the upgrade cannot finish while something stands on a private object of the old version: %',
      concat_ws('; ', dependents, (SELECT string_agg(format('for role %I, %s', role_name, cindex_internal.describe(reason, '')), '; ')
        FROM cindex_internal.party_roles WHERE reason IS NOT NULL))
      USING ERRCODE = 'CX001', HINT = 'Remove that cause, and migrate again.';
  END IF;
  UPDATE cindex_internal.catalog SET open = true;
END $$;
