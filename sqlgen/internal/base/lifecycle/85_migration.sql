-- The last statement of every migration. A migration that runs a second time,
-- because tern lost its version table, changes no index.
CREATE OR REPLACE PROCEDURE cindex_internal.install(number integer, hash text, plan jsonb)
LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO cindex_internal.migrations VALUES (number, hash) ON CONFLICT DO NOTHING;
  IF NOT FOUND THEN
    RETURN;
  END IF;
  PERFORM cindex_internal.set_replica_identities();
  IF NOT EXISTS (SELECT FROM cindex_internal.catalog WHERE digest = plan ->> 'routines') THEN
    PERFORM cindex_internal.record_base((plan ->> 'catalog')::integer, plan ->> 'routines');
  END IF;
  PERFORM cindex_internal.upgrade_definition(step -> 'index', step -> 'earlier_rollups') FROM jsonb_array_elements(plan -> 'upgrade') AS step;
  -- A rollup from another branch is in no file of this folder. Its definition waits for `cindex migrate`, which compiles it from the catalog.
  UPDATE cindex_internal.definitions AS d SET outdated = true FROM jsonb_array_elements(install.plan -> 'upgrade') AS step
  WHERE d.id = step #>> '{index, definition}' AND EXISTS (
    SELECT r.id FROM cindex_internal.rollups AS r WHERE r.definition = d.id
    EXCEPT SELECT cindex_internal.declared_rollups(d)
    EXCEPT SELECT earlier ->> 'id' FROM jsonb_array_elements(step -> 'earlier_rollups') AS earlier);
  PERFORM cindex_internal.continue_upgrade() FROM cindex_internal.catalog WHERE NOT open;
  IF plan ?| ARRAY['remove', 'rename', 'install'] THEN
    PERFORM cindex_internal.check_catalog(NULL), cindex_internal.watch_lineage();
    PERFORM cindex_internal.remove_index(name) FROM jsonb_array_elements_text(plan -> 'remove') AS name;
    PERFORM cindex_internal.rename_indexes(plan -> 'rename');
    PERFORM cindex_internal.install_index(step -> 'index') FROM jsonb_array_elements(plan -> 'install') AS step;
    PERFORM cindex_internal.bind_views(cindex_internal.texts(jsonb_path_query_array(plan, '$.install[*].index.definition')));
    PERFORM cindex_internal.drop_unused_rollups(NULL);
    PERFORM cindex_internal.keep_logs(), cindex_internal.update_party_views();
  END IF;
END $$;
