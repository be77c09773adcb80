-- What a generation has read of each transaction, as a hash that the open source can be asked for again.
-- Stored hashes depend on the first three functions, so their results must never change.

-- A participant that hosts other parties shows the same record with other witnesses.
CREATE OR REPLACE FUNCTION cindex_internal.record_print(contract_id text, witnesses text[]) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT (hashtextextended(contract_id COLLATE "C", coalesce(hash_array(witnesses), 0)) & 2147483647 | 1)::integer $$;

-- What a contract adds to the hash of those that are live. Its archive takes that off again, so pruning does not change the sum.
-- Sums of hashes keep their lowest 31 bits.
CREATE OR REPLACE FUNCTION cindex_internal.live_print(contract_id text, divulged boolean, created_ix bigint) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN divulged OR created_ix IS NULL THEN 0 ELSE cindex_internal.record_print(contract_id, NULL) END
$$;

CREATE OR REPLACE FUNCTION cindex_internal.block_of("offset" bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$ SELECT $1 / 256 $$;

-- The hashes of the transactions in a range that have records of a definition's names, in ledger order.
DO $$ BEGIN
  CREATE TYPE cindex_internal.fingerprint AS (
    offsets bigint[], prints integer[], lives integer[], live bigint, has_redacted boolean,
    -- The first offset with a record that pruning would have taken.
    first_prunable bigint);
EXCEPTION WHEN duplicate_object THEN NULL;
END $$;

-- What a definition's own function gives, for the contracts of a source with stays. The two agree on those that never moved.
CREATE OR REPLACE FUNCTION cindex_internal.stay_prints(lowest bigint, highest bigint, known text[])
RETURNS TABLE (at_offset bigint, print integer, live integer, redacted boolean) LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY EXECUTE format($q$
    SELECT at_offset, cindex_internal.record_print(contract_id, witnesses), sign * cindex_internal.live_print(contract_id, divulged_only, 0), redacted FROM (%s) AS e
  $q$, cindex_internal.for_names('stay_events', known)) USING lowest, highest;
END $$;

-- known are the names that the source knows. The caller has put them in cindex.known_names.
CREATE OR REPLACE FUNCTION cindex_internal.take_fingerprint(d cindex_internal.definitions, lowest bigint, highest bigint, known text[])
RETURNS cindex_internal.fingerprint LANGUAGE plpgsql SET enable_hashagg = on SET work_mem = '64MB' AS $$
DECLARE
  f cindex_internal.fingerprint;
BEGIN
  EXECUTE format($q$
    SELECT array_agg(at_offset), array_agg(print), array_agg((live & 2147483647)::integer), coalesce(sum(live), 0), bool_or(redacted), min(at_offset) FILTER (WHERE prunable) FROM (
      SELECT at_offset, ((sum(print) + 2 * sum(live)) & 2147483647)::integer AS print, sum(live) AS live, bool_or(redacted) AS redacted, min(live) <= 0 AS prunable
      FROM %s($1, $2, $3) GROUP BY 1 ORDER BY 1
    ) AS transactions
  $q$, CASE WHEN cindex_internal.stores_creates(d) AND cindex_internal.has_stays() THEN 'cindex_internal.stay_prints' ELSE cindex_internal.object(d.objects, 'fingerprint') END)
  INTO f USING lowest, highest, known;
  RETURN f;
END $$;

-- The same outside a window, of whatever the source has between two offsets.
CREATE OR REPLACE FUNCTION cindex_internal.retake_fingerprint(d cindex_internal.definitions, lowest bigint, highest bigint)
RETURNS cindex_internal.fingerprint LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
  known CONSTANT text[] := cindex_internal.names_there(d.source, cindex_internal.records_of(d), d.names);
BEGIN
  lowest := greatest(lowest, oldest_offset());
  IF cardinality(known) = 0 OR lowest > highest THEN
    RETURN NULL;
  END IF;
  PERFORM set_config('cindex.known_names', known::text, true);
  RETURN cindex_internal.take_fingerprint(d, lowest, highest, known);
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.keep_fingerprint(generation_id integer, f cindex_internal.fingerprint) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  INSERT INTO cindex_internal.fingerprints AS kept
  SELECT generation_id, cindex_internal.block_of(t."offset"), array_agg(t."offset"), array_agg(t.print), array_agg(t.live)
  FROM unnest(f.offsets, f.prints, f.lives) AS t ("offset", print, live) GROUP BY 2
  ON CONFLICT (generation, block) DO UPDATE
  SET offsets = kept.offsets || excluded.offsets, prints = kept.prints || excluded.prints, lives = kept.lives || excluded.lives;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.kept_prints(generation_id integer, lowest bigint, highest bigint) RETURNS TABLE ("offset" bigint, print integer)
LANGUAGE sql STABLE AS $$
  SELECT t.* FROM cindex_internal.fingerprints AS f, unnest(f.offsets, f.prints) AS t ("offset", print)
  WHERE f.generation = generation_id AND f.block BETWEEN cindex_internal.block_of(lowest) AND cindex_internal.block_of(highest)
    AND t."offset" BETWEEN lowest AND highest
$$;

-- A NULL "highest" is the end. Returns what those transactions added to the hash of the live contracts.
CREATE OR REPLACE FUNCTION cindex_internal.forget_prints(generation_id integer, lowest bigint, highest bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  span CONSTANT int8range := int8range(lowest, highest, '[]');
  rest cindex_internal.fingerprint;
BEGIN
  WITH gone AS (
    DELETE FROM cindex_internal.fingerprints
    WHERE generation = generation_id AND block >= cindex_internal.block_of(lowest) AND coalesce(block <= cindex_internal.block_of(highest), true) RETURNING *
  )
  SELECT array_agg(t."offset") FILTER (WHERE stays), array_agg(t.print) FILTER (WHERE stays), array_agg(t.live) FILTER (WHERE stays),
    coalesce(sum(t.live) FILTER (WHERE NOT stays), 0)
  INTO rest.offsets, rest.prints, rest.lives, rest.live
  FROM gone, unnest(gone.offsets, gone.prints, gone.lives) AS t ("offset", print, live), LATERAL (SELECT NOT span @> t."offset") AS kept (stays);
  PERFORM cindex_internal.keep_fingerprint(generation_id, rest);
  RETURN rest.live;
END $$;
