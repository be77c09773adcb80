-- Moving cursors forward, a window of whole transactions at a time.

-- A reset or a prune can commit while a window is read, and the read then
-- succeeds with part of the data. So the window counts only if neither did.
CREATE OR REPLACE FUNCTION cindex_internal.confirm_window(last cindex_internal.checkpoints, w cindex_internal.window_span, lost bigint)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM cindex_internal.keep_times(last.source, w.from_offset, w.to_offset, w.first_ix, w.last_ix) WHERE w.size > 0;
  IF cindex_internal.still_has(last."offset", last.ix, last.transaction_id) IS NOT TRUE OR NOT cindex_internal.history_holds(last.source)
    OR (cindex_internal.lost_through() IS DISTINCT FROM lost AND coalesce(cindex_internal.lost_through() >= w.from_offset, true))
    OR (NOT cindex_internal.marks_pruning()
      AND w.size <> (SELECT count(*) FROM transactions AS t WHERE t."offset" BETWEEN w.from_offset AND w.to_offset))
  THEN
    RAISE 'PQS was reset or pruned while a window was read' USING ERRCODE = 'serialization_failure';
  END IF;
  PERFORM cindex_internal.log_checkpoints(last.source, last.ix);
END $$;

-- The session's statement_timeout in seconds, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.time_limit() RETURNS numeric
LANGUAGE sql STABLE AS $$ SELECT nullif(extract(epoch FROM current_setting('statement_timeout')::interval), 0) $$;

-- Sizes the next window so that its transaction takes about half a second, or a third of the time limit.
CREATE OR REPLACE FUNCTION cindex_internal.resize_window(batch integer[], size bigint) RETURNS void
LANGUAGE sql AS $$
  UPDATE cindex_internal.generations SET window_size = next.size
  FROM (SELECT greatest(extract(epoch FROM clock_timestamp() - now()), 0.001) AS seconds, cindex_internal.time_limit() AS most) AS took,
    LATERAL (SELECT greatest(CASE WHEN took.most IS NULL THEN 50 ELSE 1 END,
      least(resize_window.size * least(0.5, took.most / 3) / took.seconds, resize_window.size * 4, 50000))::integer AS size) AS next
  WHERE id = ANY (batch) AND (next.size > window_size OR took.seconds > 1)
$$;

-- Gives a smaller window to a generation whose last one ran into the time limit. It fails, and so leaves its batch, when none is small enough.
CREATE OR REPLACE FUNCTION cindex_internal.shrink_window(g cindex_internal.generations, size bigint, message text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF least(g.window_size, size) > 1 THEN
    UPDATE cindex_internal.generations SET window_size = greatest(1, least(g.window_size, size) / 4) WHERE id = g.id;
  ELSE
    PERFORM cindex_internal.move(g.id, 'failed', cindex_internal.reason('error', jsonb_build_object('message', message)));
  END IF;
END $$;

-- Stops a generation whose window raised, unless dropping some database indexes lets it go on.
CREATE OR REPLACE FUNCTION cindex_internal.fail_window(g cindex_internal.generations, code text, message text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  BEGIN
    IF (CASE WHEN code = '54000' THEN cindex_internal.drop_bounded_indexes(g) END) THEN
      PERFORM cindex_internal.move(g.id, 'backfilling');
      RETURN;
    END IF;
  EXCEPTION WHEN lock_not_available THEN
    message := message || '; an open transaction keeps that database index from being dropped';
  END;
  PERFORM cindex_internal.move(g.id, 'failed', cindex_internal.reason('error', jsonb_build_object('message', message)));
END $$;

-- Takes a batch of generations of one source to the same offset, in the caller's
-- transaction. It returns those that wait for gojq: the caller answers their
-- problems and calls again for them. Without a caller that can (attended), they stop.
-- With ahead_of, the window begins after that offset, where another is taking the cursor.
CREATE OR REPLACE FUNCTION cindex_internal.advance(
  built_for integer, source text, batch integer[], to_offset bigint, caught_up boolean, attended boolean, ahead_of bigint DEFAULT NULL)
RETURNS integer[]
LANGUAGE plpgsql AS $$
DECLARE
  g cindex_internal.generations;
  d cindex_internal.definitions;
  lowest bigint;
  measured_from bigint;
  w cindex_internal.window_span;
  widest cindex_internal.window_span;
  last cindex_internal.checkpoints;
  lost bigint;
  asks boolean;
  wrote boolean := false;
  timed_out boolean := false;
  asking integer[] := ARRAY[]::integer[];
BEGIN
  PERFORM cindex_internal.lock_catalog(false, built_for);
  PERFORM pg_try_advisory_xact_lock(cindex_internal.window_key(batch[1], to_offset));
  PERFORM FROM cindex_internal.generations WHERE id = ANY (batch) AND ahead_of IS NULL ORDER BY id FOR NO KEY UPDATE;
  PERFORM cindex_internal.open_source(source);
  lost := cindex_internal.lost_through();
  SELECT source, t."offset", t.ix, t.transaction_id INTO last FROM transactions AS t WHERE t."offset" = to_offset;
  FOR g IN
    SELECT * FROM cindex_internal.generations
    WHERE id = ANY (batch) AND phase <> 'retired' AND state NOT IN ('removed', 'gap') AND coalesce("offset" < to_offset, true)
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
      SELECT * INTO asks, wrote FROM cindex_internal.run_window(g, d, w, lost, caught_up, attended, ahead_of);
      IF asks THEN
        asking := asking || g.id;
      END IF;
    EXCEPTION
      WHEN serialization_failure THEN
        DISCARD PLANS;
        RAISE;
      WHEN transaction_rollback OR lock_not_available THEN
        RAISE;
      WHEN query_canceled THEN
        -- For CALL cindex.refresh() the limit is on the whole call, not on a window.
        IF attended AND ahead_of IS NULL AND extract(epoch FROM clock_timestamp() - statement_timestamp()) >= cindex_internal.time_limit() THEN
          PERFORM cindex_internal.clear_problems(g.id);
          PERFORM cindex_internal.shrink_window(g, w.size, SQLERRM);
          timed_out := true;
          EXIT;
        END IF;
        EXIT WHEN ahead_of IS NOT NULL;
        RAISE;
      WHEN OTHERS THEN
        EXIT WHEN ahead_of IS NOT NULL;
        -- One index's trouble must not hold the others back.
        PERFORM cindex_internal.clear_problems(g.id);
        UPDATE cindex_internal.generations SET known_names = DEFAULT WHERE id = g.id;
        -- A PQS that was made again has to learn its names again. The next window finds out which it has.
        CONTINUE WHEN cardinality(g.known_names) > 0 AND cindex_internal.says_unknown_name(SQLERRM);
        PERFORM cindex_internal.fail_window(g, SQLSTATE, SQLERRM);
    END;
  END LOOP;
  -- Whatever a window met before it could write, it meets again when it is run in order.
  IF ahead_of IS NOT NULL AND NOT wrote THEN
    PERFORM cindex_internal.out_of_order();
  END IF;
  PERFORM cindex_internal.follow_changes(attended) WHERE cardinality(asking) = 0;
  PERFORM cindex_internal.confirm_window(last, widest, lost);
  IF cardinality(asking) = 0 AND NOT timed_out THEN
    PERFORM cindex_internal.resize_window(batch, widest.size);
  END IF;
  RETURN asking;
END $$;
