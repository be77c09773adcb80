-- Comparing the contracts that are live in a generation with those of the open source.

-- Where a contract ended. If the archive is lost, it stands at the end of the gap, on node -1.
DO $$ BEGIN
  CREATE TYPE cindex_internal.ending AS (contract_id text, "offset" bigint, node_id integer, effective_at timestamptz, transaction_id text);
EXCEPTION WHEN duplicate_object THEN NULL;
END $$;

-- The contracts that are live in a generation, and were not in the source at its cursor. It reads no history before that.
CREATE OR REPLACE FUNCTION cindex_internal.wrongly_live(g cindex_internal.generations) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  latest CONSTANT bigint := latest_offset();
  unread CONSTANT bigint := (SELECT min(t."offset") FROM transactions AS t WHERE t."offset" > g."offset" AND t."offset" <= latest);
  live_there CONSTANT text := (
    SELECT string_agg(format('EXCEPT SELECT c.contract_id COLLATE "C" FROM %s AS c', call), ' ')
    FROM unnest(coalesce(cindex_internal.names_there(d.source, 'creates', d.names), ARRAY[NULL::text])) AS name,
      unnest(ARRAY[format('active(%L, %s)', name, latest), CASE WHEN unread IS NOT NULL THEN format('archives(%L, %s, %s)', name, unread, latest) END,
        CASE WHEN unread IS NOT NULL AND cindex_internal.has_stays() THEN format('departures(%L, %s, %s)', name, unread, latest) END]) AS call
    WHERE call IS NOT NULL);
  ids text[];
BEGIN
  EXECUTE format('SELECT ARRAY(SELECT _contract_id FROM %s AS t WHERE NOT _final %s)', cindex_internal.rows_of(g), live_there) INTO ids;
  RETURN ids;
END $$;

-- The contracts that are live in a generation, and that the source does not hold at all.
CREATE OR REPLACE FUNCTION cindex_internal.vanished(g cindex_internal.generations) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
  ids text[] := ARRAY[]::text[];
BEGIN
  IF cindex_internal.holds_contracts(cindex_internal.definition_of(g)) THEN
    EXECUTE format($q$
      SELECT ARRAY(SELECT _contract_id FROM %s AS t WHERE NOT _final EXCEPT SELECT c.contract_id COLLATE "C" FROM creates(NULL, %s, %s) AS c)
    $q$, cindex_internal.rows_of(g), oldest_offset(), latest_offset()) INTO ids;
  END IF;
  RETURN ids;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.end_contracts(g cindex_internal.generations, endings jsonb) RETURNS void
LANGUAGE plpgsql STRICT AS $$
BEGIN
  EXECUTE format('SELECT %s($1, $2)', cindex_internal.object_of(g, 'end')) USING g.id, endings;
  PERFORM cindex_internal.log_changes(g, NULL, cindex_internal.events_of(g, format('_archived_at_offset IS NOT NULL AND _key = ANY (%L)',
    ARRAY(SELECT cindex_internal.contract_key(e ->> 'contract_id') FROM jsonb_array_elements(endings) AS e))), NULL, NULL)
  WHERE g.phase = 'serving';
END $$;

-- Ends the contracts whose archives were pruned unseen.
CREATE OR REPLACE FUNCTION cindex_internal.end_vanished(g cindex_internal.generations, gap_end bigint) RETURNS void
LANGUAGE sql AS $$
  SELECT cindex_internal.end_contracts(g, jsonb_agg((id, gap_end, -1, NULL, NULL)::cindex_internal.ending)) FROM unnest(cindex_internal.vanished(g)) AS id
$$;

-- Ends those of some contracts whose archives the source has, up to the cursor.
CREATE OR REPLACE FUNCTION cindex_internal.end_archived(g cindex_internal.generations, ids text[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  endings jsonb;
BEGIN
  EXECUTE format($q$
    SELECT jsonb_agg(DISTINCT to_jsonb(
      (c.contract_id, c.archived_at_offset, (c.archive_event_id).node_id, c.archived_effective_at, t.transaction_id)::cindex_internal.ending))
    FROM archives(NULL, %s, %s) AS c JOIN unnest($1) AS wanted (id) ON c.contract_id = wanted.id JOIN transactions AS t ON t.ix = c.archived_at_ix
    WHERE c.archived_at_offset <= $2
  $q$, oldest_offset(), latest_offset()) INTO endings USING ids, g."offset";
  PERFORM cindex_internal.end_contracts(g, endings);
END $$;
