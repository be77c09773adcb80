-- Which records the open source has redacted, and which it has delivered again since.

-- The redacted records of one call. A contract has no position. live: a reset has undone its archive.
CREATE OR REPLACE FUNCTION cindex_internal.redactions_in(source_name text, records text, name text, lowest bigint, highest bigint)
RETURNS TABLE (contract_id text, "offset" bigint, node_id integer, live boolean, known boolean)
LANGUAGE plpgsql AS $$
BEGIN
  IF name IS NOT NULL AND cardinality(cindex_internal.names_there(source_name, records, ARRAY[name])) = 0 THEN
    RETURN;
  END IF;
  RETURN QUERY EXECUTE format($q$
    SELECT r.*, EXISTS (
      SELECT FROM cindex_internal.redactions AS x
      WHERE x.source = $1 AND x.contract_id = r.contract_id AND (x."offset", x.node_id) IS NOT DISTINCT FROM (r."offset", r.node_id))
    FROM (SELECT e.contract_id, %s FROM %I(%L, %s, %s) AS e WHERE e.redaction_id IS NOT NULL OFFSET 0) AS r (contract_id, "offset", node_id, live)
  $q$, CASE records WHEN 'exercises' THEN 'e.exercised_at_offset, (e.exercise_event_id).node_id, false' ELSE 'NULL::bigint, NULL::integer, upper_inf(e.life_ix)' END,
    records, name, lowest, highest) USING source_name;
END $$;

-- Those of some contracts that no operator has erased.
CREATE OR REPLACE FUNCTION cindex_internal.not_erased(source_name text, ids text[]) RETURNS text[]
LANGUAGE sql STABLE AS $$
  SELECT ARRAY(
    SELECT DISTINCT id FROM unnest(ids) AS id WHERE NOT EXISTS (
      SELECT FROM cindex_internal.redactions AS x WHERE (x.source, x.contract_id) = (source_name, id) AND x.by_hand AND x."offset" IS NULL)
    ORDER BY 1)
$$;

-- Notes the redacted records that a window has met: PQS may prune them, or deliver them again, before the next scan.
CREATE OR REPLACE FUNCTION cindex_internal.note_redactions(g cindex_internal.generations, d cindex_internal.definitions, lowest bigint, highest bigint)
RETURNS void LANGUAGE sql AS $$
  WITH met AS (
    SELECT records, r.* FROM unnest(CASE cindex_internal.records_of(d) WHEN 'exercises' THEN ARRAY['exercises'] ELSE ARRAY['creates', 'archives'] END) AS records,
      unnest(coalesce(d.names, ARRAY[NULL::text])) AS name, cindex_internal.redactions_in(d.source, records, name, lowest, highest) AS r
  ), noted AS (
    INSERT INTO cindex_internal.pending_redactions (generation, contract_id, "offset", node_id)
    SELECT DISTINCT g.id, contract_id, "offset", node_id FROM met WHERE NOT known
  )
  UPDATE cindex_internal.generations AS x SET revived = cindex_internal.not_erased(d.source, ARRAY(
    (SELECT unnest(x.revived) UNION SELECT contract_id FROM met WHERE live) EXCEPT SELECT contract_id FROM met WHERE records = 'archives'))
  WHERE x.id = g.id AND cindex_internal.holds_contracts(d)
$$;

-- Forgets the redactions that the source no longer has, so that windows store those records if it delivers them again. A generation
-- that has passed one which is back needs a new reading. The others must stay known, or a later scan would take them for ones that a base counts.
CREATE OR REPLACE FUNCTION cindex_internal.review_redactions(source_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  undone jsonb;
  back_at bigint;
BEGIN
  -- Planning the look-ups takes long where PQS has many names.
  IF NOT EXISTS (SELECT FROM cindex_internal.redactions WHERE source = source_name AND NOT by_hand) THEN
    RETURN;
  END IF;
  SELECT jsonb_agg(r), min(there.stands_at) INTO undone, back_at FROM cindex_internal.redactions AS r LEFT JOIN LATERAL (
    SELECT c.created_at_offset, c.redaction_id FROM lookup_contract(r.contract_id) AS c WHERE r."offset" IS NULL
    UNION ALL
    SELECT e.exercised_at_offset, e.redaction_id FROM lookup_exercises(r.contract_id) AS e
    WHERE r."offset" IS NOT NULL AND (e.exercised_at_offset, (e.exercise_event_id).node_id) = (r."offset", r.node_id)
    LIMIT 1
  ) AS there (stands_at, redaction_id) ON true
  WHERE r.source = source_name AND NOT r.by_hand AND there.redaction_id IS NULL;
  IF undone IS NOT NULL THEN
    PERFORM cindex_internal.lock_catalog(true);
    DELETE FROM cindex_internal.redactions AS r USING jsonb_populate_recordset(NULL::cindex_internal.redactions, undone) AS u
    WHERE r.contract_id = u.contract_id AND r IS NOT DISTINCT FROM u;
    PERFORM cindex_internal.doubt_from(g, back_at) FROM cindex_internal.generations_of(source_name) AS g WHERE g."offset" >= back_at;
  END IF;
END $$;
