-- Checking indexes against the open source itself, since its traces of a reset or a prune are incomplete.

-- Ends the contracts that the source says have ended, and stops a generation that has live ones of which the source knows nothing.
-- One that pruning has overtaken is left to its next window, which reports the gap.
CREATE OR REPLACE FUNCTION cindex_internal.reconcile_contracts(source_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  g cindex_internal.generations;
  vanished text[];
BEGIN
  FOR g IN
    SELECT * FROM cindex_internal.generations_of(source_name) AS x
    WHERE x.phase <> 'retired' AND x.state IN ('backfilling', 'live') AND x."offset" >= coalesce(cindex_internal.lost_through(), 0)
      AND cindex_internal.holds_contracts(cindex_internal.definition_of(x))
  LOOP
    CONTINUE WHEN cardinality(cindex_internal.wrongly_live(g)) = 0;
    -- A window may have committed meanwhile, so look again while none can.
    PERFORM cindex_internal.lock_catalog(true);
    SELECT * INTO g FROM cindex_internal.generations WHERE id = g.id AND phase <> 'retired' AND state IN ('backfilling', 'live');
    CONTINUE WHEN g."offset" IS NULL;
    PERFORM cindex_internal.end_archived(g, cindex_internal.wrongly_live(g));
    PERFORM cindex_internal.recount(g);
    vanished := cindex_internal.vanished(g);
    IF NOT cindex_internal.history_holds(source_name) THEN
      RAISE 'PQS was reset while its live contracts were compared' USING ERRCODE = 'serialization_failure';
    ELSIF cardinality(vanished) > 0 AND g."offset" >= coalesce(cindex_internal.all_lost_through(), 0) THEN
      PERFORM cindex_internal.move(g.id, 'gap', cindex_internal.reason('contracts_vanished'));
    END IF;
  END LOOP;
END $$;

-- Whether PQS was dropped and has read the ledger again since s was noted. A restored database has new OIDs too, but for our own tables as well.
CREATE OR REPLACE FUNCTION cindex_internal.was_recreated(s cindex_internal.sources) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT s.first_read IS NOT NULL AND (s.type_oid IS NULL OR s.type_oid <> cindex_internal.type_oid() AND s.own_oid = 'cindex_internal.sources'::regclass::oid)
$$;

-- The indexes whose rows or totals only a new reading can mend, and that have none under way.
-- A base that counts a redacted record is left to an operator if the source has pruned its other rows.
CREATE OR REPLACE FUNCTION cindex_internal.doubtful_indexes(source_name text, lost bigint) RETURNS SETOF text
LANGUAGE sql STABLE AS $$
  SELECT g.index_name FROM cindex_internal.generations_of(source_name) AS g LEFT JOIN cindex_internal.expiries AS e ON e.generation = g.id
  WHERE g.phase <> 'retired' AND g.state <> 'removed'
    AND (g.doubted OR 'redacted' = ANY (e.doubts) AND coalesce(e.oldest_row > lost, true) AND cindex_internal.keeps_bases(g))
    AND NOT EXISTS (SELECT FROM cindex_internal.generations AS n WHERE (n.index_name, n.phase) = (g.index_name, 'building') AND NOT n.doubted)
$$;

-- s is the source as it was last seen, and lost is how far it has pruned now. Live contracts are compared
-- whenever that has changed, and otherwise so seldom that it takes at most a fortieth of the time.
CREATE OR REPLACE FUNCTION cindex_internal.reconcile(s cindex_internal.sources, lost bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  began CONSTANT timestamptz := clock_timestamp();
BEGIN
  -- The same transactions can hold more for other parties, and history that was pruned can be back.
  IF NOT cindex_internal.is_public(s.name) AND cindex_internal.was_recreated(s) THEN
    PERFORM cindex_internal.lock_catalog(true);
    -- Another process may have seen to it while we waited.
    UPDATE cindex_internal.generations SET doubted = true
    WHERE id IN (SELECT id FROM cindex_internal.generations_of(s.name)) AND "offset" IS NOT NULL
      AND (SELECT cindex_internal.was_recreated(x) FROM cindex_internal.sources AS x WHERE x.name = s.name);
  END IF;
  IF EXISTS (SELECT FROM cindex_internal.generations WHERE doubted AND phase <> 'retired')
    OR EXISTS (SELECT FROM cindex_internal.coverage WHERE 'redacted' = ANY (doubts))
  THEN
    PERFORM cindex_internal.lock_catalog(true) WHERE EXISTS (SELECT FROM cindex_internal.doubtful_indexes(s.name, lost));
    PERFORM cindex_internal.begin_generation(d) FROM cindex_internal.declared() AS d
    WHERE d.index_name = ANY (ARRAY(SELECT cindex_internal.doubtful_indexes(s.name, lost)));
  END IF;
  IF s.own_oid IS DISTINCT FROM 'cindex_internal.sources'::regclass::oid THEN
    UPDATE cindex_internal.sources SET own_oid = 'cindex_internal.sources'::regclass::oid WHERE name = s.name;
  END IF;
  IF (lost IS DISTINCT FROM s.lost_through OR coalesce(s.reconcile_at <= began, true)) AND latest_offset() IS NOT NULL THEN
    PERFORM cindex_internal.reconcile_contracts(s.name);
    UPDATE cindex_internal.sources SET reconcile_at = began + greatest(interval '1 minute', 40 * (clock_timestamp() - began)) WHERE name = s.name;
  END IF;
EXCEPTION WHEN raise_exception THEN
  RAISE 'PQS changed while its live contracts were compared: %', SQLERRM USING ERRCODE = 'serialization_failure';
END $$;
