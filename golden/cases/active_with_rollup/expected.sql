-- The rows of index active_with_rollup, in one partition for each time that it is built.
CREATE TABLE IF NOT EXISTS cindex_internal.active_with_rollup_e9b01fbcd940 (
  _audience bigint NOT NULL,
  _offset bigint NOT NULL,
  _effective_at timestamptz,
  _archived_at_offset bigint,
  _created_at_offset bigint,
  _created_effective_at timestamptz,
  _generation integer NOT NULL,
  _tie integer NOT NULL,
  _node_id integer NOT NULL,
  _created_node_id integer,
  _divulged_only boolean NOT NULL,
  _create_kept boolean NOT NULL,
  _key bytea NOT NULL,
  _transaction bytea,
  _contract bytea NOT NULL,
  _template text COLLATE "C" NOT NULL,
  _lacks text[],
  _created_transaction bytea,
  _absences jsonb,
  owner text COLLATE "C",
  amount numeric,
  UNIQUE (_key, _generation)
) PARTITION BY LIST (_generation);

-- Stores the records of active_with_rollup from from_offset to to_offset, up to the first transaction
-- with a record that halts the index or needs gojq.
CREATE OR REPLACE FUNCTION cindex_internal.active_with_rollup_e9b01fbcd940_refresh(
  generation_id integer, from_offset bigint, to_offset bigint, ahead_of bigint, transaction_ids jsonb,
  halt_on_error boolean, known_names text[], parameters jsonb, stop_offset OUT bigint, added OUT bigint,
  matched_at OUT timestamptz
) LANGUAGE plpgsql
SET TimeZone = 'UTC'
SET bytea_output = 'hex'
SET extra_float_digits = 1
SET enable_memoize = off
SET work_mem = '64MB'
AS $body$
#variable_conflict use_variable
DECLARE
  incomplete_keys bytea[];
BEGIN
  WITH
  -- where: .template_fqn == "app:Main:Iou" and .payload.issuer == "{ {ISSUER}}"
  records AS (
    SELECT
      e.created_at_offset AS _offset,
      (e.create_event_id).node_id AS _node_id,
      e.created_effective_at AS _effective_at,
      transaction_ids ->> e.created_at_ix::text AS _transaction_id,
      e.contract_id COLLATE "C" AS _contract_id,
      e.template_fqn COLLATE "C" AS _template_fqn,
      NULL::text[] AS _lacks,
      NULL::bigint AS _archived_at_offset,
      coalesce(e.divulged_only, false) AS _divulged_only,
      e.created_at_offset AS _created_at_offset,
      (e.create_event_id).node_id AS _created_node_id,
      e.created_effective_at AS _created_effective_at,
      transaction_ids ->> e.created_at_ix::text AS _created_transaction_id,
      NULL::jsonb AS _absences,
      cindex_internal.spell_audience(e.signatories || e.observers, e.observers) COLLATE "C" AS _parties,
      'created' AS _event_type,
      e.payload #> '{}' AS payload,
      e.template_fqn
    FROM creates('app:Main:Iou', from_offset, to_offset) AS e
    WHERE (from_offset IS NULL OR (e.created_at_offset >= from_offset AND e.created_at_offset <= to_offset))
      AND (e.redaction_id IS NULL
      AND NOT e.divulged_only
      AND (e.template_fqn = 'app:Main:Iou'
      AND (e.payload #> ARRAY['issuer']) = to_jsonb(parameters ->> 'ISSUER'))
      AND NOT EXISTS (
        SELECT
        FROM cindex_internal.redactions AS erased
        WHERE erased.contract_id = e.contract_id AND erased."offset" IS NULL
      ))
    OFFSET 0
  ),
  documents AS MATERIALIZED (
    SELECT
      r._offset, r._node_id, r._effective_at, r._transaction_id, r._contract_id, r._template_fqn, r._lacks,
      r._archived_at_offset, r._divulged_only, r._created_at_offset, r._created_node_id,
      r._created_effective_at, r._created_transaction_id, r._absences, r._parties, r._event_type,
      -- owner = party(.payload.owner)
      step_2.owner,
      -- amount = decimal(.payload.amount)
      step_2.amount,
      -- The first thing that failed, if anything did.
      CASE
        WHEN step_1.test IS NULL THEN cindex_internal.jq_failure(
          NULL,
          cindex_internal.jq_get_error(r.payload, 'issuer')
        )
        WHEN step_2.owner IS NULL THEN cindex_internal.jq_failure(
          'owner',
          CASE
            WHEN step_1.owner IS NULL THEN cindex_internal.jq_get_error(r.payload, 'owner')
            ELSE cindex_internal.jq_unusable(step_1.owner, 'party')
          END
        )
        WHEN step_2.amount IS NULL THEN cindex_internal.jq_failure(
          'amount',
          CASE
            WHEN step_1.amount IS NULL THEN cindex_internal.jq_get_error(r.payload, 'amount')
            ELSE cindex_internal.jq_unusable(step_1.amount, 'decimal')
          END
        )
        ELSE NULL::jsonb
      END AS _failure
    FROM records AS r
    CROSS JOIN LATERAL (
      SELECT
        cindex_internal.jq_field(r.payload, 'owner') AS owner,
        cindex_internal.jq_field(r.payload, 'amount') AS amount,
        CASE r.template_fqn = 'app:Main:Iou'
          WHEN true THEN cindex_internal.jq_field(r.payload, 'issuer') = to_jsonb(parameters ->> 'ISSUER')
          WHEN false THEN false
        END AS test
      OFFSET 0
    ) AS step_1
    CROSS JOIN LATERAL (
      SELECT
        cindex_internal.jq_string(step_1.owner) AS owner,
        cindex_internal.jq_decimal(step_1.amount) AS amount
      OFFSET 0
    ) AS step_2
    WHERE coalesce(step_1.test, true)
  ),
  -- Every write below needs this, so it waits for the window before this one.
  stop AS (
    SELECT cindex_internal.in_order(generation_id, ahead_of, coalesce(min(d._offset), to_offset + 1))
    FROM documents AS d
    WHERE d._failure IS NOT NULL AND (halt_on_error OR d._failure ? 'deferred')
  ),
  noted AS (
    INSERT INTO cindex_internal.problems (
      generation, readers, "offset", node_id, contract_id, template_fqn, event_type, failure
    )
    SELECT
      generation_id AS generation,
      (cindex_internal.read_audience(d._parties)).readers AS readers,
      d._offset AS "offset",
      d._node_id AS node_id,
      d._contract_id AS contract_id,
      d._template_fqn AS template_fqn,
      d._event_type AS event_type,
      d._failure AS failure
    FROM documents AS d
    WHERE d._failure IS NOT NULL
  ),
  -- The id of each combination of readers and observers.
  audiences AS (
    SELECT
      cindex_internal.audience_ids(
        generation_id,
        ARRAY (
          SELECT DISTINCT d._parties FROM documents AS d WHERE d._failure IS NULL AND d._offset < (TABLE stop)
        )
      )
  ),
  stored AS (
    INSERT INTO cindex_internal.active_with_rollup_e9b01fbcd940 (
      _generation, _audience, _key, _tie, _offset, _node_id, _effective_at, _transaction, _contract, _template,
      _lacks, _archived_at_offset, _divulged_only, _created_at_offset, _created_node_id, _created_effective_at,
      _created_transaction, _absences, _create_kept, owner, amount
    )
    SELECT
      generation_id AS _generation,
      ((TABLE audiences) ->> d._parties)::bigint AS _audience,
      cindex_internal.contract_key(d._contract_id) AS _key,
      cindex_internal.tie_break(d._contract_id) AS _tie,
      d._offset, d._node_id, d._effective_at,
      cindex_internal.pack_id(d._transaction_id) AS _transaction,
      cindex_internal.pack_id(d._contract_id) AS _contract,
      CASE d._template_fqn WHEN 'app:Main:Iou' THEN '1' ELSE '=' || d._template_fqn END AS _template,
      d._lacks, d._archived_at_offset, d._divulged_only, d._created_at_offset, d._created_node_id,
      d._created_effective_at,
      cindex_internal.pack_id(d._created_transaction_id) AS _created_transaction,
      d._absences,
      true AS _create_kept,
      d.owner, d.amount
    FROM documents AS d
    WHERE d._failure IS NULL AND d._offset < (TABLE stop)
    ON CONFLICT (_key, _generation) DO NOTHING
    RETURNING true AS is_new, _effective_at, NULL::bytea AS incomplete
  )
  SELECT
    (TABLE stop),
    count(*) FILTER (WHERE is_new),
    max(_effective_at),
    array_agg(incomplete) FILTER (WHERE incomplete IS NOT NULL)
  FROM stored
  INTO stop_offset, added, matched_at, incomplete_keys;
  -- An archive ends its contract's row, which stays for rewinds and as_of.
  WITH
  archived AS MATERIALIZED (
    SELECT
      e.archived_at_offset AS _offset,
      (e.archive_event_id).node_id AS _node_id,
      e.archived_effective_at AS _effective_at,
      transaction_ids ->> e.archived_at_ix::text AS _transaction_id,
      e.archived_at_offset AS _archived_at_offset,
      cindex_internal.contract_key(e.contract_id) AS _key
    FROM archives('app:Main:Iou', from_offset, to_offset) AS e
    WHERE from_offset IS NULL OR (e.archived_at_offset >= from_offset AND e.archived_at_offset <= to_offset)
  ),
  ended AS (
    UPDATE cindex_internal.active_with_rollup_e9b01fbcd940 AS t
    SET
      _offset = r._offset,
      _node_id = r._node_id,
      _effective_at = r._effective_at,
      _transaction = cindex_internal.pack_id(r._transaction_id),
      _archived_at_offset = r._archived_at_offset
    FROM archived AS r
    WHERE t._generation = generation_id
      AND t._key = r._key
      AND r._offset < stop_offset
      AND (t._archived_at_offset IS NULL OR r._offset IS NULL)
    RETURNING 1
  )
  SELECT added - (SELECT count(*) FROM ended)
  INTO added;
END $body$;

-- A hash of each record that active_with_rollup reads, and what the record adds to the hash of the live contracts.
CREATE OR REPLACE FUNCTION cindex_internal.active_with_rollup_e9b01fbcd940_fingerprint(
  from_offset bigint, to_offset bigint, known_names text[]
) RETURNS TABLE (at_offset bigint, print integer, live integer, redacted boolean) LANGUAGE plpgsql
AS $body$
#variable_conflict use_variable
BEGIN
  RETURN QUERY
  SELECT
    e.created_at_offset,
    cindex_internal.record_print(e.contract_id, e.witnesses),
    cindex_internal.live_print(e.contract_id, e.divulged_only, e.created_at_ix),
    e.redaction_id IS NOT NULL
  FROM creates('app:Main:Iou', from_offset, to_offset) AS e
  WHERE from_offset IS NULL OR (e.created_at_offset >= from_offset AND e.created_at_offset <= to_offset)
  UNION ALL
  SELECT
    e.archived_at_offset,
    cindex_internal.record_print(e.contract_id, e.witnesses),
    - cindex_internal.live_print(e.contract_id, e.divulged_only, e.created_at_ix),
    e.redaction_id IS NOT NULL
  FROM archives('app:Main:Iou', from_offset, to_offset) AS e
  WHERE from_offset IS NULL OR (e.archived_at_offset >= from_offset AND e.archived_at_offset <= to_offset);
END $body$;

-- Takes the rows back to how they stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.active_with_rollup_e9b01fbcd940_undo(
  generation_id integer, point bigint
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  UPDATE cindex_internal.active_with_rollup_e9b01fbcd940 AS t
  SET
    _archived_at_offset = NULL::bigint,
    _offset = t._created_at_offset,
    _node_id = t._created_node_id,
    _effective_at = t._created_effective_at,
    _transaction = t._created_transaction
  WHERE t._generation = generation_id
    AND t._offset > point
    AND t._create_kept
    AND t._created_at_offset <= point;
  DELETE FROM cindex_internal.active_with_rollup_e9b01fbcd940 AS t
  WHERE t._generation = generation_id AND t._offset > point;
END $body$;

-- Deletes the rows of redacted records.
CREATE OR REPLACE FUNCTION cindex_internal.active_with_rollup_e9b01fbcd940_erase(
  generation_id integer, records jsonb, removed OUT bigint, shown OUT bigint, oldest OUT bigint,
  audiences OUT bigint[]
) LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  WITH
  gone AS (
    DELETE FROM cindex_internal.active_with_rollup_e9b01fbcd940 AS t
    USING jsonb_populate_recordset(NULL::cindex_internal.redactions, records) AS r
    WHERE t._generation = generation_id
      AND (t._key = cindex_internal.contract_key(r.contract_id) AND r."offset" IS NULL)
    RETURNING t._archived_at_offset IS NULL AS _shown, t._offset, t._audience
  )
  SELECT count(*), count(*) FILTER (WHERE gone._shown), min(gone._offset), array_agg(DISTINCT gone._audience)
  FROM gone
  INTO removed, shown, oldest, audiences;
END $body$;

-- Deletes the rows that retention has passed.
CREATE OR REPLACE FUNCTION cindex_internal.active_with_rollup_e9b01fbcd940_expire(
  generation_id integer, after_offset bigint, through_offset bigint, removed OUT bigint, shown OUT bigint,
  oldest OUT bigint, audiences OUT bigint[]
) LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  WITH
  gone AS (
    DELETE FROM cindex_internal.active_with_rollup_e9b01fbcd940 AS t
    WHERE (t._generation = generation_id
      AND t._offset > after_offset
      AND t._offset <= through_offset
      AND (t._archived_at_offset IS NOT NULL OR t._divulged_only))
      AND NOT (cindex_internal.absence_at(t._absences, t._offset) IS NOT NULL)
    RETURNING t._archived_at_offset IS NULL AS _shown, t._offset, t._audience
  )
  SELECT count(*), count(*) FILTER (WHERE gone._shown), min(gone._offset), array_agg(DISTINCT gone._audience)
  FROM gone
  INTO removed, shown, oldest, audiences;
END $body$;

-- Ends the contracts whose archives no window read.
CREATE OR REPLACE FUNCTION cindex_internal.active_with_rollup_e9b01fbcd940_end(
  generation_id integer, endings jsonb
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  UPDATE cindex_internal.active_with_rollup_e9b01fbcd940 AS t
  SET
    _offset = greatest(t._offset, r."offset"),
    _archived_at_offset = greatest(t._offset, r."offset"),
    _node_id = r.node_id,
    _effective_at = r.effective_at,
    _transaction = cindex_internal.pack_id(r.transaction_id)
  FROM jsonb_populate_recordset(NULL::cindex_internal.ending, endings) AS r
  WHERE t._generation = generation_id AND t._key = cindex_internal.contract_key(r.contract_id);
END $body$;

-- Every stored row, with its ids and parties spelt out.
CREATE OR REPLACE VIEW cindex_internal.active_with_rollup_e9b01fbcd940_all AS
SELECT
  t._offset, t._node_id, t._effective_at,
  cindex_internal.unpack_id(t._transaction) COLLATE "C" AS _transaction_id,
  cindex_internal.unpack_id(t._contract) COLLATE "C" AS _contract_id,
  CASE t._template WHEN '1' THEN 'app:Main:Iou' ELSE substr(t._template, 2) END AS _template_fqn,
  a.readers AS _readers,
  a.observers AS _observers,
  t._lacks, t._archived_at_offset, t._divulged_only, t._created_at_offset, t._created_node_id,
  t._created_effective_at,
  cindex_internal.unpack_id(t._created_transaction) COLLATE "C" AS _created_transaction_id,
  t._archived_at_offset IS NULL AND NOT t._divulged_only AS _live,
  t._absences, t._create_kept, t.owner, t.amount, t._generation, t._audience, t._key, t._tie,
  t._archived_at_offset IS NULL AS _shown,
  t._archived_at_offset IS NOT NULL OR t._divulged_only AS _final
FROM cindex_internal.active_with_rollup_e9b01fbcd940 AS t
LEFT JOIN cindex_internal.audiences AS a ON a.id = t._audience AND a.generation = t._generation;

-- The view cindex.active_with_rollup shows one generation of this.
CREATE OR REPLACE VIEW cindex_internal.active_with_rollup_e9b01fbcd940_rows AS
SELECT
  t._offset, t._node_id, t._effective_at, t._transaction_id, t._contract_id, t._template_fqn, t._readers,
  t._observers, t._lacks, t._archived_at_offset, t._divulged_only, t._created_at_offset, t._created_node_id,
  t._created_effective_at, t._created_transaction_id,
  t._archived_at_offset IS NULL AND NOT t._divulged_only AS _live,
  t.owner, t.amount, t._generation, t._audience, t._key, t._tie
FROM cindex_internal.active_with_rollup_e9b01fbcd940_all AS t
WHERE t._archived_at_offset IS NULL;

CREATE OR REPLACE VIEW cindex_internal.active_with_rollup_e9b01fbcd940_scoped AS
SELECT *
FROM cindex_internal.active_with_rollup_e9b01fbcd940_rows
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  );

-- The rows as each archived event left them.
CREATE OR REPLACE VIEW cindex_internal.active_with_rollup_e9b01fbcd940_archived AS
SELECT
  t._offset, t._node_id, t._effective_at, t._transaction_id, t._contract_id, t._template_fqn, t._readers,
  t._observers, t._lacks, t._archived_at_offset, t._divulged_only, t._created_at_offset, t._created_node_id,
  t._created_effective_at, t._created_transaction_id,
  t._archived_at_offset IS NULL AND NOT t._divulged_only AS _live,
  t.owner, t.amount, t._generation, t._audience, t._key, t._tie
FROM cindex_internal.active_with_rollup_e9b01fbcd940_all AS t
WHERE t._archived_at_offset IS NOT NULL;

CREATE OR REPLACE VIEW cindex_internal.active_with_rollup_e9b01fbcd940_scoped_archived AS
SELECT *
FROM cindex_internal.active_with_rollup_e9b01fbcd940_archived
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  );

-- The rows as each created event left them.
CREATE OR REPLACE VIEW cindex_internal.active_with_rollup_e9b01fbcd940_created AS
SELECT
  t._created_at_offset AS _offset,
  t._created_node_id AS _node_id,
  t._created_effective_at AS _effective_at,
  t._created_transaction_id AS _transaction_id,
  t._contract_id, t._template_fqn, t._readers, t._observers, t._lacks,
  NULL::bigint AS _archived_at_offset,
  t._divulged_only, t._created_at_offset, t._created_node_id, t._created_effective_at,
  t._created_transaction_id,
  NULL::bigint IS NULL AND NOT t._divulged_only AS _live,
  t.owner, t.amount, t._generation, t._audience, t._key, t._tie,
  t._offset AS _stored_offset
FROM cindex_internal.active_with_rollup_e9b01fbcd940_all AS t
WHERE t._create_kept AND (NOT t._divulged_only OR t._archived_at_offset = t._created_at_offset);

CREATE OR REPLACE VIEW cindex_internal.active_with_rollup_e9b01fbcd940_scoped_created AS
SELECT *
FROM cindex_internal.active_with_rollup_e9b01fbcd940_created
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  );

-- One generation of active_with_rollup as it stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.active_with_rollup_e9b01fbcd940_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.active_with_rollup_e9b01fbcd940_rows LANGUAGE sql STABLE AS $body$
SELECT
  CASE WHEN t._offset <= $2 THEN t._offset ELSE t._created_at_offset END AS _offset,
  CASE WHEN t._offset <= $2 THEN t._node_id ELSE t._created_node_id END AS _node_id,
  CASE WHEN t._offset <= $2 THEN t._effective_at ELSE t._created_effective_at END AS _effective_at,
  CASE WHEN t._offset <= $2 THEN t._transaction_id ELSE t._created_transaction_id END AS _transaction_id,
  t._contract_id, t._template_fqn, t._readers, t._observers, t._lacks,
  CASE WHEN t._offset <= $2 THEN t._archived_at_offset END AS _archived_at_offset,
  t._divulged_only, t._created_at_offset, t._created_node_id, t._created_effective_at,
  t._created_transaction_id,
  CASE WHEN t._offset <= $2 THEN t._archived_at_offset END IS NULL AND NOT t._divulged_only AS _live,
  t.owner, t.amount, t._generation, t._audience, t._key, t._tie
FROM cindex_internal.active_with_rollup_e9b01fbcd940_all AS t
WHERE cindex_internal.answerable($1, $2)
  AND t._generation = $1
  AND (((t._create_kept AND t._created_at_offset <= $2)
  AND (t._archived_at_offset IS NULL OR t._archived_at_offset > $2))
  AND (t._absences IS NULL OR cindex_internal.absence_at(t._absences, $2) IS NULL))
$body$;

CREATE OR REPLACE FUNCTION cindex_internal.active_with_rollup_e9b01fbcd940_scoped_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.active_with_rollup_e9b01fbcd940_rows LANGUAGE sql STABLE AS $body$
SELECT *
FROM cindex_internal.active_with_rollup_e9b01fbcd940_as_of($1, $2)
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  )
$body$;

-- The totals of rollup balances, in parts that its views add up.
CREATE TABLE IF NOT EXISTS cindex_internal.balances_c36074c69fbe (
  _generation integer NOT NULL,
  -- A hash of the group, _visible and _unknown.
  _key bytea NOT NULL,
  -- True for the rows that retention has removed.
  _base boolean NOT NULL,
  -- True for the rows that the party in visible_to may read.
  _visible boolean NOT NULL,
  owner text COLLATE "C",
  _rows bigint NOT NULL,
  -- For total = sum(amount).
  _count_1 bigint NOT NULL,
  _value_1 numeric NOT NULL,
  -- For smallest = min(amount).
  _value_3 numeric,
  -- For largest = max(amount).
  _value_4 numeric,
  -- For rows that lack inputs: t or f for each value and then for the group, where t is unknown.
  _unknown text,
  UNIQUE (_key, _generation, _base)
);

-- Finds a group's next min or max when the row that held it leaves.
CREATE INDEX IF NOT EXISTS balances_c36074c69fbe_value_3 ON cindex_internal.active_with_rollup_e9b01fbcd940 (
  cindex_internal.group_key(false::boolean::text, owner::text),
  amount
)
WHERE _archived_at_offset IS NULL AND NOT _divulged_only;

-- Adds rows to balances.
CREATE OR REPLACE FUNCTION cindex_internal.balances_c36074c69fbe_add() RETURNS trigger LANGUAGE plpgsql
AS $body$
#variable_conflict use_variable
BEGIN
  INSERT INTO cindex_internal.balances_c36074c69fbe AS p (
    _generation, _key, _base, _visible, _unknown, owner, _rows, _count_1, _value_1, _value_3, _value_4
  )
  SELECT
    t._generation,
    cindex_internal.group_key(concat(viewer.visible::text, lacking._unknown)::text, t.owner::text) AS _key,
    false AS _base,
    viewer.visible AS _visible,
    lacking._unknown, t.owner,
    count(*) AS _rows,
    count(t.amount) AS _count_1,
    coalesce(sum(t.amount), 0) AS _value_1,
    min(t.amount) AS _value_3,
    max(t.amount) AS _value_4
  FROM changed AS t
  CROSS JOIN LATERAL (
    SELECT
      coalesce(
        (
          SELECT cindex_internal.sees_row(a.readers, NULL, ARRAY[t.owner COLLATE "default"], NULL)
          FROM cindex_internal.audiences AS a
          WHERE a.id = t._audience
        ),
        false
      ) AS visible
  ) AS viewer
  CROSS JOIN LATERAL (
    SELECT
      CASE
        WHEN t._lacks IS NOT NULL THEN array_to_string(
          ARRAY[
            'amount' = ANY(t._lacks),
            '' = ANY(t._lacks),
            'amount' = ANY(t._lacks),
            'amount' = ANY(t._lacks),
            ARRAY['owner'] && t._lacks
          ],
          ''
        )
      END AS _unknown
  ) AS lacking
  WHERE t._archived_at_offset IS NULL AND NOT t._divulged_only
  GROUP BY 1, 4, 5, 6
  ON CONFLICT (_key, _generation, _base) DO UPDATE
  SET
    _rows = (p._rows + excluded._rows),
    _count_1 = (p._count_1 + excluded._count_1),
    _value_1 = (p._value_1 + excluded._value_1),
    _value_3 = least(p._value_3, excluded._value_3),
    _value_4 = greatest(p._value_4, excluded._value_4);
  RETURN NULL;
END $body$;

-- Takes rows out of balances. A part goes with its last row.
CREATE OR REPLACE FUNCTION cindex_internal.balances_c36074c69fbe_subtract() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off
SET jit = off
AS $body$
#variable_conflict use_variable
DECLARE
  emptied_keys bytea[];
BEGIN
  WITH
  merged AS (
    INSERT INTO cindex_internal.balances_c36074c69fbe AS p (
      _generation, _key, _base, _visible, _unknown, owner, _rows, _count_1, _value_1, _value_3, _value_4
    )
    SELECT
      t._generation,
      cindex_internal.group_key(concat(viewer.visible::text, lacking._unknown)::text, t.owner::text) AS _key,
      false AS _base,
      viewer.visible AS _visible,
      lacking._unknown, t.owner,
      - count(*) AS _rows,
      - count(t.amount) AS _count_1,
      - coalesce(sum(t.amount), 0) AS _value_1,
      min(t.amount) AS _value_3,
      max(t.amount) AS _value_4
    FROM changed AS t
    CROSS JOIN LATERAL (
      SELECT
        coalesce(
          (
            SELECT cindex_internal.sees_row(a.readers, NULL, ARRAY[t.owner COLLATE "default"], NULL)
            FROM cindex_internal.audiences AS a
            WHERE a.id = t._audience
          ),
          false
        ) AS visible
    ) AS viewer
    CROSS JOIN LATERAL (
      SELECT
        CASE
          WHEN t._lacks IS NOT NULL THEN array_to_string(
            ARRAY[
              'amount' = ANY(t._lacks),
              '' = ANY(t._lacks),
              'amount' = ANY(t._lacks),
              'amount' = ANY(t._lacks),
              ARRAY['owner'] && t._lacks
            ],
            ''
          )
        END AS _unknown
    ) AS lacking
    WHERE t._archived_at_offset IS NULL AND NOT t._divulged_only
    GROUP BY 1, 4, 5, 6
    ON CONFLICT (_key, _generation, _base) DO UPDATE
    SET
      _rows = (p._rows + excluded._rows),
      _count_1 = (p._count_1 + excluded._count_1),
      _value_1 = (p._value_1 + excluded._value_1),
      _value_3 = CASE
        WHEN excluded._value_3 = p._value_3 THEN (
          SELECT min(t.amount)
          FROM cindex_internal.active_with_rollup_e9b01fbcd940 AS t
          WHERE t._generation = p._generation
            AND cindex_internal.group_key(false::boolean::text, t.owner::text) = cindex_internal.group_key(
              false::boolean::text,
              p.owner::text
            )
            AND coalesce(
              (
                SELECT cindex_internal.sees_row(a.readers, NULL, ARRAY[t.owner COLLATE "default"], NULL)
                FROM cindex_internal.audiences AS a
                WHERE a.id = t._audience
              ),
              false
            ) = p._visible
            AND CASE
              WHEN t._lacks IS NOT NULL THEN array_to_string(
                ARRAY[
                  'amount' = ANY(t._lacks),
                  '' = ANY(t._lacks),
                  'amount' = ANY(t._lacks),
                  'amount' = ANY(t._lacks),
                  ARRAY['owner'] && t._lacks
                ],
                ''
              )
            END IS NOT DISTINCT FROM p._unknown
            AND (t._archived_at_offset IS NULL AND NOT t._divulged_only)
        )
        ELSE p._value_3
      END,
      _value_4 = CASE
        WHEN excluded._value_4 = p._value_4 THEN (
          SELECT max(t.amount)
          FROM cindex_internal.active_with_rollup_e9b01fbcd940 AS t
          WHERE t._generation = p._generation
            AND cindex_internal.group_key(false::boolean::text, t.owner::text) = cindex_internal.group_key(
              false::boolean::text,
              p.owner::text
            )
            AND coalesce(
              (
                SELECT cindex_internal.sees_row(a.readers, NULL, ARRAY[t.owner COLLATE "default"], NULL)
                FROM cindex_internal.audiences AS a
                WHERE a.id = t._audience
              ),
              false
            ) = p._visible
            AND CASE
              WHEN t._lacks IS NOT NULL THEN array_to_string(
                ARRAY[
                  'amount' = ANY(t._lacks),
                  '' = ANY(t._lacks),
                  'amount' = ANY(t._lacks),
                  'amount' = ANY(t._lacks),
                  ARRAY['owner'] && t._lacks
                ],
                ''
              )
            END IS NOT DISTINCT FROM p._unknown
            AND (t._archived_at_offset IS NULL AND NOT t._divulged_only)
        )
        ELSE p._value_4
      END
    RETURNING p._key, p._rows
  )
  SELECT array_agg(p._key)
  FROM merged AS p
  WHERE p._rows = 0
  INTO emptied_keys;
  DELETE FROM cindex_internal.balances_c36074c69fbe AS p
  WHERE p._key = ANY(emptied_keys) AND p._rows = 0;
  RETURN NULL;
END $body$;

-- Adds the rows that were stored before balances was declared, or, to its base, those that retention is about to remove.
CREATE OR REPLACE FUNCTION cindex_internal.balances_c36074c69fbe_gather(
  generation_id integer, after_offset bigint, through_offset bigint, into_base boolean
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  INSERT INTO cindex_internal.balances_c36074c69fbe AS p (
    _generation, _key, _base, _visible, _unknown, owner, _rows, _count_1, _value_1, _value_3, _value_4
  )
  SELECT
    t._generation,
    cindex_internal.group_key(concat(viewer.visible::text, lacking._unknown)::text, t.owner::text) AS _key,
    into_base AS _base,
    viewer.visible AS _visible,
    lacking._unknown, t.owner,
    count(*) AS _rows,
    count(t.amount) AS _count_1,
    coalesce(sum(t.amount), 0) AS _value_1,
    min(t.amount) AS _value_3,
    max(t.amount) AS _value_4
  FROM cindex_internal.active_with_rollup_e9b01fbcd940 AS t
  CROSS JOIN LATERAL (
    SELECT
      coalesce(
        (
          SELECT cindex_internal.sees_row(a.readers, NULL, ARRAY[t.owner COLLATE "default"], NULL)
          FROM cindex_internal.audiences AS a
          WHERE a.id = t._audience
        ),
        false
      ) AS visible
  ) AS viewer
  CROSS JOIN LATERAL (
    SELECT
      CASE
        WHEN t._lacks IS NOT NULL THEN array_to_string(
          ARRAY[
            'amount' = ANY(t._lacks),
            '' = ANY(t._lacks),
            'amount' = ANY(t._lacks),
            'amount' = ANY(t._lacks),
            ARRAY['owner'] && t._lacks
          ],
          ''
        )
      END AS _unknown
  ) AS lacking
  WHERE (t._archived_at_offset IS NULL AND NOT t._divulged_only)
    AND (t._generation = generation_id AND t._offset > after_offset AND t._offset <= through_offset)
  GROUP BY 1, 4, 5, 6
  ON CONFLICT (_key, _generation, _base) DO UPDATE
  SET
    _rows = (p._rows + excluded._rows),
    _count_1 = (p._count_1 + excluded._count_1),
    _value_1 = (p._value_1 + excluded._value_1),
    _value_3 = least(p._value_3, excluded._value_3),
    _value_4 = greatest(p._value_4, excluded._value_4);
END $body$;

CREATE OR REPLACE TRIGGER balances_c36074c69fbe_insert AFTER INSERT ON cindex_internal.active_with_rollup_e9b01fbcd940
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.balances_c36074c69fbe_add();
ALTER TABLE ONLY cindex_internal.active_with_rollup_e9b01fbcd940 ENABLE ALWAYS TRIGGER balances_c36074c69fbe_insert;

CREATE OR REPLACE TRIGGER balances_c36074c69fbe_update_new AFTER UPDATE ON cindex_internal.active_with_rollup_e9b01fbcd940
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.balances_c36074c69fbe_add();
ALTER TABLE ONLY cindex_internal.active_with_rollup_e9b01fbcd940 ENABLE ALWAYS TRIGGER balances_c36074c69fbe_update_new;

CREATE OR REPLACE TRIGGER balances_c36074c69fbe_update_old AFTER UPDATE ON cindex_internal.active_with_rollup_e9b01fbcd940
REFERENCING OLD TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.balances_c36074c69fbe_subtract();
ALTER TABLE ONLY cindex_internal.active_with_rollup_e9b01fbcd940 ENABLE ALWAYS TRIGGER balances_c36074c69fbe_update_old;

CREATE OR REPLACE TRIGGER balances_c36074c69fbe_delete AFTER DELETE ON cindex_internal.active_with_rollup_e9b01fbcd940
REFERENCING OLD TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.balances_c36074c69fbe_subtract();
ALTER TABLE ONLY cindex_internal.active_with_rollup_e9b01fbcd940 ENABLE ALWAYS TRIGGER balances_c36074c69fbe_delete;

-- The view cindex.balances shows one generation of this.
CREATE OR REPLACE VIEW cindex_internal.balances_c36074c69fbe_rows AS
SELECT
  p.owner,
  CASE
    WHEN bool_or(substr(p._unknown, 1, 1) = 't') IS NOT TRUE THEN CASE
      WHEN sum(p._count_1) > 0 THEN sum(p._value_1)
    END
  END AS total,
  sum(p._rows)::bigint AS holdings,
  CASE WHEN bool_or(substr(p._unknown, 3, 1) = 't') IS NOT TRUE THEN min(p._value_3) END AS smallest,
  CASE WHEN bool_or(substr(p._unknown, 4, 1) = 't') IS NOT TRUE THEN max(p._value_4) END AS largest,
  p._generation
FROM cindex_internal.balances_c36074c69fbe AS p
WHERE (substr(p._unknown, 5, 1) = 't') IS NOT TRUE
GROUP BY p.owner, p._generation;

-- The same, of the rows that the party in visible_to may read.
CREATE OR REPLACE VIEW cindex_internal.balances_c36074c69fbe_visible AS
SELECT
  p.owner,
  CASE
    WHEN bool_or(substr(p._unknown, 1, 1) = 't') IS NOT TRUE THEN CASE
      WHEN sum(p._count_1) > 0 THEN sum(p._value_1)
    END
  END AS total,
  sum(p._rows)::bigint AS holdings,
  CASE WHEN bool_or(substr(p._unknown, 3, 1) = 't') IS NOT TRUE THEN min(p._value_3) END AS smallest,
  CASE WHEN bool_or(substr(p._unknown, 4, 1) = 't') IS NOT TRUE THEN max(p._value_4) END AS largest,
  p._generation
FROM cindex_internal.balances_c36074c69fbe AS p
WHERE p._visible AND (substr(p._unknown, 5, 1) = 't') IS NOT TRUE
GROUP BY p.owner, p._generation;

CREATE OR REPLACE VIEW cindex_internal.balances_c36074c69fbe_scoped AS
SELECT *
FROM cindex_internal.balances_c36074c69fbe_visible
WHERE cindex_internal.sees_total(owner, (SELECT cindex_internal.scope_list('cindex.parties')));

-- One generation of balances as it stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.balances_c36074c69fbe_as_of(generation_id integer, at_offset bigint)
RETURNS SETOF cindex_internal.balances_c36074c69fbe_rows LANGUAGE sql STABLE AS $body$
SELECT
  p.owner,
  CASE
    WHEN bool_or(substr(p._unknown, 1, 1) = 't') IS NOT TRUE THEN CASE
      WHEN sum(p._count_1) > 0 THEN sum(p._value_1)
    END
  END AS total,
  sum(p._rows)::bigint AS holdings,
  CASE WHEN bool_or(substr(p._unknown, 3, 1) = 't') IS NOT TRUE THEN min(p._value_3) END AS smallest,
  CASE WHEN bool_or(substr(p._unknown, 4, 1) = 't') IS NOT TRUE THEN max(p._value_4) END AS largest,
  p._generation
FROM (
  SELECT
    t._generation,
    cindex_internal.group_key(concat(viewer.visible::text, lacking._unknown)::text, t.owner::text) AS _key,
    false AS _base,
    viewer.visible AS _visible,
    lacking._unknown, t.owner,
    count(*) AS _rows,
    count(t.amount) AS _count_1,
    coalesce(sum(t.amount), 0) AS _value_1,
    min(t.amount) AS _value_3,
    max(t.amount) AS _value_4
  FROM cindex_internal.active_with_rollup_e9b01fbcd940_as_of($1, $2) AS t
  CROSS JOIN LATERAL (
    SELECT
      coalesce(
        (
          SELECT cindex_internal.sees_row(a.readers, NULL, ARRAY[t.owner COLLATE "default"], NULL)
          FROM cindex_internal.audiences AS a
          WHERE a.id = t._audience
        ),
        false
      ) AS visible
  ) AS viewer
  CROSS JOIN LATERAL (
    SELECT
      CASE
        WHEN t._lacks IS NOT NULL THEN array_to_string(
          ARRAY[
            'amount' = ANY(t._lacks),
            '' = ANY(t._lacks),
            'amount' = ANY(t._lacks),
            'amount' = ANY(t._lacks),
            ARRAY['owner'] && t._lacks
          ],
          ''
        )
      END AS _unknown
  ) AS lacking
  WHERE t._archived_at_offset IS NULL AND NOT t._divulged_only
  GROUP BY 1, 4, 5, 6
  UNION ALL
  SELECT
    p._generation, p._key, p._base, p._visible, p._unknown, p.owner, p._rows, p._count_1, p._value_1,
    p._value_3, p._value_4
  FROM cindex_internal.balances_c36074c69fbe AS p
  WHERE p._generation = $1 AND p._base
) AS p
WHERE (cindex_internal.answerable($1, $2) AND cindex_internal.sound_totals($1, $2))
  AND (substr(p._unknown, 5, 1) = 't') IS NOT TRUE
GROUP BY p.owner, p._generation
$body$;

CREATE OR REPLACE FUNCTION cindex_internal.balances_c36074c69fbe_visible_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.balances_c36074c69fbe_rows LANGUAGE sql STABLE AS $body$
SELECT
  p.owner,
  CASE
    WHEN bool_or(substr(p._unknown, 1, 1) = 't') IS NOT TRUE THEN CASE
      WHEN sum(p._count_1) > 0 THEN sum(p._value_1)
    END
  END AS total,
  sum(p._rows)::bigint AS holdings,
  CASE WHEN bool_or(substr(p._unknown, 3, 1) = 't') IS NOT TRUE THEN min(p._value_3) END AS smallest,
  CASE WHEN bool_or(substr(p._unknown, 4, 1) = 't') IS NOT TRUE THEN max(p._value_4) END AS largest,
  p._generation
FROM (
  SELECT
    t._generation,
    cindex_internal.group_key(concat(viewer.visible::text, lacking._unknown)::text, t.owner::text) AS _key,
    false AS _base,
    viewer.visible AS _visible,
    lacking._unknown, t.owner,
    count(*) AS _rows,
    count(t.amount) AS _count_1,
    coalesce(sum(t.amount), 0) AS _value_1,
    min(t.amount) AS _value_3,
    max(t.amount) AS _value_4
  FROM cindex_internal.active_with_rollup_e9b01fbcd940_as_of($1, $2) AS t
  CROSS JOIN LATERAL (
    SELECT
      coalesce(
        (
          SELECT cindex_internal.sees_row(a.readers, NULL, ARRAY[t.owner COLLATE "default"], NULL)
          FROM cindex_internal.audiences AS a
          WHERE a.id = t._audience
        ),
        false
      ) AS visible
  ) AS viewer
  CROSS JOIN LATERAL (
    SELECT
      CASE
        WHEN t._lacks IS NOT NULL THEN array_to_string(
          ARRAY[
            'amount' = ANY(t._lacks),
            '' = ANY(t._lacks),
            'amount' = ANY(t._lacks),
            'amount' = ANY(t._lacks),
            ARRAY['owner'] && t._lacks
          ],
          ''
        )
      END AS _unknown
  ) AS lacking
  WHERE t._archived_at_offset IS NULL AND NOT t._divulged_only
  GROUP BY 1, 4, 5, 6
  UNION ALL
  SELECT
    p._generation, p._key, p._base, p._visible, p._unknown, p.owner, p._rows, p._count_1, p._value_1,
    p._value_3, p._value_4
  FROM cindex_internal.balances_c36074c69fbe AS p
  WHERE p._generation = $1 AND p._base
) AS p
WHERE ((cindex_internal.answerable($1, $2) AND cindex_internal.sound_totals($1, $2)) AND p._visible)
  AND (substr(p._unknown, 5, 1) = 't') IS NOT TRUE
GROUP BY p.owner, p._generation
$body$;

CREATE OR REPLACE FUNCTION cindex_internal.balances_c36074c69fbe_scoped_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.balances_c36074c69fbe_rows LANGUAGE sql STABLE AS $body$
SELECT *
FROM cindex_internal.balances_c36074c69fbe_visible_as_of($1, $2)
WHERE cindex_internal.sees_total(owner, (SELECT cindex_internal.scope_list('cindex.parties')))
$body$;

-- The groups of balances as its events give them.
CREATE OR REPLACE VIEW cindex_internal.balances_c36074c69fbe_documents AS
SELECT
  p._generation,
  substr(cindex_internal.group_key(false::boolean::text, p.owner::text), 1, 18) AS _group,
  substr(cindex_internal.group_key(false::boolean::text, p.owner::text), 1, 18) || decode('00', 'hex') AS key,
  true AS whole,
  NULL::text COLLATE "C" AS viewer,
  (
    SELECT row_to_json(spelt.*)::text
    FROM (
      SELECT
        p.owner,
        p.total::text AS total,
        p.holdings,
        p.smallest::text AS smallest,
        p.largest::text AS largest
    ) AS spelt
  ) AS document
FROM cindex_internal.balances_c36074c69fbe_rows AS p
UNION ALL
SELECT
  p._generation,
  substr(cindex_internal.group_key(false::boolean::text, p.owner::text), 1, 18) AS _group,
  substr(cindex_internal.group_key(false::boolean::text, p.owner::text), 1, 18) || decode('01', 'hex') AS key,
  false AS whole,
  p.owner AS viewer,
  (
    SELECT row_to_json(spelt.*)::text
    FROM (
      SELECT
        p.owner,
        p.total::text AS total,
        p.holdings,
        p.smallest::text AS smallest,
        p.largest::text AS largest
    ) AS spelt
  ) AS document
FROM cindex_internal.balances_c36074c69fbe_visible AS p;

-- Notes the groups of balances that a statement has changed, if its log is up to date.
CREATE OR REPLACE FUNCTION cindex_internal.balances_c36074c69fbe_touch() RETURNS trigger LANGUAGE plpgsql
AS $body$
#variable_conflict use_variable
DECLARE
  logged_generation integer;
BEGIN
  SELECT cindex_internal.logged_generation('balances_c36074c69fbe')
  INTO logged_generation;
  IF logged_generation IS NOT NULL THEN
    SELECT
      cindex_internal.note_totals(
        logged_generation,
        'balances_c36074c69fbe',
        ARRAY (
          SELECT DISTINCT substr(cindex_internal.group_key(false::boolean::text, p.owner::text), 1, 18)
          FROM changed AS p
          WHERE p._generation = logged_generation
        )
      )
    INTO logged_generation;
  END IF;
  RETURN NULL;
END $body$;

CREATE OR REPLACE TRIGGER balances_c36074c69fbe_insert AFTER INSERT ON cindex_internal.balances_c36074c69fbe
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.balances_c36074c69fbe_touch();
ALTER TABLE ONLY cindex_internal.balances_c36074c69fbe ENABLE ALWAYS TRIGGER balances_c36074c69fbe_insert;

CREATE OR REPLACE TRIGGER balances_c36074c69fbe_update AFTER UPDATE ON cindex_internal.balances_c36074c69fbe
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.balances_c36074c69fbe_touch();
ALTER TABLE ONLY cindex_internal.balances_c36074c69fbe ENABLE ALWAYS TRIGGER balances_c36074c69fbe_update;

CREATE OR REPLACE TRIGGER balances_c36074c69fbe_delete AFTER DELETE ON cindex_internal.balances_c36074c69fbe
REFERENCING OLD TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.balances_c36074c69fbe_touch();
ALTER TABLE ONLY cindex_internal.balances_c36074c69fbe ENABLE ALWAYS TRIGGER balances_c36074c69fbe_delete;

-- Finds the parts of a group.
CREATE INDEX IF NOT EXISTS balances_c36074c69fbe_group ON cindex_internal.balances_c36074c69fbe (substr(
  cindex_internal.group_key(false::boolean::text, owner::text),
  1,
  18
));
