-- Several windows of one backfill at once. A window that runs ahead of the cursor reads
-- and evaluates at once, but writes only when the one before it has committed. So rows
-- are written in ledger order, and the cursor never passes a row that is not there.

-- The advisory lock that a window holds until it commits. Any role can take such a lock, so none must be able to work out the next key.
CREATE OR REPLACE FUNCTION cindex_internal.window_key(generation integer, to_offset bigint) RETURNS bigint
LANGUAGE sql STABLE AS $$
  SELECT ('x' || encode(substr(sha256(uuid_send(g.lock_seed) || int8send($2)), 1, 8), 'hex'))::bit(64)::bigint FROM cindex_internal.generations AS g WHERE g.id = $1
$$;

CREATE OR REPLACE FUNCTION cindex_internal.out_of_order() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  RAISE 'the window before this one did not end where this one begins' USING ERRCODE = 'CX004';
END $$;

-- Each refresh function calls this between evaluating and writing. It waits for the window that
-- ends at ahead_of, if there is one, and returns stop_offset.
CREATE OR REPLACE FUNCTION cindex_internal.in_order(generation_id integer, ahead_of bigint, stop_offset bigint) RETURNS bigint
LANGUAGE plpgsql SET lock_timeout = '10s' AS $$
BEGIN
  IF ahead_of IS NOT NULL THEN
    PERFORM pg_advisory_xact_lock_shared(cindex_internal.window_key(generation_id, ahead_of));
    PERFORM FROM cindex_internal.generations WHERE id = generation_id AND "offset" = ahead_of AND state = 'backfilling' FOR NO KEY UPDATE;
    IF NOT FOUND THEN
      PERFORM cindex_internal.out_of_order();
    END IF;
  END IF;
  RETURN stop_offset;
END $$;
