-- Writing to the log of corrections. Each caller holds the catalog alone, so numbers rise in the order of commits.

-- One event of a row. hashes has one for each column that is compared.
DO $$ BEGIN
  CREATE TYPE cindex_internal.event AS (
    row_key text COLLATE "C", stage integer, "offset" bigint, node_id integer, contract_id text COLLATE "C", transaction_id text,
    effective_at timestamptz, template_fqn text, readers text[], observers text[], ordinal integer, hashes bigint[]);
EXCEPTION WHEN duplicate_object THEN NULL;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.party_digests(parties text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$ SELECT ARRAY(SELECT encode(sha256(convert_to(party, 'UTF8')), 'hex') FROM unnest(parties) AS party) $$;

-- The query for the events of a generation for which a condition holds. compared are expressions of type text.
CREATE OR REPLACE FUNCTION cindex_internal.events_of(g cindex_internal.generations, condition text, compared text[] DEFAULT NULL) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT string_agg(format($q$
    SELECT (%s)::text COLLATE "C" AS row_key, %s AS stage, _offset AS "offset", _node_id AS node_id, _contract_id COLLATE "C" AS contract_id,
      _transaction_id COLLATE "default" AS transaction_id, _effective_at AS effective_at, _template_fqn COLLATE "default" AS template_fqn,
      _readers COLLATE "default" AS readers, _observers COLLATE "default" AS observers, %s AS ordinal, ARRAY[%s]::bigint[] AS hashes
    FROM %s WHERE _generation = %s AND %s $q$,
    CASE e.key WHEN 'exercised' THEN $q$concat(_offset, ':', _node_id)$q$ ELSE '_contract_id' END
      || CASE WHEN d.shape ? 'items' THEN $q$ || '#' || (_item + 1)::text$q$ ELSE '' END,
    array_position(ARRAY['created', 'exercised', 'archived'], e.key) - 1, CASE WHEN d.shape ? 'items' THEN '_item + 1' ELSE '0' END,
    (SELECT string_agg(format('hashtextextended((%s) COLLATE "C", 0)', value), ', ') FROM unnest(compared) AS value),
    cindex_internal.object(e.value, 'rows'), g.id, condition), 'UNION ALL')
  FROM cindex_internal.definition_of(g) AS d, jsonb_each(d.objects -> 'events') AS e
$$;

-- Whether a reader that holds one event must drop it for another. Where rows were carried over, a null is a value that is not known.
CREATE OR REPLACE FUNCTION cindex_internal.replaces(new cindex_internal.event, old cindex_internal.event, carried_through bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
  SELECT (old."offset", old.node_id, old.contract_id, old.readers, old.observers) <> (new."offset", new.node_id, new.contract_id, new.readers, new.observers)
    OR (old.transaction_id <> new.transaction_id) IS TRUE
    OR CASE WHEN old.hashes = new.hashes THEN false
      WHEN new."offset" <= carried_through OR new.node_id = -1
        THEN EXISTS (SELECT FROM unnest(old.hashes, new.hashes) AS h (was, is_now) WHERE is_now IS NOT NULL AND is_now IS DISTINCT FROM was)
      ELSE true END
$$;

-- Logs what takes a reader from the events of one query to those of another. g serves the index, and gave the first.
-- A final row that is in the first alone went for the given reason if it stands at or before lost_through, and changed otherwise.
-- Retention explains a final row that is only in the first up to one offset, and one that is only in the second up to another.
-- Readers may hold other values of the rest of those up to stale_through.
CREATE OR REPLACE FUNCTION cindex_internal.log_changes(
  g cindex_internal.generations, before text, after text, reason text, lost_through bigint,
  expires_through bigint DEFAULT NULL, expired_through bigint DEFAULT NULL, stale_through bigint DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SET work_mem = '64MB' SET enable_nestloop = off SET enable_hashjoin = on SET jit = off AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  f CONSTANT cindex_internal.feeds := (SELECT x FROM cindex_internal.feeds AS x WHERE x.index_name = g.index_name);
  written bigint;
BEGIN
  EXECUTE format($q$
    WITH before AS MATERIALIZED (%s), after AS MATERIALIZED (%s), touched AS (
      -- An archive that is added is the only change that leaves the other events of its row standing.
      SELECT row_key, bool_and(o.stage IS NULL AND n.stage = 2) AS only_ended
      FROM before AS o FULL JOIN after AS n USING (row_key, stage)
      WHERE o.stage IS NULL OR n.stage IS NULL OR cindex_internal.replaces(n::cindex_internal.event, o::cindex_internal.event, $5)
      GROUP BY row_key
    ), events AS (
      SELECT e.*, t.only_ended, bool_or(is_old) OVER whole AS had, bool_or(NOT is_old) OVER whole AS has,
        NOT $8 OR bool_or(stage = 2) OVER side AS final, max("offset") OVER side AS last_offset, min("offset") OVER whole AS first_offset,
        bool_or(node_id = -1) OVER side AS guessed, min(stage) OVER side AS first_stage, max(stage) OVER side AS last_stage,
        first_value("offset") OVER in_order AS side_offset, first_value(node_id) OVER in_order AS side_node,
        last_value(node_id) OVER in_order AS last_node
      FROM touched AS t JOIN (SELECT true AS is_old, * FROM before UNION ALL SELECT false, * FROM after) AS e USING (row_key)
      WINDOW whole AS (PARTITION BY row_key), side AS (PARTITION BY row_key, is_old),
        in_order AS (side ORDER BY stage ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
    ), judged AS (
      SELECT *, NOT has AND ($4 = 'redacted' OR final AND (last_offset <= $5 OR guessed)) IS TRUE AS lost, had AND has AND NOT only_ended AS replaced,
        -- Readers were free to keep what a lost row gave, so it is retracted before it is given again.
        -- That is for every reader, since one can get its archive without having passed its create.
        NOT had AND (final AND last_offset <= $10 OR (
          SELECT c.reason <> 'changed' FROM cindex_internal.corrections AS c
          WHERE c.row_key = events.row_key AND c.feed = $1 AND c.reason IS NOT NULL ORDER BY c.number DESC LIMIT 1)) IS TRUE AS returns
      FROM events WHERE (had AND has OR NOT final OR (last_offset <= CASE WHEN had THEN $6 ELSE $7 END) IS NOT TRUE)
    )
    INSERT INTO cindex_internal.corrections
    SELECT $1, $2 + row_number() OVER (ORDER BY first_offset, split_part(row_key, '#', 1), ordinal, row_key, c.reason IS NULL, c.stage), c.stage, c.reason, row_key, "offset", node_id, contract_id,
      transaction_id, effective_at, template_fqn, readers, observers, false, c.mark_offset, c.mark_node, c.mark_stage, c.news_at, greatest($3, "offset"), ordinal
    FROM judged AS e, LATERAL (
      SELECT e.stage, NULL, "offset", node_id, e.stage, "offset"
      WHERE NOT is_old AND (e.stage = 2 OR NOT only_ended)
      UNION ALL
      SELECT 2, $4, side_offset, side_node, first_stage, "offset" WHERE is_old AND lost AND e.stage = 2
      UNION ALL
      -- A reader that was owed the archive of a lost row learns from that that the row is gone.
      SELECT 4, $4, last_offset, last_node, last_stage, CASE WHEN final THEN last_offset END
      WHERE is_old AND lost AND e.stage = first_stage AND NOT (last_stage = 2 AND $9)
      UNION ALL
      SELECT 4, 'changed', CASE WHEN returns THEN -1 ELSE "offset" END, node_id, e.stage, CASE WHEN replaced OR returns OR final THEN last_offset END
      WHERE e.stage = first_stage AND (returns OR is_old AND NOT lost AND NOT only_ended)
    ) AS c (stage, reason, mark_offset, mark_node, mark_stage, news_at)
  $q$, coalesce(before, cindex_internal.events_of(g, 'false')), coalesce(after, cindex_internal.events_of(g, 'false')))
  USING f.name, f.corrected, g."offset", reason, lost_through, expires_through, expired_through, cindex_internal.holds_contracts(d), d.shape ? 'hides_ended',
    stale_through;
  GET DIAGNOSTICS written = ROW_COUNT;
  UPDATE cindex_internal.feeds SET corrected = corrected + written WHERE name = f.name AND written > 0;
END $$;

-- Takes back the archives of rows that are gone, when a rewind undoes them. Such a row cannot come back to life, so it is retracted.
CREATE OR REPLACE FUNCTION cindex_internal.rewind_corrections(source_name text, point bigint) RETURNS void
LANGUAGE sql AS $$
  WITH undone AS (
    DELETE FROM cindex_internal.corrections AS c USING cindex_internal.feeds AS f, cindex_internal.generations_of(source_name) AS g
    WHERE (c.feed, g.index_name, g.phase) = (f.name, f.index_name, 'serving') AND c.logged_at > point AND c."offset" > point AND c.reason IS NOT NULL AND c.stage = 2
    RETURNING c.*, f.corrected
  ), logged AS (
    INSERT INTO cindex_internal.corrections
    SELECT feed, corrected + row_number() OVER (PARTITION BY feed ORDER BY number), 4, reason, row_key, mark_offset, mark_node, contract_id,
      NULL, NULL, template_fqn, readers, observers, masked, mark_offset, mark_node, mark_stage, NULL, logged_at, ordinal
    FROM undone WHERE mark_offset <= point RETURNING feed, number
  )
  UPDATE cindex_internal.feeds SET corrected = last.number FROM (SELECT feed, max(number) AS number FROM logged GROUP BY feed) AS last WHERE name = last.feed
$$;
