-- The time of each transaction that was read, which outlasts PQS's pruning, and the offset that a time stands for.

-- The numbers of the transactions between two whose times are not kept.
CREATE OR REPLACE FUNCTION cindex_internal.untimed(source_name text, first_ix bigint, last_ix bigint) RETURNS int8multirange
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
  RETURN int8multirange(int8range(first_ix, last_ix, '[]')) - coalesce((
    SELECT range_agg(int8range(t.ix, t.ix + cardinality(t.offsets))) FROM cindex_internal.times AS t
    WHERE t.source = source_name AND t.ix BETWEEN first_ix - 999 AND last_ix), '{}');
END $$;

-- Keeps the times of some transactions of the open source. It waits for no other window, so two may keep the same.
CREATE OR REPLACE FUNCTION cindex_internal.keep_times(source_name text, lowest bigint, highest bigint, first_ix bigint, last_ix bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  wanted CONSTANT int8multirange := cindex_internal.untimed(source_name, first_ix, last_ix);
  run cindex_internal.times;
BEGIN
  IF isempty(wanted) THEN
    RETURN;
  END IF;
  -- Pruning leaves a transaction here and there, and those say nothing of the times between them.
  lowest := greatest(lowest, cindex_internal.lost_through() + 1);
  FOR run IN
    SELECT source_name, min(t.ix), max(t.effective_at), array_agg(t."offset" ORDER BY t.ix), array_agg(t.effective_at ORDER BY t.ix) FROM (
      SELECT x.ix, x."offset", x.effective_at, x.ix - row_number() OVER (ORDER BY x."offset") AS island
      FROM transactions AS x WHERE x."offset" BETWEEN lowest AND highest AND wanted @> x.ix
    ) AS t GROUP BY t.island, t.ix / 1000
  LOOP
    UPDATE cindex_internal.times SET latest = greatest(latest, run.latest), offsets = offsets || run.offsets, times = times || run.times WHERE ctid = (
      SELECT t.ctid FROM cindex_internal.times AS t
      WHERE t.source = source_name AND t.ix BETWEEN run.ix - 100 + cardinality(run.offsets) AND run.ix - 1 AND t.ix + cardinality(t.offsets) = run.ix
      LIMIT 1 FOR UPDATE SKIP LOCKED);
    IF NOT FOUND THEN
      INSERT INTO cindex_internal.times VALUES (run.*);
    END IF;
  END LOOP;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.forget_times(source_name text, point bigint) RETURNS void
LANGUAGE sql AS $$
  DELETE FROM cindex_internal.times WHERE source = source_name AND offsets[1] > point;
  UPDATE cindex_internal.times SET (latest, offsets, times) = (
    SELECT max(e.at), array_agg(e."offset" ORDER BY e."offset"), array_agg(e.at ORDER BY e."offset") FROM unnest(offsets, times) AS e ("offset", at) WHERE e."offset" <= point)
  WHERE source = source_name AND offsets[cardinality(offsets)] > point
$$;

-- The last offset before which no transaction is later than a time. Ledger time does not rise steadily, so this looks for the first
-- that is later. It raises unless that one is known, and all between it and one that is not later.
CREATE OR REPLACE FUNCTION cindex_internal.offset_at(wanted timestamptz, source_name text) RETURNS bigint
LANGUAGE plpgsql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  around bigint := (SELECT min(x.ix) FROM (SELECT ix FROM cindex_internal.times WHERE source = source_name AND latest > wanted OFFSET 0) AS x);
  later record;
  earlier record;
  cause text;
BEGIN
  SELECT t.ix + e.place - 1 AS ix, e.at INTO later FROM cindex_internal.times AS t, unnest(t.times) WITH ORDINALITY AS e (at, place)
  WHERE t.source = source_name AND t.ix BETWEEN around AND around + 999 AND e.at > wanted ORDER BY 1 LIMIT 1;
  around := least(later.ix, (SELECT max(x.ix) FROM cindex_internal.times AS x WHERE x.source = source_name AND x.ix < later.ix AND x.latest <= wanted));
  SELECT max(t.ix + e.place - 1) FILTER (WHERE e.at IS NOT NULL) AS ix, max(e."offset") AS "offset" INTO earlier
  FROM cindex_internal.times AS t, unnest(t.offsets, t.times) WITH ORDINALITY AS e ("offset", at, place)
  WHERE t.source = source_name AND t.ix BETWEEN around - 999 AND later.ix AND t.ix + e.place - 1 < later.ix;
  cause := CASE
    WHEN wanted IS NULL THEN 'that is no time'
    WHEN later.ix IS NULL THEN coalesce((
      SELECT 'no later transaction has been read, so more of that time may come. The latest is of ' || cindex_internal.spell_time(max(latest))
      FROM cindex_internal.times WHERE source = source_name), 'no transaction has been read')
    WHEN (CASE WHEN earlier.ix IS NULL THEN true ELSE NOT isempty(cindex_internal.untimed(source_name, earlier.ix, later.ix)) END)
      THEN 'the history that was read goes on only from ' || cindex_internal.spell_time(later.at)
  END;
  IF cause IS NOT NULL THEN
    RAISE 'the ledger cannot be read as of %: %', cindex_internal.spell_time(wanted), cause USING ERRCODE = 'CX003';
  END IF;
  RETURN earlier."offset";
END $$;

-- Makes offset_at for the users of a schema. Its body names ours only in text, so that nothing of theirs holds up an upgrade.
CREATE OR REPLACE FUNCTION cindex_internal.publish_offset_at(schema_name text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($q$
    CREATE OR REPLACE FUNCTION %I.offset_at(at timestamptz, source text DEFAULT 'pqs') RETURNS bigint
    LANGUAGE plpgsql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
    AS 'BEGIN RETURN cindex_internal.offset_at(at, source); END';
    GRANT EXECUTE ON FUNCTION %1$I.offset_at TO PUBLIC
  $q$, schema_name);
END $$;
SELECT cindex_internal.publish_offset_at('cindex');
