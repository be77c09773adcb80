-- How the statements of a refresh function are planned. A large window gets a plan that fits it.
-- For a follower's small one planning would be most of the work, so the session keeps one plan.

-- The names that PQS knew when the calling statement was planned. It is IMMUTABLE so that
-- it runs then: PQS skips the other partitions only for a name that is a constant.
-- No routine that indexes share may call it, since that routine's plan would keep the first answer.
CREATE OR REPLACE FUNCTION cindex_internal.planned_names() RETURNS text[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN current_setting('cindex.known_names');
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.known_or_other(name text, known text[]) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT CASE WHEN name = ANY (known) THEN name ELSE known[1] END $$;

-- Stops a kept plan that would miss the records of a name. advance then drops the session's plans.
CREATE OR REPLACE FUNCTION cindex_internal.plan_covers(planned text[], known text[]) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF NOT planned @> known THEN
    RAISE 'PQS has learnt a name since this connection planned its read' USING ERRCODE = 'serialization_failure';
  END IF;
  RETURN true;
END $$;

-- Calls a definition's refresh function. The SET clauses also undo, on return, what the body sets.
CREATE OR REPLACE FUNCTION cindex_internal.call_refresh(
  g cindex_internal.generations, d cindex_internal.definitions, w cindex_internal.span, known text[],
  OUT stop_offset bigint, OUT added bigint, OUT orphans text[], OUT matched timestamptz)
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan
SET enable_seqscan = on SET enable_bitmapscan = on SET enable_hashjoin = on SET enable_mergejoin = on SET join_collapse_limit = 8 AS $$
DECLARE
  keep_plan CONSTANT boolean := g.state = 'live' AND w.size <= 1000;
  began CONSTANT timestamptz := clock_timestamp();
BEGIN
  PERFORM set_config('cindex.known_names', known::text, true);
  IF keep_plan THEN
    -- The plan must outlast the growth of its tables, so it looks up each row, in the order that PQS wrote.
    PERFORM set_config('plan_cache_mode', 'force_generic_plan', true), set_config('join_collapse_limit', '1', true),
      set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
      set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true);
  END IF;
  EXECUTE format('SELECT * FROM cindex_internal.%I($1, $2, $3, $4, $5, $6, $7)', d.id || '_refresh')
  INTO stop_offset, added, orphans, matched USING g.id, w.from_offset, w.to_offset, w.ids, d.on_error = 'halt', known, g.parameters;
  -- ANALYZE ends a plan that no longer fits. This does when ANALYZE is late.
  IF keep_plan AND clock_timestamp() > began + interval '500ms' THEN
    DISCARD PLANS;
  END IF;
END $$;
