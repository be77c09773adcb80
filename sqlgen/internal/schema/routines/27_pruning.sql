-- What the open source has pruned, and whether a generation needed it.

-- A list of one range of offsets (after, through], or of none if it is empty. NULL is the beginning.
CREATE OR REPLACE FUNCTION cindex_internal.offset_range(after bigint, through bigint) RETURNS jsonb
LANGUAGE sql STABLE AS $$
  SELECT CASE WHEN through > coalesce(after, -1)
    THEN jsonb_build_array(jsonb_build_object('after', after, 'through', through)) ELSE jsonb_build_array() END
$$;

-- PQS 3.4 does not say how far it has pruned. Holes in its transaction numbers are the only trace.
CREATE OR REPLACE FUNCTION cindex_internal.marks_pruning() RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT to_regprocedure(format('%I.pruned_offset()', current_schema())) IS NOT NULL $$;

-- The highest offset at or below which the source may lack history, or NULL. A seed has only what was live.
CREATE OR REPLACE FUNCTION cindex_internal.lost_through() RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  pruned bigint;
BEGIN
  IF cindex_internal.marks_pruning() THEN
    pruned := pruned_offset();
  END IF;
  RETURN greatest(pruned, (
    SELECT CASE WHEN c.ix = 0 THEN c."offset" WHEN c.ix > 1 AND pruned IS NULL THEN c."offset" - 1 END
    FROM oldest_checkpoint() AS c));
END $$;

-- The end of the last hole between two offsets, or NULL. previous_ix is that of the transaction before them, if known.
CREATE OR REPLACE FUNCTION cindex_internal.last_hole(lowest bigint, highest bigint, previous_ix bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
  RETURN (
    SELECT max(t."offset") - 1 FROM (
      SELECT "offset", ix - lag(ix, 1, previous_ix) OVER (ORDER BY "offset") AS step
      FROM transactions WHERE "offset" BETWEEN lowest AND highest
    ) AS t WHERE t.step > 1);
END $$;

-- The end of the last hole after an offset, if one comes within 1,000 transactions. A prune takes records
-- from the transactions that it leaves too, so with no mark a hole ahead is the only sign that a window has lost some.
CREATE OR REPLACE FUNCTION cindex_internal.hole_ahead(lowest bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
  IF (
    SELECT max(near.ix) - min(near.ix) >= count(*)
    FROM (SELECT t.ix FROM transactions AS t WHERE t."offset" >= lowest ORDER BY t."offset" LIMIT 1000) AS near
  ) THEN
    RETURN cindex_internal.last_hole(lowest, latest_offset(), NULL);
  END IF;
  RETURN NULL;
END $$;

-- The oldest offset, if squashing has moved older creates onto it.
CREATE OR REPLACE FUNCTION cindex_internal.squashed_at() RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  oldest bigint := (SELECT c."offset" FROM oldest_checkpoint() AS c WHERE c.ix > 1);
BEGIN
  IF oldest IS NOT NULL THEN
    EXECUTE format('SELECT %s FROM creates(NULL, %1$s, %1$s) AS c WHERE (c.create_event_id)."offset" < %1$s LIMIT 1', oldest) INTO oldest;
  END IF;
  RETURN oldest;
END $$;

-- lost_through, with the scans that it takes where PQS leaves no mark.
CREATE OR REPLACE FUNCTION cindex_internal.all_lost_through() RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
  IF cindex_internal.marks_pruning() THEN
    RETURN cindex_internal.lost_through();
  END IF;
  RETURN greatest(cindex_internal.lost_through(), cindex_internal.squashed_at(), cindex_internal.last_hole(0, latest_offset(), NULL));
END $$;

-- Tests whether a window can be read whole, and stops the generation if not.
-- A generation with no cursor and no start_offset starts from whatever there is.
CREATE OR REPLACE FUNCTION cindex_internal.meets_gap(
  g cindex_internal.generations, start_offset bigint, w cindex_internal.span, lost bigint) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  reached CONSTANT bigint := greatest(g."offset", start_offset - 1, g.tolerated);
  previous_ix CONSTANT bigint := CASE WHEN g."offset" = reached THEN g.ix END;
BEGIN
  IF g."offset" IS NULL AND (start_offset IS NULL OR (w.first_ix = 0 AND w.from_offset = start_offset)) THEN
    lost := cindex_internal.all_lost_through();
    UPDATE cindex_internal.generations SET tolerated = lost, missing = cindex_internal.offset_range(NULL, lost) WHERE id = g.id;
    RETURN false;
  END IF;
  IF w.from_offset = lost + 1 AND NOT cindex_internal.marks_pruning() THEN
    lost := coalesce(cindex_internal.squashed_at(), lost);
  END IF;
  -- A mark that falls between two consecutive transactions has taken nothing.
  IF w.first_ix = previous_ix + 1 AND w.from_offset > lost THEN
    lost := NULL;
  END IF;
  IF w.size <> w.last_ix - coalesce(previous_ix, w.first_ix - 1) THEN
    -- A mark explains the holes that begin below it, however far off the next transaction is.
    lost := greatest(lost, CASE WHEN w.from_offset <= lost AND cindex_internal.marks_pruning()
      THEN cindex_internal.last_hole(lost + 1, w.to_offset, NULL)
      ELSE cindex_internal.last_hole(w.from_offset, w.to_offset, previous_ix) END);
  END IF;
  IF NOT cindex_internal.marks_pruning() THEN
    lost := greatest(lost, cindex_internal.hole_ahead(greatest(w.to_offset, reached + 1)));
  END IF;
  IF lost > reached THEN
    PERFORM cindex_internal.set_state(g.id, 'gap', format(
      'PQS no longer has all of its history up to offset %s, and this index needs everything after %s. %s'
      'Restore PQS, or go on without those records: `cindex resume %s --accept-gap`', lost, reached,
      -- Squashing at the cursor can leave just what pruning the next transaction leaves, and nothing that we have read to check for a reset.
      CASE WHEN w.first_ix = previous_ix + 1 AND w.from_offset = lost AND w.from_offset = oldest_offset()
        THEN format('If prune_to_offset(%s) did that, no record is lost, but PQS keeps no proof. ', reached) END, g.index_name));
    RETURN true;
  END IF;
  RETURN false;
END $$;

-- Lets a generation read on through what is left of history up to lost.
CREATE OR REPLACE FUNCTION cindex_internal.accept_gap(g cindex_internal.generations, lost bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM cindex_internal.repair_live_set(g, lost), cindex_internal.guard_removed(g, lost);
  UPDATE cindex_internal.generations
  SET missing = missing || cindex_internal.offset_range(
      greatest("offset", tolerated, (cindex_internal.definition_of(g)).start_offset - 1), lost),
    tolerated = greatest(tolerated, lost), state = 'backfilling', message = NULL, blocked = NULL,
    -- Forgetting the number makes the next window recount.
    ix = NULL
  WHERE id = g.id;
  PERFORM cindex_internal.recount(g);
END $$;

-- The offset up to which either kind of pruning takes nothing that an index has yet to read, or NULL.
-- Squashing rewrites the transaction after its argument, so that one must be behind every cursor too.
-- An index that waits for a name holds pruning back only if its start_offset asks for that history.
CREATE OR REPLACE FUNCTION cindex_internal.prunable_offset(source text) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog SET lock_timeout = '500ms' AS $$
DECLARE
  lowest CONSTANT bigint := (
    SELECT min(coalesce(g."offset", d.start_offset - 1, CASE WHEN g.state <> 'waiting' THEN 0 END))
    FROM cindex_internal.generations_of($1) AS g, cindex_internal.definition_of(g) AS d
    WHERE g.role <> 'retired' AND g.state <> 'removed');
BEGIN
  PERFORM cindex_internal.open_source(source);
  IF NOT cindex_internal.history_holds(source) THEN
    RETURN NULL;
  END IF;
  RETURN (SELECT t."offset" FROM transactions AS t WHERE t."offset" <= lowest ORDER BY t."offset" DESC OFFSET 1 LIMIT 1);
EXCEPTION WHEN SQLSTATE 'CX001' OR insufficient_privilege OR lock_not_available OR undefined_table THEN
  RETURN NULL;
END $$;
