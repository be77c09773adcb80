-- A contract that leaves its last synchronizer ends as an archive would end it, and is live again if it comes back. It keeps its one row.

-- The reassignments of a window, as an array with {"contract_id", "steps", "whole", "passed_over"} for each contract, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.reassigned_in(
  g cindex_internal.generations, d cindex_internal.definitions, w cindex_internal.window_span, known text[]) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
  steps text := cindex_internal.for_names('reassignments', known);
  reassigned jsonb;
BEGIN
  -- An assignment can come before the create. Once that first stay is pruned, only we know that the create is a return.
  IF pruned_offset() IS NOT NULL THEN
    steps := steps || format($q$
      UNION ALL SELECT c.contract_id, c.created_at_offset, NULL, NULL, false, c.redaction_id IS NULL, NULL FROM (%s) AS c
      WHERE NOT c.assigned AND NOT c.divulged_only AND (%s OR EXISTS (
        SELECT FROM cindex_internal.redactions AS x WHERE (x.source, x.contract_id) = (%L, c.contract_id) OFFSET 0))
    $q$, cindex_internal.for_names('creates', known), CASE WHEN cindex_internal.holds_contracts(d)
      THEN format('EXISTS (SELECT FROM %s AS t WHERE t._key = cindex_internal.contract_key(c.contract_id) OFFSET 0)', cindex_internal.rows_of(g)) ELSE 'false' END, d.source);
  END IF;
  EXECUTE format($q$
    SELECT jsonb_agg(each_contract) FROM (
      SELECT contract_id, jsonb_agg(step ORDER BY "offset") AS steps, bool_or(whole) AS whole, jsonb_agg(passed_over) AS passed_over FROM (
        SELECT contract_id, "offset", bool_or(whole) AS whole, max(passed_over) AS passed_over, jsonb_build_object(
          'away', bool_and(away), 'offset', "offset", 'node_id', min(node_id), 'effective_at', min(effective_at),
          'transaction_id', (SELECT t.transaction_id FROM transactions AS t WHERE t."offset" = r."offset")) AS step
        FROM (%s) AS r GROUP BY contract_id, "offset"
      ) AS steps GROUP BY contract_id
    ) AS each_contract
  $q$, steps) INTO reassigned USING w.from_offset, w.to_offset;
  RETURN reassigned;
END $$;

-- A row's absences after some more steps, of which those before an offset count. An archive is final, so nothing after one does.
CREATE OR REPLACE FUNCTION cindex_internal.with_steps(absences jsonb, steps jsonb, created bigint, archived bigint, stop_offset bigint) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  step jsonb;
  away boolean := NOT coalesce(absences -> -1 ? 'until', true);
BEGIN
  FOR step IN
    SELECT s FROM jsonb_array_elements(steps) AS s WHERE (s -> 'offset')::bigint BETWEEN created AND least(archived, stop_offset) - 1
    UNION ALL SELECT jsonb_build_object('away', false, 'offset', archived) WHERE archived IS NOT NULL
  LOOP
    CONTINUE WHEN away = (step -> 'away')::boolean;
    absences := CASE WHEN away THEN jsonb_set(absences, ARRAY['-1', 'until'], step -> 'offset') ELSE coalesce(absences, '[]') || (step - 'away') END;
    away := NOT away;
  END LOOP;
  RETURN absences;
END $$;

-- The condition that a row is of one of those contracts.
CREATE OR REPLACE FUNCTION cindex_internal.among_reassigned(reassigned jsonb) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT format('_key = ANY (%L)', array_agg(cindex_internal.contract_key(r ->> 'contract_id'))) FROM jsonb_array_elements(reassigned) AS r $$;

-- Readers were free to keep what a redacted row gave, so it is retracted before an assignment gives it again.
CREATE OR REPLACE FUNCTION cindex_internal.retract_redacted(g cindex_internal.generations, reassigned jsonb) RETURNS void
LANGUAGE sql AS $$
  WITH logged AS (
    INSERT INTO cindex_internal.corrections
    SELECT c.feed, f.corrected + row_number() OVER (ORDER BY c.number), 4, 'changed', c.row_key, c."offset", c.node_id, c.contract_id,
      c.transaction_id, c.effective_at, c.template_fqn, c.readers, c.observers, c.masked, -1, 0, 0, g."offset", g."offset", c.ordinal
    FROM cindex_internal.feeds AS f, jsonb_to_recordset(reassigned) AS r (contract_id text, whole boolean), LATERAL (
      SELECT DISTINCT ON (row_key) * FROM cindex_internal.corrections
      WHERE feed = f.name AND row_key >= r.contract_id AND row_key < r.contract_id || '$' AND reason IS NOT NULL ORDER BY row_key, number DESC) AS c
    WHERE f.index_name = g.index_name AND r.whole AND c.reason = 'redacted' AND c.contract_id = r.contract_id
      AND NOT EXISTS (SELECT FROM cindex_internal.redactions AS x WHERE x.contract_id = r.contract_id AND x."offset" IS NULL AND x.by_hand)
    RETURNING feed, number
  )
  UPDATE cindex_internal.feeds SET corrected = last.number FROM (SELECT feed, max(number) AS number FROM logged GROUP BY feed) AS last WHERE name = last.feed
$$;

-- Makes a generation ready for a window with reassignments. The rows of those that are away are live while the window is stored, so that an
-- archive can end them. An end that was guessed after a gap may have been a departure too. Returns where each such row had ended, by its key.
CREATE OR REPLACE FUNCTION cindex_internal.expect_returns(g cindex_internal.generations, d cindex_internal.definitions, reassigned jsonb, OUT ends jsonb, OUT reopened bigint)
LANGUAGE plpgsql AS $$
DECLARE
  replaced boolean;
BEGIN
  DELETE FROM cindex_internal.redactions AS x USING jsonb_to_recordset(reassigned) AS r (contract_id text, whole boolean)
  WHERE (x.source, x.contract_id) = (d.source, r.contract_id) AND r.whole AND x."offset" IS NULL AND NOT x.by_hand;
  PERFORM cindex_internal.retract_redacted(g, reassigned) WHERE g.phase = 'serving';
  IF cindex_internal.stores_creates(d) THEN
    EXECUTE format($q$
      SELECT EXISTS (
        SELECT FROM jsonb_array_elements($1) AS r, jsonb_path_query(r, '$.passed_over[*][*] ? (@ != null)') AS stay
        WHERE EXISTS (SELECT FROM %1$s AS t WHERE t._key = cindex_internal.contract_key(r ->> 'contract_id') AND t.%2$I = stay::bigint)
          OR EXISTS (SELECT FROM cindex_internal.rejects AS x WHERE (x.generation, x."offset", x.contract_id) = ($2, stay::bigint, r ->> 'contract_id'))
      ) OR EXISTS (
        SELECT FROM jsonb_to_recordset($1) AS r (contract_id text, whole boolean), %1$s AS t WHERE r.whole AND t._key = cindex_internal.contract_key(r.contract_id) AND %3$s)
    $q$, cindex_internal.rows_of(g), d.shape #>> '{create_position, 0}',
      -- PQS may have pruned the stay that was only witnessed, or the one that a changed filter would have read.
      CASE WHEN cindex_internal.holds_contracts(d) THEN '(t._divulged_only AND t._archived_at_offset IS NULL OR t._lacks IS NOT NULL)' ELSE 'false' END) INTO replaced USING reassigned, g.id;
    PERFORM cindex_internal.doubt(g.id) WHERE replaced;
  END IF;
  IF cindex_internal.holds_contracts(d) THEN
    EXECUTE format($q$
      WITH away AS (
        SELECT DISTINCT _key, _offset, _node_id FROM %1$s
        WHERE _generation = $1 AND %2$s AND _create_kept AND (_node_id = -1 OR (_absences -> -1 -> 'offset')::bigint = _archived_at_offset)
      ), reopened AS (
        UPDATE %1$s AS t SET _archived_at_offset = NULL, (%3$s) = ROW(%4$s), _absences = CASE WHEN t._node_id = -1
          THEN cindex_internal.with_steps(_absences, jsonb_build_array(jsonb_build_object('away', true, 'offset', t._offset, 'node_id', -1)), 0, NULL, t._offset + 1) ELSE _absences END
        FROM away WHERE t._generation = $1 AND t._key = away._key RETURNING 1
      )
      SELECT (SELECT jsonb_object_agg(encode(_key, 'hex'), jsonb_build_array(_offset, _node_id)) FROM away), count(*) FROM reopened
    $q$, cindex_internal.object(d.objects, 'table'), cindex_internal.among_reassigned(reassigned),
      array_to_string(cindex_internal.texts(d.shape -> 'position'), ', '), array_to_string(cindex_internal.texts(d.shape -> 'create_position'), ', '))
    INTO ends, reopened USING g.id;
  ELSIF cindex_internal.stores_creates(d) THEN
    INSERT INTO cindex_internal.travellers
    SELECT cindex_internal.contract_key(r.contract_id), min(c.created_at_offset)
    FROM jsonb_to_recordset(reassigned) AS r (contract_id text), cindex_internal.lookup_contract(r.contract_id) AS c
    WHERE NOT EXISTS (SELECT FROM cindex_internal.travellers AS x WHERE x.key = cindex_internal.contract_key(r.contract_id)) GROUP BY 1;
  END IF;
END $$;

-- Whether a contract that PQS gives as new at an offset had an earlier stay, whose row retention has removed from the generation's index.
CREATE OR REPLACE FUNCTION cindex_internal.expired_earlier(generation_id integer, contract_id text, at_offset bigint) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT EXISTS (
    SELECT FROM cindex_internal.travellers AS x, cindex_internal.generations AS g
    JOIN cindex_internal.generations AS kin ON kin.index_name = g.index_name JOIN cindex_internal.expiries AS e ON e.generation = kin.id
    WHERE x.key = cindex_internal.contract_key($2) AND x.since < $3 AND x.since <= e.through AND g.id = $1 AND (cindex_internal.definition_of(g)).source = 'pqs')
$$;

-- The endings of the live rows for which a condition holds and whose contracts are away at an offset, and the number of those rows.
CREATE OR REPLACE FUNCTION cindex_internal.away_at(g cindex_internal.generations, condition text, at_offset bigint, OUT endings jsonb, OUT away bigint)
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($q$
    SELECT jsonb_agg(DISTINCT absence || jsonb_build_object('contract_id', _contract_id)), count(*)
    FROM %s AS t, cindex_internal.absence_at(_absences, $1) AS absence WHERE _absences IS NOT NULL AND _archived_at_offset IS NULL AND absence IS NOT NULL AND %s
  $q$, cindex_internal.rows_of(g), condition) INTO endings, away USING at_offset;
END $$;

-- Tells the readers who were told that a contract had ended that it is back: its events are retracted, and its create is given again.
CREATE OR REPLACE FUNCTION cindex_internal.log_returns(g cindex_internal.generations, condition text, ends jsonb, through bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  f CONSTANT cindex_internal.feeds := (SELECT x FROM cindex_internal.feeds AS x WHERE x.index_name = g.index_name);
  written bigint;
BEGIN
  EXECUTE format($q$
    INSERT INTO cindex_internal.corrections
    SELECT $1, $2 + row_number() OVER (ORDER BY e."offset", e.row_key, c.stage DESC), c.stage, c.reason, e.row_key, e."offset", e.node_id, e.contract_id,
      e.transaction_id, e.effective_at, e.template_fqn, e.readers, e.observers, false, (ended -> 0)::bigint, (ended -> 1)::integer, 2, $4, $4, e.ordinal
    FROM (%s) AS e, jsonb_extract_path($3, encode(cindex_internal.contract_key(e.contract_id), 'hex')) AS ended, (VALUES (4, 'reassigned'), (0, NULL)) AS c (stage, reason)
    WHERE e.stage = 0 AND ended IS NOT NULL AND NOT EXISTS (
      SELECT FROM %s AS t WHERE t._key = cindex_internal.contract_key(e.contract_id) AND t._archived_at_offset = (ended -> 0)::bigint)
  $q$, cindex_internal.events_of(g, condition), cindex_internal.rows_of(g)) USING f.name, f.corrected, ends, through;
  GET DIAGNOSTICS written = ROW_COUNT;
  UPDATE cindex_internal.feeds SET corrected = corrected + written WHERE name = f.name AND written > 0;
END $$;

-- Applies the reassignments before an offset, once the window's records are stored. Returns the number of rows that it ended.
CREATE OR REPLACE FUNCTION cindex_internal.apply_reassignments(
  g cindex_internal.generations, d cindex_internal.definitions, reassigned jsonb, ends jsonb, stop_offset bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  condition CONSTANT text := cindex_internal.among_reassigned(reassigned);
  departed record;
BEGIN
  EXECUTE format($q$
    UPDATE %s AS t SET _absences = cindex_internal.with_steps(t._absences, r.steps, t._created_at_offset, t._archived_at_offset, $3)
    FROM jsonb_to_recordset($2) AS r (contract_id text, steps jsonb)
    WHERE t._generation = $1 AND %s AND t._key = cindex_internal.contract_key(r.contract_id) AND t._create_kept AND NOT t._divulged_only
  $q$, cindex_internal.object(d.objects, 'table'), condition) USING g.id, reassigned, stop_offset;
  departed := cindex_internal.away_at(g, condition, stop_offset - 1);
  EXECUTE format('SELECT %s($1, $2)', cindex_internal.object(d.objects, 'end')) USING g.id, departed.endings;
  PERFORM cindex_internal.log_returns(g, condition, ends, stop_offset - 1) WHERE ends IS NOT NULL AND g.phase = 'serving';
  RETURN departed.away;
END $$;

-- Some absences as they stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.absences_through(absences jsonb, point bigint) RETURNS jsonb
LANGUAGE sql IMMUTABLE STRICT AS $$
  SELECT jsonb_agg(CASE WHEN (a -> 'until')::bigint > point THEN a - 'until' ELSE a END ORDER BY n)
  FROM jsonb_array_elements(absences) WITH ORDINALITY AS each_one (a, n) WHERE (a -> 'offset')::bigint <= point
$$;

-- Completes a rewind: a contract that has come back since is away again.
CREATE OR REPLACE FUNCTION cindex_internal.rewind_absences(g cindex_internal.generations, point bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('UPDATE %s SET _absences = cindex_internal.absences_through(_absences, $2) WHERE _generation = $1 AND _absences IS DISTINCT FROM cindex_internal.absences_through(_absences, $2)',
    cindex_internal.object_of(g, 'table')) USING g.id, point;
  PERFORM cindex_internal.end_contracts(g, (cindex_internal.away_at(g, 'true', point)).endings);
END $$;

-- Whether a rewind takes a row that had replaced an earlier, witnessed stay of its contract, which must then be read again.
CREATE OR REPLACE FUNCTION cindex_internal.uncovers_stays(g cindex_internal.generations, point bigint) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  uncovers boolean := false;
BEGIN
  IF cindex_internal.stores_creates(d) THEN
    EXECUTE format($q$
      SELECT EXISTS (SELECT FROM %s AS t WHERE t._offset > $1 AND t.%I > $1 AND EXISTS (
        SELECT FROM __contracts(NULL) AS s WHERE s.contract_id = t._contract_id COLLATE "default" AND s.divulged_only AND s.activated_at_offset <= $1 OFFSET 0))
    $q$, cindex_internal.rows_of(g), d.shape #>> '{create_position, 0}') INTO uncovers USING point;
  END IF;
  RETURN uncovers;
END $$;
