-- Erasing redacted records from everything that cindex holds.

-- Notes redactions, given as [{"contract_id", "offset", "node_id"}], and erases the
-- records of those that are new. A contract has no position. Returns the rows erased.
CREATE OR REPLACE FUNCTION cindex_internal.erase(source_name text, records jsonb, by_hand boolean) RETURNS bigint
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
  g cindex_internal.generations;
  exercises boolean;
  gone record;
  total bigint := 0;
  concerned jsonb := '[]';
BEGIN
  PERFORM cindex_internal.lock_catalog(true);
  PERFORM cindex_internal.mark_bases(source_name, records);
  INSERT INTO cindex_internal.redactions
  SELECT DISTINCT source_name, r.*, erase.by_hand FROM jsonb_to_recordset(records) AS r (contract_id text, "offset" bigint, node_id integer)
  ON CONFLICT DO NOTHING;
  UPDATE cindex_internal.sources SET has_redacted = true
  WHERE name = source_name AND NOT has_redacted AND NOT by_hand AND EXISTS (SELECT FROM jsonb_array_elements(records) AS r WHERE r ->> 'offset' IS NULL);
  FOR g IN SELECT * FROM cindex_internal.generations_of(source_name) LOOP
    exercises := cindex_internal.records_of(cindex_internal.definition_of(g)) = 'exercises';
    PERFORM cindex_internal.log_erasure(g, records) WHERE g.phase = 'serving';
    EXECUTE format('SELECT * FROM %s($1, $2)', cindex_internal.object_of(g, 'erase')) INTO gone USING g.id, records;
    WITH wanted AS (
      SELECT * FROM jsonb_to_recordset(records) AS r (contract_id text COLLATE "C", "offset" bigint, node_id integer)
      WHERE (r."offset" IS NOT NULL) = exercises
    ), skipped AS (
      DELETE FROM cindex_internal.rejects AS t USING wanted AS w
      WHERE t.generation = g.id AND t.contract_id = w.contract_id AND (NOT exercises OR (t."offset", t.node_id) = (w."offset", w.node_id)) RETURNING 1
    ), rewound AS (
      DELETE FROM cindex_internal.set_aside AS t USING wanted AS w
      WHERE t.generation = g.id AND t.contract_id = w.contract_id AND (NOT exercises OR (t."offset", t.node_id) = (w."offset", w.node_id)) RETURNING 1
    )
    UPDATE cindex_internal.generations SET
      documents = documents - gone.shown,
      rejected = rejected - (SELECT count(*) FROM skipped),
      set_aside = set_aside - (SELECT count(*) FROM rewound),
      revived = cindex_internal.not_erased(source_name, revived)
    WHERE id = g.id
    RETURNING total + gone.removed + (SELECT count(*) FROM skipped) + (SELECT count(*) FROM rewound) INTO total;
    concerned := concerned || cindex_internal.erased_for(g, gone.audiences, records, by_hand);
    PERFORM cindex_internal.forget_audiences(g, gone.audiences) WHERE gone.removed > 0;
  END LOOP;
  PERFORM cindex_internal.erase_derived(concerned);
  -- The reason for a halt quotes the record. If the index is still halted, its next attempt says so again.
  PERFORM cindex_internal.move(id, 'backfilling') FROM cindex_internal.generations WHERE state IN ('halted', 'failed');
  RETURN total;
END $$;

-- Erases the records that windows have found redacted.
CREATE OR REPLACE FUNCTION cindex_internal.erase_pending(source_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  records jsonb;
BEGIN
  IF NOT EXISTS (SELECT FROM cindex_internal.pending_redactions) THEN
    RETURN;
  END IF;
  PERFORM cindex_internal.lock_catalog(true);
  WITH taken AS (
    DELETE FROM cindex_internal.pending_redactions WHERE generation IN (SELECT id FROM cindex_internal.generations_of(source_name))
    RETURNING contract_id, "offset", node_id
  )
  SELECT jsonb_agg(taken) INTO records FROM taken;
  PERFORM cindex_internal.erase(source_name, records, false) WHERE records IS NOT NULL;
END $$;

-- The calls that cover every record that we may hold of a source, each from its lowest offset. A NULL name is all of them.
-- Contracts are sought among the creates, because a reset can revive a redacted one. So an
-- index that stores archives has no lower bound: their creates can be of any age.
CREATE OR REPLACE FUNCTION cindex_internal.redaction_calls(source_name text) RETURNS TABLE (records text, name text, lowest bigint)
LANGUAGE sql STABLE AS $$
  WITH held AS (
    SELECT cindex_internal.records_of(d) AS records, named.name, min(CASE WHEN d.shape ? 'stores_archives' THEN 0 ELSE greatest(0, d.start_offset,
      CASE WHEN e.through IS NOT NULL AND NOT cindex_internal.holds_contracts(d) AND g.set_aside = 0 AND NOT cindex_internal.keeps_bases(g)
        THEN e.through + 1 END) END) AS lowest
    FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
    LEFT JOIN cindex_internal.expiries AS e ON e.generation = g.id,
      unnest(coalesce(d.names, ARRAY[NULL::text])) AS named (name)
    WHERE d.source = source_name AND cindex_internal.records_of(d) <> 'transactions'
    GROUP BY 1, 2
  )
  SELECT * FROM held AS h
  WHERE h.name IS NULL OR NOT EXISTS (SELECT FROM held AS a WHERE a.records = h.records AND a.name IS NULL AND a.lowest <= h.lowest)
$$;

-- Looks for new redactions in one stretch of a source's history, and erases them. PQS keeps no log of them, so
-- this is a scan. Returns the offset to go on from, or NULL at the end.
CREATE OR REPLACE FUNCTION cindex_internal.find_redactions(source_name text, lowest bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  stretch record;
  redacted jsonb;
  revived boolean;
BEGIN
  IF NOT EXISTS (SELECT FROM cindex_internal.generations_of(source_name) WHERE "offset" IS NOT NULL OR set_aside > 0)
    OR cindex_internal.unreachable(source_name) IS NOT NULL
  THEN
    RETURN NULL;
  END IF;
  -- Rolling this block back lets go of PQS's tables before we wait for our own lock.
  BEGIN
    PERFORM cindex_internal.open_source(source_name);
    SELECT * INTO stretch FROM cindex_internal.stretch_from(greatest(lowest, (SELECT min(c.lowest) FROM cindex_internal.redaction_calls(source_name) AS c)), 200000);
    SELECT jsonb_agg(jsonb_build_object('contract_id', r.contract_id, 'offset', r."offset", 'node_id', r.node_id)), bool_or(r.live) INTO redacted, revived
    FROM (SELECT * FROM cindex_internal.redaction_calls(source_name) AS c WHERE c.lowest <= stretch.highest ORDER BY c.records DESC) AS c,
      cindex_internal.redactions_in(source_name, c.records, c.name, greatest(stretch.lowest, c.lowest), stretch.highest) AS r
    WHERE NOT r.known;
    RAISE SQLSTATE 'CX002';
  EXCEPTION
    WHEN SQLSTATE 'CX002' THEN NULL;
    WHEN raise_exception THEN
      RAISE 'PQS changed under the scan for redactions: %', SQLERRM USING ERRCODE = 'serialization_failure';
  END;
  PERFORM cindex_internal.erase(source_name, redacted, false) WHERE redacted IS NOT NULL;
  -- An assignment can have brought one of those contracts back meanwhile.
  IF redacted IS NOT NULL THEN
    PERFORM cindex_internal.open_source(source_name);
    PERFORM cindex_internal.review_redactions(source_name) WHERE cindex_internal.has_stays();
  END IF;
  -- PQS redacts only what has ended, so a live one shows a reset that may have left no other sign.
  PERFORM cindex_internal.compare_soon(source_name, NULL) WHERE revived;
  RETURN stretch.next;
END $$;

-- A redaction is a commit, so a server that has committed nothing since the last scan has none to find. This gives NULL then.
-- Otherwise it gives what end_redaction_scan needs: the oldest transaction that the scan may not see.
CREATE OR REPLACE FUNCTION cindex_internal.begin_redaction_scan() RETURNS xid8
LANGUAGE sql STABLE AS $$
  SELECT pg_snapshot_xmin(now) FROM pg_current_snapshot() AS now WHERE NOT EXISTS (
    SELECT FROM cindex_internal.comparisons AS c
    WHERE c.xmin = c.scanned_by::xid AND c.scanned_by::text::numeric + 1 = pg_snapshot_xmax(now)::text::numeric)
$$;

CREATE OR REPLACE FUNCTION cindex_internal.end_redaction_scan(oldest_unseen xid8) RETURNS void
LANGUAGE sql AS $$
  UPDATE cindex_internal.comparisons SET scanned_by = oldest_unseen WHERE source IN (
    SELECT source FROM cindex_internal.comparisons WHERE pg_current_xact_id() = oldest_unseen FOR UPDATE SKIP LOCKED)
$$;

-- The contracts on which we hold, or the source has, an exercise at a position.
CREATE OR REPLACE FUNCTION cindex_internal.exercised_at(source_name text, at_offset bigint, at_node integer) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
  g cindex_internal.generations;
BEGIN
  FOR g IN SELECT * FROM cindex_internal.generations_of(source_name) AS x WHERE cindex_internal.records_of(cindex_internal.definition_of(x)) = 'exercises' LOOP
    RETURN QUERY EXECUTE format($q$
      SELECT _contract_id FROM %s AS t WHERE (_offset, _node_id) = ($2, $3)
      UNION SELECT contract_id FROM cindex_internal.rejects WHERE (generation, "offset", node_id) = ($1, $2, $3)
      UNION SELECT contract_id FROM cindex_internal.set_aside WHERE (generation, "offset", node_id) = ($1, $2, $3)
    $q$, cindex_internal.rows_of(g)) USING g.id, at_offset, at_node;
  END LOOP;
  IF cindex_internal.unreachable(source_name) IS NOT NULL THEN
    RETURN;
  END IF;
  PERFORM cindex_internal.open_source(source_name);
  IF EXISTS (SELECT FROM transactions AS t WHERE t."offset" = at_offset) THEN
    RETURN QUERY EXECUTE format(
      'SELECT e.contract_id FROM exercises(NULL, %s, %1$s) AS e WHERE (e.exercise_event_id).node_id = $1', at_offset) USING at_node;
  END IF;
END $$;

-- Erases a contract, or the exercise at OFFSET:NODE, and keeps it from being stored again.
CREATE OR REPLACE FUNCTION cindex_internal.redact(id text) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  place CONSTANT text[] := regexp_match(id, '^([0-9]{1,18}):([0-9]{1,9})$');
  records jsonb := jsonb_build_array(jsonb_build_object('contract_id', id));
BEGIN
  PERFORM cindex_internal.lock_catalog(true);
  IF place IS NOT NULL THEN
    records := (
      SELECT jsonb_agg(jsonb_build_object('contract_id', c, 'offset', place[1]::bigint, 'node_id', place[2]::integer))
      FROM cindex_internal.sources AS s, cindex_internal.exercised_at(s.name, place[1]::bigint, place[2]::integer) AS c);
    IF records IS NULL THEN
      RAISE 'neither cindex nor PQS has an exercise at offset %, node %', place[1], place[2] USING ERRCODE = 'CX001';
    END IF;
  END IF;
  RETURN (SELECT coalesce(sum(cindex_internal.erase(s.name, records, true)), 0) FROM cindex_internal.sources AS s);
END $$;
