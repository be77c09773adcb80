-- Storing one window of one generation.

-- Calls a definition's refresh function. A large window gets a plan that fits it. For a follower's small one planning would
-- be most of the work, so the session keeps one plan, which starts no workers. The SET clauses also undo, on return, what the body sets.
CREATE OR REPLACE FUNCTION cindex_internal.call_refresh(
  g cindex_internal.generations, d cindex_internal.definitions, w cindex_internal.window_span, known text[], ahead_of bigint,
  OUT stop_offset bigint, OUT added bigint, OUT matched timestamptz, OUT live bigint)
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET max_parallel_workers_per_gather = 0
SET enable_seqscan = on SET enable_bitmapscan = on SET enable_hashjoin = on SET enable_mergejoin = on SET join_collapse_limit = 8 AS $$
DECLARE
  keep_plan CONSTANT boolean := g.state = 'live' AND w.size <= 1000;
  began CONSTANT timestamptz := clock_timestamp();
  f cindex_internal.fingerprint;
  reassigned jsonb;
  ends jsonb;
  reopened bigint;
BEGIN
  PERFORM set_config('cindex.known_names', known::text, true);
  IF keep_plan THEN
    -- The plan must outlast the growth of its tables, so it looks up each row, in the order that PQS wrote.
    PERFORM set_config('plan_cache_mode', 'force_generic_plan', true), set_config('join_collapse_limit', '1', true),
      set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
      set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true);
  END IF;
  f := cindex_internal.take_fingerprint(d, w.from_offset, w.to_offset, known);
  IF cindex_internal.records_of(d) = 'creates' AND cindex_internal.has_stays() THEN
    reassigned := cindex_internal.reassigned_in(g, d, w, known);
  END IF;
  IF reassigned IS NOT NULL THEN
    PERFORM cindex_internal.in_order(g.id, ahead_of, NULL);
    SELECT * INTO ends, reopened FROM cindex_internal.expect_returns(g, d, reassigned);
  END IF;
  EXECUTE format('SELECT * FROM %s($1, $2, $3, $4, $5, $6, $7, $8)', cindex_internal.object(d.objects, 'refresh'))
  INTO stop_offset, added, matched USING g.id, w.from_offset, w.to_offset, ahead_of, w.ids, d.on_error = 'halt', known, g.parameters;
  IF reopened IS NOT NULL THEN
    reopened := reopened - cindex_internal.apply_reassignments(g, d, reassigned, ends, stop_offset);
    added := added + CASE WHEN d.shape ? 'hides_ended' THEN reopened ELSE 0 END;
  END IF;
  IF stop_offset <= w.to_offset THEN
    f := CASE WHEN stop_offset > w.from_offset THEN cindex_internal.take_fingerprint(d, w.from_offset, stop_offset - 1, known) END;
  END IF;
  PERFORM cindex_internal.keep_fingerprint(g.id, f);
  live := coalesce(f.live, 0);
  -- A record that was redacted after the fingerprint was taken is left to the next scan.
  IF f.has_redacted THEN
    PERFORM cindex_internal.note_redactions(g, d, w.from_offset, stop_offset - 1);
  END IF;
  PERFORM cindex_internal.plan_afresh() WHERE keep_plan AND clock_timestamp() > began + interval '500ms';
END $$;

-- Puts the cursor on the last transaction before stop_offset, and keeps the rejects up to there.
-- Rows that were set aside go once their offsets have been delivered again, whole.
CREATE OR REPLACE FUNCTION cindex_internal.move_cursor(
  generation_id integer, d cindex_internal.definitions, w cindex_internal.window_span, stop_offset bigint, added bigint, matched timestamptz, live bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  inexact CONSTANT bigint := coalesce(cindex_internal.inexact_through(generation_id), -1);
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
    -- Squashing and seeding deliver a create again, at a later offset. So does the assignment of a contract whose first stay is pruned.
    WHERE p.event_type <> 'created'
      OR p."offset" > inexact AND NOT cindex_internal.has_stays()
      OR (p.contract_id, p.template_fqn) NOT IN (
        SELECT r.contract_id, r.template_fqn FROM cindex_internal.rejects AS r WHERE r.generation = generation_id AND r.event_type = 'created')
    -- A moved create can land on the node of its own archive, which then keeps that place.
    ORDER BY p.event_type ON CONFLICT DO NOTHING RETURNING 1
  ), answered AS (
    DELETE FROM cindex_internal.answers WHERE generation = generation_id AND "offset" < stop_offset RETURNING 1
  ), superseded AS (
    DELETE FROM cindex_internal.set_aside
    WHERE generation = generation_id AND "offset" <= last."offset" AND "offset" > inexact
    RETURNING 1
  )
  UPDATE cindex_internal.generations AS g
  SET "offset" = last."offset", ix = last.ix,
    -- A reassignment has no time.
    effective_at = coalesce(last.effective_at, (SELECT t.effective_at FROM transactions AS t WHERE t.ix < last.ix AND t.effective_at IS NOT NULL ORDER BY t.ix DESC LIMIT 1)),
    documents = g.documents + added,
    live_print = (CASE WHEN g."offset" IS NOT NULL THEN g.live_print WHEN d.start_offset IS NULL THEN 0 END + live) & 2147483647,
    rejected = g.rejected + (SELECT count(*) FROM skipped),
    fallback_records = g.fallback_records + (SELECT count(*) FROM answered),
    set_aside = g.set_aside - (SELECT count(*) FROM superseded),
    matched_at = greatest(g.matched_at, matched)
  WHERE g.id = generation_id AND coalesce(g."offset", -1) < last."offset";
END $$;

-- Empties a generation's scratch space, when its window goes no further.
CREATE OR REPLACE FUNCTION cindex_internal.clear_problems(generation_id integer) RETURNS void
LANGUAGE sql AS $$
  DELETE FROM cindex_internal.problems WHERE generation = generation_id;
  DELETE FROM cindex_internal.answers WHERE generation = generation_id
$$;

-- What gojq made of a deferred record, or NULL if it was not asked yet.
CREATE OR REPLACE FUNCTION cindex_internal.answer(integer, bigint, integer, text, text, text) RETURNS jsonb
LANGUAGE sql STABLE AS $$
  SELECT a.rows FROM cindex_internal.answers AS a
  WHERE (a.generation, a."offset", a.node_id, a.contract_id, a.template_fqn, a.event_type) = ($1, $2, $3, $4, $5, $6)
$$;

CREATE OR REPLACE FUNCTION cindex_internal.has_answers(generation_id integer) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN EXISTS (SELECT FROM cindex_internal.answers WHERE generation = generation_id);
END $$;

-- Deals with the record that a window stopped at. True: it waits for gojq's answers.
CREATE OR REPLACE FUNCTION cindex_internal.stop_at_problem(generation_id integer, halt boolean, attended boolean) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  p cindex_internal.problems;
  details jsonb;
BEGIN
  SELECT * INTO STRICT p FROM cindex_internal.problems
  WHERE generation = generation_id AND (halt OR failure ? 'deferred')
  ORDER BY "offset", node_id, contract_id LIMIT 1;
  details := p.failure || jsonb_build_object('event_type', p.event_type, 'contract_id', p.contract_id, 'offset', p."offset", 'node_id', p.node_id);
  IF NOT p.failure ? 'deferred' THEN
    PERFORM cindex_internal.move(generation_id, 'halted', cindex_internal.reason('record_failed', details));
  ELSIF NOT attended THEN
    PERFORM cindex_internal.move(generation_id, 'needs_runtime', cindex_internal.reason('record_deferred', details));
  ELSIF cindex_internal.answer(generation_id, p."offset", p.node_id, p.contract_id, p.template_fqn, p.event_type) IS NOT NULL THEN
    RAISE 'gojq answered, and the record at offset %, node % is still open', p."offset", p.node_id;
  ELSE
    RETURN true;
  END IF;
  PERFORM cindex_internal.clear_problems(generation_id);
  RETURN false;
END $$;

-- Takes one generation to the end of a window, or as near as it can get. asks: it waits for gojq's answers.
-- wrote: it came as far as writing, and so has waited for the window that it is ahead of.
CREATE OR REPLACE FUNCTION cindex_internal.run_window(
  g cindex_internal.generations, d cindex_internal.definitions, w cindex_internal.window_span, lost bigint,
  caught_up boolean, attended boolean, ahead_of bigint, OUT asks boolean, OUT wrote boolean)
LANGUAGE plpgsql AS $$
DECLARE
  known text[] := d.names;
  unknown jsonb;
  latest bigint;
  stop_offset bigint := w.to_offset + 1;
  added bigint := 0;
  matched timestamptz;
  live bigint := 0;
BEGIN
  asks := false;
  wrote := false;
  IF cindex_internal.awaits_parameters(g) OR cindex_internal.awaits_copy(g, d) THEN
    RETURN;
  END IF;
  IF d.source = 'scan' AND cindex_internal.awaits_scan(g) THEN
    RETURN;
  ELSIF d.source = 'scan' AND d.names IS NOT NULL THEN
    -- The names are kept, so one that the store has not met has had no record.
    known := cindex_internal.known_names(cindex_internal.records_of(d), d.names);
  ELSIF NOT d.names <@ g.known_names THEN
    latest := latest_offset();
    known := g.known_names
      || cindex_internal.known_names(cindex_internal.records_of(d), ARRAY(SELECT name FROM unnest(d.names) AS name WHERE name <> ALL (g.known_names)));
    SELECT jsonb_build_object('names', jsonb_agg(name)) INTO unknown FROM unnest(d.names) AS name WHERE name <> ALL (known) HAVING count(*) > 0;
    IF cardinality(known) = 0 THEN
      UPDATE cindex_internal.generations SET nameless = cindex_internal.offsets(CASE WHEN NOT isempty(nameless) THEN lower(nameless) - 1 ELSE lost END, latest)
      WHERE id = g.id AND ahead_of IS NULL;
      PERFORM cindex_internal.move(g.id, 'waiting', cindex_internal.reason('names_unknown', unknown));
      RETURN;
    END IF;
    -- A window ahead must not lock the row that the one before it has yet to update.
    UPDATE cindex_internal.generations SET known_names = known WHERE id = g.id AND known_names <> known AND ahead_of IS NULL;
  END IF;

  IF w.from_offset IS NOT NULL THEN
    IF cindex_internal.meets_gap(g, d.source, d.start_offset, w, lost) THEN
      RETURN;
    END IF;
    DELETE FROM cindex_internal.problems WHERE generation = g.id;
    IF d.source <> 'scan' OR known IS NULL OR cardinality(known) > 0 THEN
      SELECT * INTO stop_offset, added, matched, live FROM cindex_internal.call_refresh(g, d, w, known, ahead_of);
    ELSE
      stop_offset := cindex_internal.in_order(g.id, ahead_of, stop_offset);
    END IF;
    wrote := true;
    IF d.source = 'scan' THEN
      PERFORM cindex_internal.reject_unrendered(g, d, w.from_offset, stop_offset);
    END IF;
  END IF;
  PERFORM cindex_internal.move_cursor(g.id, d, w, stop_offset, added, matched, live);
  PERFORM pg_notify('cindex_events', '') WHERE cindex_internal.subscribed(g.index_name);
  -- After a gap or a new seed, a window can meet rows that it takes for new.
  IF g.ix IS NULL AND g."offset" IS NOT NULL THEN
    PERFORM cindex_internal.recount(g);
  END IF;
  IF stop_offset <= w.to_offset THEN
    asks := cindex_internal.stop_at_problem(g.id, d.on_error = 'halt', attended);
  ELSE
    PERFORM cindex_internal.move(g.id, CASE WHEN caught_up OR g.state = 'live' THEN 'live' ELSE 'backfilling' END,
      cindex_internal.reason('some_names_unknown', unknown));
  END IF;
END $$;

