-- Moving cursors forward, a window of whole transactions at a time.

CREATE OR REPLACE FUNCTION cindex_internal.set_state(generation integer, state text, message text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  UPDATE cindex_internal.generations
  SET state = set_state.state, message = set_state.message, attempted_at = clock_timestamp()
  WHERE id = generation;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.measure(lowest bigint, highest bigint) RETURNS cindex_internal.span
LANGUAGE plpgsql AS $$
DECLARE
  w cindex_internal.span;
BEGIN
  SELECT min(t."offset"), highest, min(t.ix), max(t.ix), count(*), jsonb_object_agg(t.ix, t.transaction_id),
    max(t.effective_at) FILTER (WHERE t."offset" = highest)
  INTO w FROM transactions AS t WHERE t."offset" BETWEEN lowest AND highest;
  RETURN w;
END $$;

-- Puts the cursor on the last transaction before stop_offset, and keeps the rejects up to there.
-- Rows that were set aside go once their offsets have been delivered again, whole.
CREATE OR REPLACE FUNCTION cindex_internal.move_cursor(
  generation_id integer, w cindex_internal.span, stop_offset bigint, added bigint, matched timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  last record;
BEGIN
  IF stop_offset > w.to_offset AND w.last_time IS NOT NULL THEN
    SELECT w.to_offset AS "offset", w.last_ix AS ix, w.last_time AS effective_at INTO last;
  ELSE
    SELECT t."offset", t.ix, t.effective_at INTO last FROM transactions AS t WHERE t."offset" < stop_offset ORDER BY t."offset" DESC LIMIT 1;
  END IF;
  WITH passed AS (
    DELETE FROM cindex_internal.problems WHERE generation = generation_id AND "offset" < stop_offset RETURNING *
  ), skipped AS (
    INSERT INTO cindex_internal.rejects
    SELECT generation, "offset", node_id, contract_id, template_fqn, event_type, readers, failure ->> 'column', failure ->> 'error'
    FROM passed AS p
    -- Squashing and seeding deliver a create again, at a later offset.
    WHERE p.event_type <> 'created'
      OR p."offset" > (SELECT coalesce(tolerated, -1) FROM cindex_internal.generations WHERE id = generation_id)
      OR (p.contract_id, p.template_fqn) NOT IN (
        SELECT r.contract_id, r.template_fqn FROM cindex_internal.rejects AS r WHERE r.generation = generation_id AND r.event_type = 'created')
    -- A moved create can land on the node of its own archive, which then keeps that place.
    ORDER BY p.event_type ON CONFLICT DO NOTHING RETURNING 1
  ), answered AS (
    DELETE FROM cindex_internal.answers WHERE generation = generation_id AND "offset" < stop_offset RETURNING 1
  ), superseded AS (
    DELETE FROM cindex_internal.set_aside
    WHERE generation = generation_id AND "offset" <= last."offset"
      AND "offset" > (SELECT coalesce(tolerated, -1) FROM cindex_internal.generations WHERE id = generation_id)
    RETURNING 1
  )
  UPDATE cindex_internal.generations AS g
  SET "offset" = last."offset", ix = last.ix, effective_at = last.effective_at,
    documents = g.documents + added,
    rejected = g.rejected + (SELECT count(*) FROM skipped),
    fallback_records = g.fallback_records + (SELECT count(*) FROM answered),
    set_aside = g.set_aside - (SELECT count(*) FROM superseded),
    matched_at = greatest(g.matched_at, matched)
  WHERE g.id = generation_id AND coalesce(g."offset", -1) < last."offset";
END $$;

-- Deals with the record that a window stopped at. True: it waits for gojq's answers.
CREATE OR REPLACE FUNCTION cindex_internal.stop_at_problem(generation_id integer, halt boolean, attended boolean) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  p cindex_internal.problems;
  place text;
BEGIN
  SELECT * INTO STRICT p FROM cindex_internal.problems
  WHERE generation = generation_id AND (halt OR failure ? 'deferred')
  ORDER BY "offset", node_id, contract_id LIMIT 1;
  place := format('the %s record of contract %s (offset %s, node %s)', p.event_type, p.contract_id, p."offset", p.node_id);
  IF NOT p.failure ? 'deferred' THEN
    PERFORM cindex_internal.set_state(generation_id, 'halted', format('%s failed on %s: %s',
      coalesce('column ' || (p.failure -> 'column')::text, '`where`'), place, p.failure ->> 'error'));
  ELSIF NOT attended THEN
    PERFORM cindex_internal.set_state(generation_id, 'needs_runtime', format('%s needs gojq: run `cindex refresh`', place));
  ELSIF EXISTS (SELECT FROM cindex_internal.answers WHERE generation = generation_id) THEN
    RAISE 'gojq answered and % is still open', place;
  ELSE
    RETURN true;
  END IF;
  DELETE FROM cindex_internal.problems WHERE generation = generation_id;
  DELETE FROM cindex_internal.answers WHERE generation = generation_id;
  RETURN false;
END $$;

-- An archive that found no stored create made its own row, which lacks the id of an earlier transaction.
CREATE OR REPLACE FUNCTION cindex_internal.complete_orphans(g cindex_internal.generations, contracts text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($q$
    UPDATE cindex_internal.%I AS stored
    SET _created_transaction_id = (SELECT t.transaction_id FROM transactions AS t WHERE t."offset" = stored._created_at_offset)
    WHERE _contract_id = ANY ($1) AND _created_transaction_id IS NULL
  $q$, cindex_internal.partition_name(g)) USING contracts;
END $$;

-- Takes one generation to to_offset, or as near as it can get. True: it waits for gojq's answers.
CREATE OR REPLACE FUNCTION cindex_internal.run_window(
  g cindex_internal.generations, d cindex_internal.definitions,
  w cindex_internal.span, lost bigint, caught_up boolean, attended boolean) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  known text[] := d.names;
  stop_offset bigint := w.to_offset + 1;
  added bigint := 0;
  orphans text[];
  matched timestamptz;
  note text;
BEGIN
  IF cindex_internal.awaits_parameters(g) THEN
    RETURN false;
  END IF;
  IF d.source = 'scan' AND cindex_internal.awaits_scan(g) THEN
    RETURN false;
  ELSIF d.source = 'scan' AND d.names IS NOT NULL THEN
    -- The names are kept, so one that the store has not met has had no record.
    known := cindex_internal.known_names(d.kind, d.names);
  ELSIF NOT d.names <@ g.known_names THEN
    known := g.known_names || cindex_internal.known_names(d.kind, ARRAY(SELECT name FROM unnest(d.names) AS name WHERE name <> ALL (g.known_names)));
    note := (SELECT 'PQS does not know ' || string_agg(name, ', ') || ' yet' FROM unnest(d.names) AS name WHERE name <> ALL (known));
    IF cardinality(known) = 0 THEN
      PERFORM cindex_internal.set_state(g.id, 'waiting', note || '; check the name, or upload its package');
      RETURN false;
    END IF;
    -- A window ahead must not lock the row that the one before it has yet to update.
    UPDATE cindex_internal.generations SET known_names = known
    WHERE id = g.id AND known_names <> known AND cindex_internal.awaited_offset() IS NULL;
  END IF;

  IF w.from_offset IS NOT NULL THEN
    IF cindex_internal.meets_gap(g, d.start_offset, w, lost) THEN
      RETURN false;
    END IF;
    DELETE FROM cindex_internal.problems WHERE generation = g.id;
    IF d.source <> 'scan' OR known IS NULL OR cardinality(known) > 0 THEN
      SELECT * INTO stop_offset, added, orphans, matched FROM cindex_internal.call_refresh(g, d, w, known);
    ELSE
      stop_offset := cindex_internal.in_turn(g.id, stop_offset);
    END IF;
    IF d.source = 'scan' THEN
      PERFORM cindex_internal.reject_unrendered(g, d, w.from_offset, stop_offset);
    END IF;
  END IF;
  IF orphans IS NOT NULL THEN
    PERFORM cindex_internal.complete_orphans(g, orphans);
  END IF;
  PERFORM cindex_internal.move_cursor(g.id, w, stop_offset, added, matched);
  PERFORM pg_notify('cindex_events', '') WHERE cindex_internal.subscribed(g.index_name);
  -- After a gap or a new seed, a window can meet rows that it takes for new.
  IF g.ix IS NULL AND g."offset" IS NOT NULL THEN
    PERFORM cindex_internal.recount(g);
  END IF;
  IF stop_offset <= w.to_offset THEN
    RETURN cindex_internal.stop_at_problem(g.id, d.on_error = 'halt', attended);
  END IF;
  PERFORM cindex_internal.set_state(g.id, CASE WHEN caught_up OR g.state = 'live' THEN 'live' ELSE 'backfilling' END, note);
  RETURN false;
END $$;

-- A reset or a prune can commit while a window is read, and the read then
-- succeeds with part of the data. So the window counts only if neither did.
CREATE OR REPLACE FUNCTION cindex_internal.confirm_window(last cindex_internal.checkpoints, w cindex_internal.span, lost bigint)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF cindex_internal.still_has(last) IS NOT TRUE OR NOT cindex_internal.history_holds(last.source)
    OR (cindex_internal.lost_through() IS DISTINCT FROM lost AND coalesce(cindex_internal.lost_through() >= w.from_offset, true))
    OR (NOT cindex_internal.marks_pruning()
      AND w.size <> (SELECT count(*) FROM transactions AS t WHERE t."offset" BETWEEN w.from_offset AND w.to_offset))
  THEN
    RAISE 'PQS was reset or pruned while a window was read' USING ERRCODE = 'serialization_failure';
  END IF;
  PERFORM cindex_internal.log_checkpoints(last.source, last.ix);
END $$;

-- Sizes the next window so that its transaction takes about half a second.
CREATE OR REPLACE FUNCTION cindex_internal.pace(batch integer[], size bigint) RETURNS void
LANGUAGE sql AS $$
  UPDATE cindex_internal.generations SET window_size = next.size
  FROM (SELECT greatest(extract(epoch FROM clock_timestamp() - now()), 0.001) AS seconds) AS took,
    LATERAL (SELECT greatest(50, least(pace.size * 0.5 / took.seconds, pace.size * 4, 50000))::integer AS size) AS next
  WHERE id = ANY (batch) AND (next.size > window_size OR took.seconds > 1)
$$;

-- Takes a batch of generations of one source to the same offset, in the caller's
-- transaction. It returns those that wait for gojq: the caller answers their
-- problems and calls again for them. Without a caller that can (attended), they stop.
-- With ahead_of, the window begins after that offset, where another is taking the cursor.
CREATE OR REPLACE FUNCTION cindex_internal.advance(
  source text, batch integer[], to_offset bigint, caught_up boolean, attended boolean, ahead_of bigint DEFAULT NULL) RETURNS integer[]
LANGUAGE plpgsql AS $$
DECLARE
  g cindex_internal.generations;
  d cindex_internal.definitions;
  lowest bigint;
  measured_from bigint;
  w cindex_internal.span;
  widest cindex_internal.span;
  last cindex_internal.checkpoints;
  lost bigint;
  asking integer[] := ARRAY[]::integer[];
BEGIN
  PERFORM cindex_internal.lock_catalog(false);
  PERFORM pg_try_advisory_xact_lock(cindex_internal.turn_key(batch[1], to_offset)), set_config('cindex.ahead_of', coalesce(ahead_of::text, ''), true);
  PERFORM FROM cindex_internal.generations WHERE id = ANY (batch) AND ahead_of IS NULL ORDER BY id FOR NO KEY UPDATE;
  PERFORM cindex_internal.open_source(source);
  lost := cindex_internal.lost_through();
  SELECT source, t."offset", t.ix, t.transaction_id INTO last FROM transactions AS t WHERE t."offset" = to_offset;
  FOR g IN
    SELECT * FROM cindex_internal.generations
    WHERE id = ANY (batch) AND role <> 'retired' AND state NOT IN ('removed', 'gap') AND coalesce("offset" < to_offset, true)
    ORDER BY "offset", id
  LOOP
    SELECT * INTO STRICT d FROM cindex_internal.definitions WHERE id = g.definition;
    IF ahead_of IS NOT NULL THEN
      g."offset" := ahead_of;
      g.ix := (SELECT t.ix FROM transactions AS t WHERE t."offset" = ahead_of);
    END IF;
    lowest := greatest(g."offset" + 1, d.start_offset, 0);
    IF lowest IS DISTINCT FROM measured_from THEN
      w := cindex_internal.measure(lowest, to_offset);
      measured_from := lowest;
      IF coalesce(w.size > widest.size, true) THEN
        widest := w;
      END IF;
    END IF;
    BEGIN
      IF cindex_internal.run_window(g, d, w, lost, caught_up, attended) THEN
        asking := asking || g.id;
      END IF;
    EXCEPTION
      WHEN serialization_failure THEN
        DISCARD PLANS;
        RAISE;
      WHEN transaction_rollback OR lock_not_available THEN
        RAISE;
      WHEN OTHERS THEN
        EXIT WHEN ahead_of IS NOT NULL;
        -- One index's trouble must not hold the others back.
        DELETE FROM cindex_internal.problems WHERE generation = g.id;
        DELETE FROM cindex_internal.answers WHERE generation = g.id;
        UPDATE cindex_internal.generations SET known_names = DEFAULT WHERE id = g.id;
        -- A PQS that was made again has to learn its names again. The next window finds out which it has.
        CONTINUE WHEN cardinality(g.known_names) > 0 AND SQLERRM LIKE 'Identifier not found%';
        IF (CASE WHEN SQLSTATE = '54000' THEN cindex_internal.shed_indexes(g) END) THEN
          PERFORM cindex_internal.set_state(g.id, 'backfilling', NULL);
        ELSE
          PERFORM cindex_internal.set_state(g.id, 'failed', SQLERRM);
        END IF;
    END;
  END LOOP;
  -- Whatever a window met before its turn, it meets again when it is run in order.
  IF cindex_internal.awaited_offset() IS NOT NULL THEN
    PERFORM cindex_internal.out_of_turn();
  END IF;
  PERFORM cindex_internal.confirm_window(last, widest, lost);
  IF cardinality(asking) = 0 THEN
    PERFORM cindex_internal.pace(batch, widest.size);
  END IF;
  RETURN asking;
END $$;

-- What gojq made of one column of a deferred record, or NULL if it was not asked yet.
CREATE OR REPLACE FUNCTION cindex_internal.answer(integer, bigint, integer, text, integer) RETURNS jsonb
LANGUAGE sql STABLE AS $$
  SELECT a.columns -> $5 FROM cindex_internal.answers AS a
  WHERE (a.generation, a."offset", a.node_id, a.contract_id) = ($1, $2, $3, $4)
$$;
