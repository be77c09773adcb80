-- The webhook queue. Each step is one statement, so a server that freezes holds no lock. Of pending deliveries
-- that go in order, only one has a due_at. Whatever passes that on locks the webhook's row first.
-- The queue fills and empties faster than its statistics follow, so these functions leave the planner little choice:
-- adding zero to a column keeps it off the wrong index, and sorting by a range of one value keeps it on the right one.

-- Whether one of two deliveries must wait for the other.
CREATE OR REPLACE FUNCTION cindex_internal.go_in_order(a cindex_internal.deliveries, b cindex_internal.deliveries) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
  SELECT a.subscription = b.subscription AND (coalesce(a.lane = b.lane, false) OR a.contract_id = b.contract_id AND NOT (a.shares AND b.shares))
$$;

-- The first pending delivery of each of the three lines that one can stand in. Together they are go_in_order, by index.
CREATE OR REPLACE FUNCTION cindex_internal.first_in_lines(hook text, contract text, its_lane bigint, sharing boolean) RETURNS TABLE (id bigint)
LANGUAGE sql STABLE AS $$
  (SELECT d.id FROM cindex_internal.deliveries AS d
   WHERE NOT d.shares AND d.subscription = hook AND d.contract_id BETWEEN contract AND contract AND d.state = 'pending'
   ORDER BY d.contract_id, d.id LIMIT 1)
  UNION ALL
  (SELECT d.id FROM cindex_internal.deliveries AS d
   WHERE NOT sharing AND d.shares AND d.subscription = hook AND d.contract_id BETWEEN contract AND contract AND d.state = 'pending'
   ORDER BY d.contract_id, d.id LIMIT 1)
  UNION ALL
  (SELECT d.id FROM cindex_internal.deliveries AS d
   WHERE its_lane IS NOT NULL AND d.subscription = hook AND d.lane BETWEEN its_lane AND its_lane AND d.state = 'pending'
   ORDER BY d.lane, d.id LIMIT 1)
$$;

-- Makes due the deliveries whose turn has come, now that some have joined the queue or left it.
CREATE OR REPLACE FUNCTION cindex_internal.make_due(hook text, moved bigint[]) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  candidates bigint[];
BEGIN
  WITH m AS MATERIALIZED (SELECT DISTINCT contract_id, lane, shares FROM cindex_internal.deliveries WHERE id = ANY (moved))
  SELECT ARRAY(
    SELECT f.id FROM m, cindex_internal.first_in_lines(hook, m.contract_id, m.lane, m.shares) AS f
    UNION ALL
    -- Any number of exercises can have been waiting for one other event of their contract.
    SELECT s.id FROM m, LATERAL (
      SELECT d.id FROM cindex_internal.deliveries AS d
      WHERE NOT m.shares AND d.shares AND d.subscription = hook AND d.contract_id BETWEEN m.contract_id AND m.contract_id AND d.state = 'pending'
        AND coalesce(d.id < (SELECT min(f.id) FROM cindex_internal.first_in_lines(hook, m.contract_id, NULL, true) AS f), true)
      ORDER BY d.contract_id, d.id OFFSET 0) AS s)
  INTO candidates;
  UPDATE cindex_internal.deliveries AS d SET due_at = now()
  WHERE d.id = ANY (candidates) AND CASE
    WHEN d.due_at IS NOT NULL THEN false
    WHEN d.id > (SELECT min(f.id) FROM cindex_internal.first_in_lines(hook, d.contract_id, d.lane, d.shares) AS f) THEN false
    WHEN d.attempts = '[]' THEN true
    -- A dead letter that is retried can find a later delivery in hand.
    ELSE NOT EXISTS (
      SELECT FROM cindex_internal.deliveries AS t WHERE t.subscription = hook AND t.taken_by IS NOT NULL AND cindex_internal.go_in_order(d, t)) END;
END $$;

-- Queues events, and moves the cursor from one place to the next. It does nothing if another server has done so,
-- or if the events were chosen by settings that are no longer in force. A replay has no settings and no first cursor.
CREATE OR REPLACE FUNCTION cindex_internal.queue_deliveries(hook text, settings jsonb, from_cursor text, to_cursor text, events jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  queued bigint[];
  oldest bigint;
BEGIN
  UPDATE cindex_internal.webhooks SET queued_through = coalesce(to_cursor, queued_through)
  WHERE subscription = hook AND queued_through = coalesce(from_cursor, queued_through)
    AND (settings IS NULL OR cindex_internal.in_force(hook, settings));
  IF NOT FOUND THEN
    RETURN;
  END IF;
  WITH lanes AS MATERIALIZED (
    -- The third part of an event's id is its node.
    SELECT "offset", split_part(event_id, '-', 3) AS node, cindex_internal.item_of(event_id) AS item, min(lane) AS lane FROM cindex_internal.deliveries
    WHERE subscription = hook AND state = 'pending' AND shares AND (SELECT events @> '[{"follows": true}]') GROUP BY 1, 2, 3
  ), added AS (
    INSERT INTO cindex_internal.deliveries (subscription, event_id, kind, "offset", contract_id, readers, replay, lane, shares)
    SELECT hook, e.id, e.kind, e."offset", e.contract_id, coalesce(e.readers, '{}'), from_cursor IS NULL,
      coalesce(CASE WHEN e.follows THEN (
        SELECT l.lane FROM lanes AS l WHERE (l."offset", l.node, l.item) = (e."offset", split_part(e.id, '-', 3), cindex_internal.item_of(e.id))) END, e.lane),
      e.lane IS NOT NULL AND e.kind IN ('exercised', 'retracted')
    FROM ROWS FROM (jsonb_to_recordset(events) AS (id text, kind text, "offset" bigint, contract_id text, readers text[], lane bigint, follows boolean))
      WITH ORDINALITY AS e
    ORDER BY e.ordinality
    RETURNING id, "offset"
  )
  SELECT array_agg(id), min("offset") INTO queued, oldest FROM added;
  -- An event that is replayed, or comes late, lies behind the hold.
  UPDATE cindex_internal.holds SET through = oldest - 1 WHERE subscription = hook AND through >= oldest;
  PERFORM cindex_internal.make_due(hook, queued);
END $$;

-- Leases deliveries that are due, other than those that the server holds already. A probe prefers those that have
-- failed least, so that events which the receiver will never take cannot make it look dead.
CREATE OR REPLACE FUNCTION cindex_internal.take_deliveries(
  hook text, settings jsonb, server text, most integer, lease interval, held bigint[], probe boolean)
RETURNS TABLE (delivery bigint, event text, failed integer)
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
  last_allowed bigint;
  picked bigint[];
BEGIN
  PERFORM FROM cindex_internal.webhooks WHERE subscription = hook AND (disabled_at IS NOT NULL OR paused_until > now());
  IF FOUND THEN
    RETURN;
  END IF;
  -- A lease that a crash of the database loses costs at most a second request.
  PERFORM set_config('synchronous_commit', 'off', true);
  -- One statement, so that it sees no event without the "rewound" before it. That goes alone, after all that precedes it.
  WITH barrier AS (
    SELECT min(id) AS id FROM cindex_internal.deliveries WHERE subscription = hook AND state = 'pending' AND kind = 'rewound'
  )
  SELECT CASE
    WHEN b.id IS NULL THEN (SELECT max(id) FROM cindex_internal.deliveries)
    WHEN EXISTS (SELECT FROM cindex_internal.deliveries AS d WHERE d.subscription = hook AND d.state = 'pending' AND d.id < b.id) THEN b.id - 1
    ELSE b.id END
  INTO last_allowed FROM barrier AS b;
  -- Asked after that, so that a server takes nothing that newer settings queued: it would not find the event, and withdraw it.
  IF NOT cindex_internal.in_force(hook, settings) THEN
    RETURN;
  END IF;

  IF probe THEN
    picked := ARRAY(
      SELECT id FROM cindex_internal.deliveries
      WHERE subscription = hook AND due_at <= now() AND id + 0 <= last_allowed AND id <> ALL (held)
      ORDER BY failures, id LIMIT most FOR UPDATE SKIP LOCKED);
  ELSE
    -- Those that were in hand when a server stopped have waited longest, though their leases ended last.
    picked := ARRAY(
      SELECT id FROM cindex_internal.deliveries
      WHERE subscription = hook AND taken_by IS NOT NULL AND due_at + interval '0' <= now() AND id <> ALL (held)
      LIMIT most FOR UPDATE SKIP LOCKED);
    picked := picked || ARRAY(
      SELECT id FROM cindex_internal.deliveries
      WHERE subscription = hook AND due_at <= now() AND taken_by IS NULL AND id + 0 <= last_allowed AND (attempts = '[]' OR id <> ALL (held))
      ORDER BY due_at, id LIMIT most - cardinality(picked) FOR UPDATE SKIP LOCKED);
  END IF;
  RETURN QUERY
  UPDATE cindex_internal.deliveries SET due_at = now() + lease, taken_by = server,
    attempts = CASE WHEN taken_by IS NULL THEN attempts ELSE cindex_internal.with_attempt(attempts,
      jsonb_build_object('at', due_at - lease, 'error', 'the server stopped, and may have sent the request')) END
  WHERE id = ANY (picked)
  RETURNING id, event_id, failures;
END $$;

-- A delivery keeps its last 200 attempts.
CREATE OR REPLACE FUNCTION cindex_internal.with_attempt(attempts jsonb, attempt jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
  SELECT CASE WHEN attempt IS NULL THEN attempts WHEN jsonb_array_length(attempts) < 200 THEN attempts || attempt ELSE (attempts - 0) || attempt END
$$;

-- Records what came of deliveries. Of one that another server has taken since, it records only the attempt.
CREATE OR REPLACE FUNCTION cindex_internal.settle_deliveries(hook text, server text, outcomes jsonb) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  o record;
  d record;
  moved bigint[] := '{}';
  w cindex_internal.webhooks;
BEGIN
  SELECT * INTO w FROM cindex_internal.webhooks WHERE subscription = hook FOR UPDATE;
  FOR o IN SELECT * FROM jsonb_to_recordset(outcomes)
    AS (id bigint, state text, failures integer, wait double precision, pause double precision, gone boolean, attempt jsonb)
  LOOP
    UPDATE cindex_internal.deliveries SET state = o.state, taken_by = NULL, failures = o.failures,
      due_at = CASE WHEN o.state = 'pending' THEN now() + make_interval(secs => o.wait) END,
      attempts = cindex_internal.with_attempt(attempts, o.attempt)
    -- A plain = could have it search the index of all that are taken.
    WHERE id = o.id AND taken_by IS NOT DISTINCT FROM server
    RETURNING contract_id, lane, shares INTO d;
    IF NOT FOUND THEN
      UPDATE cindex_internal.deliveries SET attempts = cindex_internal.with_attempt(attempts, o.attempt) WHERE id = o.id AND o.attempt IS NOT NULL;
      CONTINUE;
    END IF;
    IF o.state <> 'pending' THEN
      moved := moved || o.id;
    ELSIF o.id > (SELECT min(f.id) FROM cindex_internal.first_in_lines(hook, d.contract_id, d.lane, d.shares) AS f) THEN
      -- It gives way to a dead letter that was retried meanwhile.
      UPDATE cindex_internal.deliveries SET due_at = NULL WHERE id = o.id;
      moved := moved || o.id;
    END IF;
    IF o.state = 'delivered' THEN
      w.delivered := w.delivered + 1;
      w.dead_in_a_row := 0;
    ELSIF o.attempt IS NOT NULL THEN
      w.failed_attempts := w.failed_attempts + 1;
      w.dead_in_a_row := w.dead_in_a_row + (o.state = 'dead')::integer;
    END IF;
    IF o.pause > 0 THEN
      w.paused_until := greatest(w.paused_until, now() + make_interval(secs => o.pause));
    END IF;
    IF o.gone AND w.disabled_at IS NULL THEN
      w.disabled_at := now();
      INSERT INTO cindex_internal.audit (actor, action, target, detail) VALUES ('', 'webhook disabled', hook, 'the endpoint answered 410');
    END IF;
  END LOOP;
  UPDATE cindex_internal.webhooks SET delivered = w.delivered, failed_attempts = w.failed_attempts, dead_in_a_row = w.dead_in_a_row,
    paused_until = w.paused_until, disabled_at = w.disabled_at
  WHERE subscription = hook;
  PERFORM cindex_internal.make_due(hook, moved);
END $$;

-- Whether a dead letter would undo an event that has gone out since, or may have: only the latest successes are kept.
CREATE OR REPLACE FUNCTION cindex_internal.comes_too_late(d cindex_internal.deliveries) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT CASE WHEN d.kind IN ('upserted', 'deleted') THEN EXISTS (
    SELECT FROM cindex_internal.changes AS c
    WHERE c.key = decode(d.contract_id, 'hex') AND c.feed = split_part(d.event_id, '-', 5) AND c.number > substr(split_part(d.event_id, '-', 7), 2)::bigint) ELSE false END
  OR d.kind IN ('rewound', 'retracted') AND coalesce(count(*) FILTER (WHERE state = 'delivered') >= 10000 OR bool_or(
    later.kind NOT IN ('rewound', 'retracted') AND CASE d.kind WHEN 'rewound' THEN later."offset" > d."offset"
      ELSE later.contract_id = d.contract_id AND (later.kind <> 'exercised' OR later."offset" = d."offset") END), false)
  FROM cindex_internal.deliveries AS later
  WHERE later.subscription = d.subscription AND later.id > d.id AND d.kind IN ('rewound', 'retracted') AND (later.state = 'delivered' OR later.taken_by IS NOT NULL)
$$;

-- Gives a dead letter a fresh set of attempts, or ends the wait of a delivery that has failed. False: it is neither.
CREATE OR REPLACE FUNCTION cindex_internal.retry_delivery(delivery bigint) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  d cindex_internal.deliveries;
BEGIN
  PERFORM FROM cindex_internal.webhooks WHERE subscription = (SELECT subscription FROM cindex_internal.deliveries WHERE id = delivery) FOR UPDATE;
  UPDATE cindex_internal.deliveries AS x SET state = 'pending', failures = CASE WHEN state = 'dead' THEN 0 ELSE failures END, due_at = NULL
  WHERE id = delivery AND (state = 'dead' AND NOT cindex_internal.comes_too_late(x) OR state = 'pending' AND failures > 0 AND taken_by IS NULL)
  RETURNING * INTO d;
  IF NOT FOUND THEN
    RETURN false;
  END IF;
  -- Later ones that are not in hand wait again. With a "rewound" between the two, each would otherwise wait for the other.
  UPDATE cindex_internal.deliveries AS later SET due_at = NULL
  WHERE later.subscription = d.subscription AND later.due_at IS NOT NULL AND later.taken_by IS NULL AND later.id > d.id
    AND cindex_internal.go_in_order(d, later);
  PERFORM cindex_internal.make_due(d.subscription, ARRAY[d.id]);
  RETURN true;
END $$;

-- Makes a pending delivery a dead letter, so that those behind it go on. False: it is not pending.
CREATE OR REPLACE FUNCTION cindex_internal.give_up_delivery(delivery bigint, operator text) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  d cindex_internal.deliveries;
BEGIN
  PERFORM FROM cindex_internal.webhooks WHERE subscription = (SELECT subscription FROM cindex_internal.deliveries WHERE id = delivery) FOR UPDATE;
  UPDATE cindex_internal.deliveries SET state = 'dead', due_at = NULL, taken_by = NULL,
    attempts = cindex_internal.with_attempt(attempts, jsonb_build_object('at', now(), 'error', 'an operator gave up on it'))
  WHERE id = delivery AND state = 'pending'
  RETURNING * INTO d;
  IF NOT FOUND THEN
    RETURN false;
  END IF;
  INSERT INTO cindex_internal.audit (actor, action, target, detail)
  VALUES (operator, 'give up', d.subscription, format('delivery %s, event %s', d.id, d.event_id));
  PERFORM cindex_internal.make_due(d.subscription, ARRAY[d.id]);
  RETURN true;
END $$;

-- Deletes the dead letters that have one of the ids or belong to the webhook, and returns how many. Each leaves an entry in the audit log.
CREATE OR REPLACE FUNCTION cindex_internal.discard_deliveries(ids bigint[], hook text, discarder text) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
  hooks CONSTANT text[] := hook || ARRAY(SELECT subscription::text FROM cindex_internal.deliveries WHERE id = ANY (ids));
  discarded integer;
BEGIN
  PERFORM FROM cindex_internal.webhooks WHERE subscription = ANY (hooks) ORDER BY subscription FOR UPDATE;
  WITH gone AS (
    DELETE FROM cindex_internal.deliveries WHERE state = 'dead' AND (id = ANY (ids) OR subscription = hook) RETURNING id, subscription, event_id
  )
  INSERT INTO cindex_internal.audit (actor, action, target, detail)
  SELECT discarder, 'discard', subscription, format('delivery %s, event %s', id, event_id) FROM gone ORDER BY id;
  GET DIAGNOSTICS discarded = ROW_COUNT;
  -- They no longer take up room in the queue.
  UPDATE cindex_internal.webhooks AS w SET dead_in_a_row = least(w.dead_in_a_row,
    (SELECT count(*) FROM cindex_internal.deliveries AS d WHERE d.subscription = w.subscription AND d.state = 'dead'))
  WHERE w.subscription = ANY (hooks);
  RETURN discarded;
END $$;
