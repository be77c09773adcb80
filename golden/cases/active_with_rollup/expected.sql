-- The rows of index active_with_rollup, in one partition for each time that it is built.
CREATE TABLE IF NOT EXISTS cindex_internal.active_with_rollup_e9b01fbcd940 (
  _offset bigint NOT NULL,
  _node_id integer NOT NULL,
  _effective_at timestamptz,
  _transaction_id text COLLATE "C",
  _contract_id text COLLATE "C" NOT NULL,
  _template_fqn text COLLATE "C" NOT NULL,
  _readers text[] NOT NULL,
  _observers text[] NOT NULL,
  _archived_at_offset bigint,
  _divulged_only boolean NOT NULL,
  _created_at_offset bigint,
  _created_node_id integer,
  _created_effective_at timestamptz,
  _created_transaction_id text COLLATE "C",
  _generation integer NOT NULL,
  -- False when only the archive gave a document.
  _create_kept boolean NOT NULL,
  owner text COLLATE "C",
  amount numeric,
  UNIQUE (_contract_id, _generation)
) PARTITION BY LIST (_generation);

-- The totals of rollup balances, in parts that its views add up.
CREATE TABLE IF NOT EXISTS cindex_internal.balances_c36074c69fbe (
  _generation integer NOT NULL,
  -- A hash of the group and _visible.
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
  UNIQUE (_key, _generation, _base)
);

-- Finds a group's next min or max when the row that held it leaves.
CREATE INDEX IF NOT EXISTS balances_c36074c69fbe_value_3 ON cindex_internal.active_with_rollup_e9b01fbcd940 (
  cindex_internal.group_key(coalesce(owner = ANY(_readers), false)::text, owner::text),
  amount
)
WHERE _archived_at_offset IS NULL AND NOT _divulged_only;

-- Adds rows to balances. Those that retention is removing go into its base.
CREATE OR REPLACE FUNCTION cindex_internal.balances_c36074c69fbe_add() RETURNS trigger LANGUAGE plpgsql
AS $body$
#variable_conflict use_variable
BEGIN
  INSERT INTO cindex_internal.balances_c36074c69fbe AS p (
    _generation, _key, _base, _visible, owner, _rows, _count_1, _value_1, _value_3, _value_4
  )
  SELECT
    t._generation,
    cindex_internal.group_key(coalesce(t.owner = ANY(t._readers), false)::text, t.owner::text) AS _key,
    TG_OP = 'DELETE' AS _base,
    coalesce(t.owner = ANY(t._readers), false) AS _visible,
    t.owner,
    count(*) AS _rows,
    count(t.amount) AS _count_1,
    coalesce(sum(t.amount), 0) AS _value_1,
    min(t.amount) AS _value_3,
    max(t.amount) AS _value_4
  FROM changed AS t
  WHERE t._archived_at_offset IS NULL AND NOT t._divulged_only
  GROUP BY 1, 4, 5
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
      _generation, _key, _base, _visible, owner, _rows, _count_1, _value_1, _value_3, _value_4
    )
    SELECT
      t._generation,
      cindex_internal.group_key(coalesce(t.owner = ANY(t._readers), false)::text, t.owner::text) AS _key,
      false AS _base,
      coalesce(t.owner = ANY(t._readers), false) AS _visible,
      t.owner,
      - count(*) AS _rows,
      - count(t.amount) AS _count_1,
      - coalesce(sum(t.amount), 0) AS _value_1,
      min(t.amount) AS _value_3,
      max(t.amount) AS _value_4
    FROM changed AS t
    WHERE t._archived_at_offset IS NULL AND NOT t._divulged_only
    GROUP BY 1, 4, 5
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
            AND cindex_internal.group_key(coalesce(t.owner = ANY(t._readers), false)::text, t.owner::text) = p._key
            AND (t._archived_at_offset IS NULL AND NOT t._divulged_only)
        )
        ELSE p._value_3
      END,
      _value_4 = CASE
        WHEN excluded._value_4 = p._value_4 THEN (
          SELECT max(t.amount)
          FROM cindex_internal.active_with_rollup_e9b01fbcd940 AS t
          WHERE t._generation = p._generation
            AND cindex_internal.group_key(coalesce(t.owner = ANY(t._readers), false)::text, t.owner::text) = p._key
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

CREATE OR REPLACE TRIGGER balances_c36074c69fbe_insert AFTER INSERT ON cindex_internal.active_with_rollup_e9b01fbcd940
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.balances_c36074c69fbe_add();

CREATE OR REPLACE TRIGGER balances_c36074c69fbe_update_new AFTER UPDATE ON cindex_internal.active_with_rollup_e9b01fbcd940
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.balances_c36074c69fbe_add();

CREATE OR REPLACE TRIGGER balances_c36074c69fbe_update_old AFTER UPDATE ON cindex_internal.active_with_rollup_e9b01fbcd940
REFERENCING OLD TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.balances_c36074c69fbe_subtract();

CREATE OR REPLACE TRIGGER balances_c36074c69fbe_delete AFTER DELETE ON cindex_internal.active_with_rollup_e9b01fbcd940
REFERENCING OLD TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.balances_c36074c69fbe_subtract();

INSERT INTO cindex_internal.balances_c36074c69fbe AS p (
  _generation, _key, _base, _visible, owner, _rows, _count_1, _value_1, _value_3, _value_4
)
SELECT
  t._generation,
  cindex_internal.group_key(coalesce(t.owner = ANY(t._readers), false)::text, t.owner::text) AS _key,
  false AS _base,
  coalesce(t.owner = ANY(t._readers), false) AS _visible,
  t.owner,
  count(*) AS _rows,
  count(t.amount) AS _count_1,
  coalesce(sum(t.amount), 0) AS _value_1,
  min(t.amount) AS _value_3,
  max(t.amount) AS _value_4
FROM cindex_internal.active_with_rollup_e9b01fbcd940 AS t
WHERE (t._archived_at_offset IS NULL AND NOT t._divulged_only)
  AND NOT EXISTS (SELECT FROM cindex_internal.balances_c36074c69fbe)
GROUP BY 1, 4, 5;

-- The view cindex.balances shows one generation of this.
CREATE OR REPLACE VIEW cindex_internal.balances_c36074c69fbe_rows AS
SELECT
  p.owner,
  CASE WHEN sum(p._count_1) > 0 THEN sum(p._value_1) END AS total,
  sum(p._rows)::bigint AS holdings,
  min(p._value_3) AS smallest,
  max(p._value_4) AS largest,
  p._generation
FROM cindex_internal.balances_c36074c69fbe AS p
GROUP BY p.owner, p._generation;

-- The same, of the rows that the party in visible_to may read.
CREATE OR REPLACE VIEW cindex_internal.balances_c36074c69fbe_visible AS
SELECT
  p.owner,
  CASE WHEN sum(p._count_1) > 0 THEN sum(p._value_1) END AS total,
  sum(p._rows)::bigint AS holdings,
  min(p._value_3) AS smallest,
  max(p._value_4) AS largest,
  p._generation
FROM cindex_internal.balances_c36074c69fbe AS p
WHERE p._visible
GROUP BY p.owner, p._generation;

-- The view cindex.active_with_rollup shows one generation of this.
CREATE OR REPLACE VIEW cindex_internal.active_with_rollup_e9b01fbcd940_rows AS
SELECT
  _offset,
  _node_id,
  _effective_at,
  _transaction_id,
  _contract_id,
  _template_fqn,
  _readers,
  _observers,
  _archived_at_offset,
  _divulged_only,
  _created_at_offset,
  _created_node_id,
  _created_effective_at,
  _created_transaction_id,
  owner,
  amount,
  _generation
FROM cindex_internal.active_with_rollup_e9b01fbcd940
WHERE _archived_at_offset IS NULL;

-- Stores the records of active_with_rollup from from_offset to to_offset, up to the first transaction
-- with a record that halts the index or needs gojq.
CREATE OR REPLACE FUNCTION cindex_internal.active_with_rollup_e9b01fbcd940_refresh(
  generation_id integer, from_offset bigint, to_offset bigint, transaction_ids jsonb, halt_on_error boolean,
  known_names text[], parameters jsonb, stop_offset OUT bigint, added OUT bigint, orphans OUT text[],
  matched_at OUT timestamptz
) LANGUAGE plpgsql
SET TimeZone = 'UTC'
SET bytea_output = 'hex'
SET extra_float_digits = 1
SET enable_memoize = off
SET work_mem = '64MB'
AS $body$
#variable_conflict use_variable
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
      ARRAY (SELECT DISTINCT party COLLATE "C" FROM unnest(e.signatories || e.observers) AS party ORDER BY 1) AS _readers,
      coalesce(e.observers, '{}') AS _observers,
      NULL::bigint AS _archived_at_offset,
      coalesce(e.divulged_only, false) AS _divulged_only,
      e.created_at_offset AS _created_at_offset,
      (e.create_event_id).node_id AS _created_node_id,
      e.created_effective_at AS _created_effective_at,
      transaction_ids ->> e.created_at_ix::text AS _created_transaction_id,
      'created' AS _event_type,
      e.payload #> '{}' AS payload,
      e.template_fqn
    FROM creates('app:Main:Iou', from_offset, to_offset) AS e
    WHERE (from_offset IS NULL OR (e.created_at_offset >= from_offset AND e.created_at_offset <= to_offset))
      AND e.redaction_id IS NULL
      AND NOT e.divulged_only
      AND (e.template_fqn = 'app:Main:Iou'
      AND (e.payload #> ARRAY['issuer']) = to_jsonb(parameters ->> 'ISSUER'))
      AND NOT EXISTS (
        SELECT
        FROM cindex_internal.redactions AS erased
        WHERE erased.contract_id = e.contract_id AND erased."offset" IS NULL
      )
    OFFSET 0
  ),
  documents AS MATERIALIZED (
    SELECT
      r._offset,
      r._node_id,
      r._effective_at,
      r._transaction_id,
      r._contract_id,
      r._template_fqn,
      r._readers,
      r._observers,
      r._archived_at_offset,
      r._divulged_only,
      r._created_at_offset,
      r._created_node_id,
      r._created_effective_at,
      r._created_transaction_id,
      r._event_type,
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
    SELECT cindex_internal.in_turn(generation_id, coalesce(min(d._offset), to_offset + 1))
    FROM documents AS d
    WHERE d._failure IS NOT NULL AND (halt_on_error OR d._failure ? 'deferred')
  ),
  noted AS (
    INSERT INTO cindex_internal.problems (
      generation, "offset", node_id, contract_id, template_fqn, event_type, readers, failure
    )
    SELECT
      generation_id AS generation,
      d._offset AS "offset",
      d._node_id AS node_id,
      d._contract_id AS contract_id,
      d._template_fqn AS template_fqn,
      d._event_type AS event_type,
      d._readers AS readers,
      d._failure AS failure
    FROM documents AS d
    WHERE d._failure IS NOT NULL
  ),
  stored AS (
    INSERT INTO cindex_internal.active_with_rollup_e9b01fbcd940 (
      _generation, _offset, _node_id, _effective_at, _transaction_id, _contract_id, _template_fqn, _readers,
      _observers, _archived_at_offset, _divulged_only, _created_at_offset, _created_node_id,
      _created_effective_at, _created_transaction_id, owner, amount, _create_kept
    )
    SELECT
      generation_id AS _generation,
      d._offset,
      d._node_id,
      d._effective_at,
      d._transaction_id,
      d._contract_id,
      d._template_fqn,
      d._readers,
      d._observers,
      d._archived_at_offset,
      d._divulged_only,
      d._created_at_offset,
      d._created_node_id,
      d._created_effective_at,
      d._created_transaction_id,
      d.owner,
      d.amount,
      true AS _create_kept
    FROM documents AS d
    WHERE d._failure IS NULL AND d._offset < (TABLE stop)
    ON CONFLICT (_contract_id, _generation) DO NOTHING
    RETURNING true AS is_new, NULL::text AS orphan, _effective_at
  )
  SELECT
    (TABLE stop),
    count(*) FILTER (WHERE is_new),
    array_agg(orphan) FILTER (WHERE orphan IS NOT NULL),
    max(_effective_at)
  FROM stored
  INTO stop_offset, added, orphans, matched_at;
  -- The rows of archived contracts stay, out of sight, for rewinds and as_of.
  WITH
  archived AS MATERIALIZED (
    SELECT
      e.archived_at_offset AS _offset,
      (e.archive_event_id).node_id AS _node_id,
      e.archived_effective_at AS _effective_at,
      transaction_ids ->> e.archived_at_ix::text AS _transaction_id,
      e.contract_id COLLATE "C" AS _contract_id,
      e.archived_at_offset AS _archived_at_offset
    FROM archives('app:Main:Iou', from_offset, to_offset) AS e
    WHERE (from_offset IS NULL OR (e.archived_at_offset >= from_offset AND e.archived_at_offset <= to_offset))
      AND e.redaction_id IS NULL
  ),
  ended AS (
    UPDATE cindex_internal.active_with_rollup_e9b01fbcd940 AS t
    SET
      _offset = r._offset,
      _node_id = r._node_id,
      _effective_at = r._effective_at,
      _transaction_id = r._transaction_id,
      _archived_at_offset = r._archived_at_offset
    FROM archived AS r
    WHERE (t._contract_id, t._generation) = (r._contract_id, generation_id)
      AND r._offset < stop_offset
      AND (t._archived_at_offset IS NULL OR r._offset IS NULL)
    RETURNING 1
  )
  SELECT added - count(*)
  FROM ended
  INTO added;
END $body$;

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
  t._contract_id,
  t._template_fqn,
  t._readers,
  t._observers,
  CASE WHEN t._offset <= $2 THEN t._archived_at_offset END AS _archived_at_offset,
  t._divulged_only,
  t._created_at_offset,
  t._created_node_id,
  t._created_effective_at,
  t._created_transaction_id,
  t.owner,
  t.amount,
  t._generation
FROM cindex_internal.active_with_rollup_e9b01fbcd940 AS t
WHERE cindex_internal.answerable($1, $2)
  AND t._generation = $1
  AND ((t._create_kept AND t._created_at_offset <= $2)
  AND (t._archived_at_offset IS NULL OR t._archived_at_offset > $2))
$body$;
