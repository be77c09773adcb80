-- When the open source is compared with what was read from it.

-- Which database transaction wrote one of the source's transactions, or NULL. A reset and a replay look the same in PQS's public
-- functions, but not here. This is the only read of a private table of PQS, and without it comparisons just come at their interval.
CREATE OR REPLACE FUNCTION cindex_internal.row_version(transaction_ix bigint) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT t.xmin::text FROM __transactions AS t WHERE t.ix = transaction_ix);
EXCEPTION WHEN undefined_table OR undefined_column OR insufficient_privilege THEN
  RETURN NULL;
END $$;

-- Keeps one generation of a source, or all, from being served as current until a whole comparison has been made.
CREATE OR REPLACE FUNCTION cindex_internal.compare_soon(source_name text, generation_id integer) RETURNS void
LANGUAGE sql AS $$
  UPDATE cindex_internal.comparisons SET due_at = now(), began_at = NULL WHERE source = source_name;
  UPDATE cindex_internal.generations AS g SET unchecked_after = least(g.unchecked_after, coalesce(s.lost_through, -1)) FROM cindex_internal.sources AS s
  WHERE s.name = source_name AND generation_id IS NULL AND g.phase = 'retired' AND g.id IN (SELECT id FROM cindex_internal.generations_of(source_name));
  UPDATE cindex_internal.generations SET unchecked = true WHERE NOT cindex_internal.is_public(source_name) AND id IN (
    SELECT id FROM cindex_internal.generations_of(source_name) WHERE phase <> 'retired' AND "offset" IS NOT NULL AND coalesce(id = generation_id, true))
$$;

-- Every reset takes the latest transaction. So if the one that was latest at the last look is still the same row, there was none.
CREATE OR REPLACE FUNCTION cindex_internal.watch_for_rewrites(source_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  latest CONSTANT bigint := (SELECT l.ix FROM latest_checkpoint() AS l);
  version_now CONSTANT text := cindex_internal.row_version(latest);
  seen cindex_internal.comparisons;
BEGIN
  SELECT * INTO seen FROM cindex_internal.comparisons WHERE source = source_name;
  IF NOT FOUND THEN
    INSERT INTO cindex_internal.comparisons (source, ix, version) VALUES (source_name, latest, version_now) ON CONFLICT DO NOTHING;
  ELSIF seen.version IS NOT NULL AND seen.version IS DISTINCT FROM cindex_internal.row_version(seen.ix) THEN
    PERFORM cindex_internal.lock_catalog(true), cindex_internal.compare_soon(source_name, NULL);
    UPDATE cindex_internal.comparisons SET ix = latest, version = version_now WHERE source = source_name;
  ELSIF seen.ix IS DISTINCT FROM latest THEN
    UPDATE cindex_internal.comparisons SET ix = latest, version = version_now
    WHERE source IN (SELECT source FROM cindex_internal.comparisons WHERE source = source_name FOR UPDATE SKIP LOCKED);
  END IF;
END $$;

-- With no sign of a reset, comparisons take at most a thousandth of the time.
CREATE OR REPLACE FUNCTION cindex_internal.end_comparison(source_name text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM cindex_internal.lock_catalog(true) WHERE EXISTS (SELECT FROM cindex_internal.generations WHERE unchecked);
  UPDATE cindex_internal.comparisons SET due_at = clock_timestamp() + greatest(interval '1 minute', 1000 * (clock_timestamp() - began_at)), began_at = NULL
  WHERE source = source_name AND began_at IS NOT NULL;
  IF FOUND THEN
    UPDATE cindex_internal.generations SET unchecked = false WHERE unchecked AND id IN (SELECT id FROM cindex_internal.generations_of(source_name));
  END IF;
END $$;
