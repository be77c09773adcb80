-- What the open source has pruned. PQS 3.5 and the local store say so, and PQS 3.4 leaves only traces.

CREATE OR REPLACE FUNCTION cindex_internal.marks_pruning() RETURNS boolean
LANGUAGE sql STABLE AS $$
{marks_pruning}
$$;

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

-- Where pruning leaves no mark: the highest offset that it can have reached. It leaves no archive and no exercise behind.
CREATE OR REPLACE FUNCTION cindex_internal.furthest_prune() RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  first_ix bigint;
BEGIN
  EXECUTE format('SELECT least((SELECT min(archived_at_ix) FROM archives(NULL, %s, %s)), (SELECT min(exercised_at_ix) FROM exercises(NULL, %1$s, %2$s)))',
    oldest_offset(), latest_offset()) INTO first_ix;
  RETURN coalesce((SELECT t."offset" FROM transactions AS t WHERE t.ix = first_ix), latest_offset()) - 1;
END $$;

-- all_lost_through for a reader that must not claim more than it has. With no mark, the transactions after the last hole may have lost records too.
CREATE OR REPLACE FUNCTION cindex_internal.surely_whole_after() RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
  RETURN greatest(cindex_internal.all_lost_through(), CASE
    WHEN cindex_internal.marks_pruning() THEN NULL
    WHEN cindex_internal.last_hole(0, latest_offset(), NULL) IS NOT NULL
      OR cindex_internal.squashed_at() IS NULL AND EXISTS (SELECT FROM oldest_checkpoint() AS c WHERE c.ix > 1) THEN cindex_internal.furthest_prune() END);
END $$;
