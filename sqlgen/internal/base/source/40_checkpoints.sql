-- Noticing that the open source's history has changed, and finding where it parts from ours.

-- The transactions of one window, with their ids by ix.
DO $$ BEGIN
  CREATE TYPE cindex_internal.window_span AS (
    from_offset bigint, to_offset bigint, first_ix bigint, last_ix bigint, size bigint, ids jsonb, last_time timestamptz);
EXCEPTION WHEN duplicate_object THEN NULL;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.measure(lowest bigint, highest bigint) RETURNS cindex_internal.window_span
LANGUAGE plpgsql AS $$
DECLARE
  w cindex_internal.window_span;
BEGIN
  SELECT min(t."offset"), highest, min(t.ix), max(t.ix), count(*), jsonb_object_agg(t.ix, t.transaction_id),
    max(t.effective_at) FILTER (WHERE t."offset" = highest)
  INTO w FROM transactions AS t WHERE t."offset" BETWEEN lowest AND highest;
  RETURN w;
END $$;

-- The first and the last offset of some transactions that begin at an offset, and where the next ones begin. NULL: there are none.
CREATE OR REPLACE FUNCTION cindex_internal.stretch_from(INOUT lowest bigint, size integer, OUT highest bigint, OUT next bigint)
LANGUAGE plpgsql AS $$
DECLARE
  first_ix bigint;
BEGIN
  SELECT t."offset", t.ix INTO lowest, first_ix FROM transactions AS t WHERE t."offset" >= lowest ORDER BY t."offset" LIMIT 1;
  next := (SELECT t."offset" FROM transactions AS t WHERE t.ix >= first_ix + size ORDER BY t.ix LIMIT 1);
  highest := CASE WHEN first_ix IS NOT NULL THEN coalesce(next - 1, latest_offset()) END;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.log_range(source_name text, first_ix bigint, last_ix bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  -- By offset, because in a scan by ix the view works out its bounds again for each row.
  INSERT INTO cindex_internal.checkpoints
  SELECT source_name, t."offset", t.ix, t.transaction_id FROM transactions AS t
  WHERE t."offset" BETWEEN (SELECT f."offset" FROM transactions AS f WHERE f.ix >= first_ix ORDER BY f.ix LIMIT 1)
    AND (SELECT l."offset" FROM transactions AS l WHERE l.ix <= last_ix ORDER BY l.ix DESC LIMIT 1)
  ORDER BY 2 ON CONFLICT DO NOTHING;
END $$;

-- Logs the transactions up to last_ix: each of the latest 256, and ever fewer further back.
CREATE OR REPLACE FUNCTION cindex_internal.log_checkpoints(source_name text, last_ix bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  head CONSTANT bigint := (SELECT c.ix FROM cindex_internal.checkpoints AS c WHERE c.source = source_name ORDER BY c."offset" DESC LIMIT 1);
BEGIN
  IF head >= last_ix THEN
    RETURN;
  END IF;
  PERFORM cindex_internal.log_range(source_name, greatest(head + 1, last_ix - 255), last_ix);
  IF head IS NULL THEN
    INSERT INTO cindex_internal.checkpoints
    SELECT source_name, t."offset", t.ix, t.transaction_id FROM transactions AS t ORDER BY t."offset" LIMIT 1
    ON CONFLICT DO NOTHING;
  ELSIF head / 256 <> last_ix / 256 THEN
    -- Keep about 16 in each doubling of the distance, and the very first.
    DELETE FROM cindex_internal.checkpoints WHERE (source, "offset") IN (
      SELECT source, "offset" FROM cindex_internal.checkpoints WHERE (source, "offset") IN (
        SELECT source, "offset" FROM (
          SELECT source, "offset", row_number() OVER (PARTITION BY level, ix >> level ORDER BY ix) AS place
          FROM cindex_internal.checkpoints, LATERAL (SELECT floor(ln(greatest(last_ix - ix, 1)::float8) / ln(2::float8))::integer - 4) AS spacing (level)
          WHERE source = source_name AND ix < last_ix - 255
        ) AS ranked WHERE place > 1)
      FOR UPDATE SKIP LOCKED);
  END IF;
END $$;

-- Whether the source still has a transaction as we read it. NULL: it has pruned it.
CREATE OR REPLACE FUNCTION cindex_internal.still_has(bigint, bigint, id text) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  verdict CONSTANT boolean := (SELECT CASE WHEN now.in_place THEN now.transaction_id IS NOT DISTINCT FROM id ELSE now.in_place END FROM (
{compare}
  ) AS now);
BEGIN
  IF verdict IS NULL AND cindex_internal.marks_pruning() AND $1 > coalesce(cindex_internal.lost_through(), -1) THEN
    RETURN false;
  END IF;
  RETURN verdict;
END $$;

-- Whether the source still shows the last transaction that we read.
CREATE OR REPLACE FUNCTION cindex_internal.has_last_checkpoint(source_name text) RETURNS boolean
LANGUAGE sql AS $$
  SELECT cindex_internal.still_has(c."offset", c.ix, c.transaction_id) IS TRUE
  FROM (SELECT * FROM cindex_internal.checkpoints WHERE source = source_name ORDER BY "offset" DESC LIMIT 1) AS c
$$;

-- Whether the source begins at a seed that we have not read.
CREATE OR REPLACE FUNCTION cindex_internal.reseeded(source_name text) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  RETURN EXISTS (
    SELECT FROM oldest_checkpoint() AS o WHERE o.ix = 0 AND NOT EXISTS (
      SELECT FROM cindex_internal.checkpoints AS c WHERE (c.source, c."offset", c.ix) = (source_name, o."offset", 0)));
END $$;

-- Whether everything that we have read is still the source's history, as far as can be seen.
CREATE OR REPLACE FUNCTION cindex_internal.history_holds(source_name text) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  c cindex_internal.checkpoints;
  verdict boolean;
BEGIN
  SELECT * INTO c FROM cindex_internal.checkpoints WHERE source = source_name ORDER BY "offset" DESC LIMIT 1;
  IF NOT FOUND THEN
    RETURN true;
  END IF;
  verdict := cindex_internal.still_has(c."offset", c.ix, c.transaction_id);
  IF verdict IS NOT NULL THEN
    RETURN verdict;
  ELSIF NOT EXISTS (SELECT FROM latest_checkpoint() AS l WHERE l.ix >= c.ix) OR cindex_internal.reseeded(source_name)
    OR EXISTS (SELECT FROM cindex_internal.sources WHERE name = source_name AND parted_at IS NOT NULL)
  THEN
    RETURN false;
  END IF;
  -- The last transaction that we read is pruned, so the last one that is not decides.
  FOR c IN SELECT * FROM cindex_internal.checkpoints WHERE source = source_name ORDER BY "offset" DESC LOOP
    verdict := cindex_internal.still_has(c."offset", c.ix, c.transaction_id);
    EXIT WHEN verdict IS NOT NULL;
  END LOOP;
  RETURN coalesce(verdict, true);
END $$;

-- Where the source parts from what we read. Both agree up to common (-1: nowhere),
-- and differ from parted on. Between them nothing is known.
CREATE OR REPLACE FUNCTION cindex_internal.find_fork(s cindex_internal.sources, reread boolean, OUT common bigint, OUT parted bigint)
LANGUAGE plpgsql AS $$
DECLARE
  latest_ix CONSTANT bigint := (SELECT l.ix FROM latest_checkpoint() AS l);
  c cindex_internal.checkpoints;
  verdict boolean;
BEGIN
  common := -1;
  FOR c IN SELECT * FROM cindex_internal.checkpoints WHERE source = s.name ORDER BY "offset" LOOP
    verdict := cindex_internal.still_has(c."offset", c.ix, c.transaction_id);
    IF NOT verdict OR c.ix > latest_ix OR verdict IS NULL AND c."offset" = s.parted_at THEN
      parted := c."offset";
      EXIT;
    ELSIF verdict THEN
      common := c."offset";
    END IF;
  END LOOP;
  -- What was pruned before the reset cannot be compared, and the reset did not touch it.
  IF NOT reread AND s.lost_through IS NOT NULL THEN
    common := greatest(common, least(s.lost_through, coalesce(cindex_internal.lost_through(), -1), parted - 1));
  END IF;
END $$;

-- The offset up to which the source cannot deliver again what we have read, or -1.
CREATE OR REPLACE FUNCTION cindex_internal.undeliverable_through(source_name text) RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
  RETURN greatest(-1, cindex_internal.all_lost_through(), (
    SELECT oldest_offset() - 1 FROM cindex_internal.checkpoints AS c
    WHERE c.source = source_name AND c."offset" < oldest_offset() AND NOT EXISTS (SELECT FROM oldest_checkpoint() AS o WHERE o.ix > 1)
    LIMIT 1));
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.was_reread(s cindex_internal.sources) RETURNS boolean
LANGUAGE sql AS $$ SELECT s.type_oid IS DISTINCT FROM cindex_internal.type_oid() OR cindex_internal.reseeded(s.name) $$;
