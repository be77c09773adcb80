-- What every look at the open source checks besides its last transactions. The rest is compared in history/70_compare.sql.

-- Whether PQS was dropped and has read the ledger again since s was noted. A restored database has new OIDs too, but for our own tables as well.
CREATE OR REPLACE FUNCTION cindex_internal.was_recreated(s cindex_internal.sources) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT s.first_read IS NOT NULL AND (s.type_oid IS NULL OR s.type_oid <> cindex_internal.type_oid() AND s.own_oid = 'cindex_internal.sources'::regclass::oid)
$$;

-- s is the source as it was last seen, and lost is how far it has pruned now. Returns the reason why it cannot be followed, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.reconcile(s cindex_internal.sources, lost bigint) RETURNS jsonb
LANGUAGE plpgsql AS $$
BEGIN
  IF latest_offset() IS NULL THEN
    RETURN NULL;
  END IF;
  -- The same transactions can hold more for other parties, and history that was pruned or redacted can be back.
  IF NOT cindex_internal.is_public(s.name) AND cindex_internal.was_recreated(s) THEN
    PERFORM cindex_internal.lock_catalog(true);
    -- Another process may have seen to it while we waited.
    PERFORM cindex_internal.doubt(g.id) FROM cindex_internal.generations_of(s.name) AS g
    WHERE (SELECT cindex_internal.was_recreated(x) FROM cindex_internal.sources AS x WHERE x.name = s.name);
    PERFORM cindex_internal.forget_reading(s.name);
  END IF;
  IF s.own_oid IS DISTINCT FROM 'cindex_internal.sources'::regclass::oid THEN
    UPDATE cindex_internal.sources SET own_oid = 'cindex_internal.sources'::regclass::oid WHERE name = s.name;
  END IF;
  -- A prune can hide a reset, so this cannot wait until windows have moved the cursors.
  IF lost IS DISTINCT FROM s.lost_through OR EXISTS (SELECT FROM cindex_internal.generations WHERE live_print IS NULL AND phase <> 'retired' AND objects IS NULL) THEN
    PERFORM cindex_internal.compare_live(s.name, lost IS DISTINCT FROM s.lost_through);
  END IF;
  IF EXISTS (SELECT FROM cindex_internal.sources WHERE name = s.name AND parted_at IS NOT NULL) AND NOT cindex_internal.history_holds(s.name) THEN
    RETURN cindex_internal.follow_history(s.name);
  ELSIF NOT cindex_internal.marks_pruning() THEN
    PERFORM cindex_internal.stop_if_overtaken(s.name);
  ELSIF lost > coalesce(s.lost_through, -1) THEN
    DELETE FROM cindex_internal.fingerprints
    WHERE generation IN (SELECT id FROM cindex_internal.generations_of(s.name)) AND block < cindex_internal.block_of(lost);
  END IF;
  IF NOT cindex_internal.is_public(s.name) THEN
    PERFORM cindex_internal.watch_for_rewrites(s.name);
    PERFORM cindex_internal.heed_revisions(s.name) WHERE cindex_internal.lists_revisions();
  END IF;
  IF EXISTS (SELECT FROM cindex_internal.generations WHERE doubted AND phase <> 'retired')
    OR EXISTS (SELECT FROM cindex_internal.coverage WHERE 'redacted' = ANY (doubts))
  THEN
    -- The source may have regained history, and the next reset can go back into that.
    PERFORM cindex_internal.lock_catalog(true), cindex_internal.log_range(s.name, c.ix - 255, c.ix)
    FROM (SELECT max(ix) AS ix FROM cindex_internal.checkpoints WHERE source = s.name) AS c WHERE EXISTS (SELECT FROM cindex_internal.doubtful_indexes(s.name, lost));
    PERFORM cindex_internal.begin_generation(d) FROM cindex_internal.declared() AS d
    WHERE d.index_name = ANY (ARRAY(SELECT cindex_internal.doubtful_indexes(s.name, lost)));
    IF FOUND THEN
      BEGIN
        PERFORM cindex_internal.bind_views();
      -- A view that cannot be made again must not stop the source. It stops when its input is replaced, and says so.
      EXCEPTION WHEN SQLSTATE 'CX001' THEN NULL;
      END;
    END IF;
  END IF;
  RETURN NULL;
EXCEPTION WHEN raise_exception THEN
  RAISE 'PQS changed while it was compared: %', SQLERRM USING ERRCODE = 'serialization_failure';
END $$;
