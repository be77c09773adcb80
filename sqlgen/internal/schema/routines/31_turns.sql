-- Several windows of one backfill at once. A window that runs ahead of the cursor reads
-- and evaluates at once, but writes only when the one before it has committed. So rows
-- are written in ledger order, and the cursor never passes a row that is not there.

CREATE OR REPLACE FUNCTION cindex_internal.turn_key(generation integer, to_offset bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$ SELECT hashtextextended(format('cindex window %s %s', generation, to_offset), 0) $$;

CREATE OR REPLACE FUNCTION cindex_internal.out_of_turn() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  RAISE 'the window before this one did not end where this one begins' USING ERRCODE = 'CX004';
END $$;

-- The offset after which this transaction's window begins, while it has yet to take its turn.
CREATE OR REPLACE FUNCTION cindex_internal.awaited_offset() RETURNS bigint
LANGUAGE sql AS $$ SELECT nullif(current_setting('cindex.ahead_of', true), '')::bigint $$;

-- Each refresh function calls this between evaluating and writing. It returns stop_offset.
CREATE OR REPLACE FUNCTION cindex_internal.in_turn(generation_id integer, stop_offset bigint) RETURNS bigint
LANGUAGE plpgsql SET lock_timeout = '10s' AS $$
DECLARE
  awaited CONSTANT bigint := cindex_internal.awaited_offset();
BEGIN
  IF awaited IS NOT NULL THEN
    PERFORM pg_advisory_xact_lock_shared(cindex_internal.turn_key(generation_id, awaited));
    PERFORM FROM cindex_internal.generations WHERE id = generation_id AND "offset" = awaited AND state = 'backfilling' FOR NO KEY UPDATE;
    IF NOT FOUND THEN
      PERFORM cindex_internal.out_of_turn();
    END IF;
    PERFORM set_config('cindex.ahead_of', '', true);
  END IF;
  RETURN stop_offset;
END $$;
