-- The rows of index live_candles, in one partition for each time that it is built.
CREATE TABLE IF NOT EXISTS cindex_internal.live_candles_d49c7ab43972 (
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
  at timestamptz,
  price numeric,
  UNIQUE (_key, _generation)
) PARTITION BY LIST (_generation);

-- Stores the records of live_candles from from_offset to to_offset, up to the first transaction
-- with a record that halts the index or needs gojq.
CREATE OR REPLACE FUNCTION cindex_internal.live_candles_d49c7ab43972_refresh(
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
  -- where: .template_fqn == "app:Main:Batch"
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
    FROM creates('app:Main:Batch', from_offset, to_offset) AS e
    WHERE (from_offset IS NULL OR (e.created_at_offset >= from_offset AND e.created_at_offset <= to_offset))
      AND (e.redaction_id IS NULL
      AND NOT e.divulged_only
      AND e.template_fqn = 'app:Main:Batch'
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
      -- at = time(.payload.at)
      step_2.at,
      -- price = decimal_or_null(.payload.price)
      step_2.price,
      -- The first thing that failed, if anything did.
      CASE
        WHEN step_2.at IS NULL THEN cindex_internal.jq_failure(
          'at',
          CASE
            WHEN step_1.at IS NULL THEN cindex_internal.jq_get_error(r.payload, 'at')
            ELSE cindex_internal.jq_unusable(step_1.at, 'time')
          END
        )
        WHEN step_1.price IS NULL THEN cindex_internal.jq_failure(
          'price',
          cindex_internal.jq_get_error(r.payload, 'price')
        )
        WHEN CASE WHEN step_2.price IS NULL THEN step_1.price <> 'null'::jsonb ELSE NULL::boolean END THEN cindex_internal.jq_failure(
          'price',
          cindex_internal.jq_unusable(step_1.price, 'decimal')
        )
        ELSE NULL::jsonb
      END AS _failure
    FROM records AS r
    CROSS JOIN LATERAL (
      SELECT
        cindex_internal.jq_field(r.payload, 'at') AS at,
        cindex_internal.jq_field(r.payload, 'price') AS price
      OFFSET 0
    ) AS step_1
    CROSS JOIN LATERAL (
      SELECT cindex_internal.jq_time(step_1.at) AS at, cindex_internal.jq_decimal(step_1.price) AS price
      OFFSET 0
    ) AS step_2
    WHERE r.template_fqn = 'app:Main:Batch'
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
    INSERT INTO cindex_internal.live_candles_d49c7ab43972 (
      _generation, _audience, _key, _tie, _offset, _node_id, _effective_at, _transaction, _contract, _template,
      _lacks, _archived_at_offset, _divulged_only, _created_at_offset, _created_node_id, _created_effective_at,
      _created_transaction, _absences, _create_kept, at, price
    )
    SELECT
      generation_id AS _generation,
      ((TABLE audiences) ->> d._parties)::bigint AS _audience,
      cindex_internal.contract_key(d._contract_id) AS _key,
      cindex_internal.tie_break(d._contract_id) AS _tie,
      d._offset, d._node_id, d._effective_at,
      cindex_internal.pack_id(d._transaction_id) AS _transaction,
      cindex_internal.pack_id(d._contract_id) AS _contract,
      CASE d._template_fqn WHEN 'app:Main:Batch' THEN '1' ELSE '=' || d._template_fqn END AS _template,
      d._lacks, d._archived_at_offset, d._divulged_only, d._created_at_offset, d._created_node_id,
      d._created_effective_at,
      cindex_internal.pack_id(d._created_transaction_id) AS _created_transaction,
      d._absences,
      true AS _create_kept,
      d.at, d.price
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
    FROM archives('app:Main:Batch', from_offset, to_offset) AS e
    WHERE from_offset IS NULL OR (e.archived_at_offset >= from_offset AND e.archived_at_offset <= to_offset)
  ),
  ended AS (
    UPDATE cindex_internal.live_candles_d49c7ab43972 AS t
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

-- A hash of each record that live_candles reads, and what the record adds to the hash of the live contracts.
CREATE OR REPLACE FUNCTION cindex_internal.live_candles_d49c7ab43972_fingerprint(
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
  FROM creates('app:Main:Batch', from_offset, to_offset) AS e
  WHERE from_offset IS NULL OR (e.created_at_offset >= from_offset AND e.created_at_offset <= to_offset)
  UNION ALL
  SELECT
    e.archived_at_offset,
    cindex_internal.record_print(e.contract_id, e.witnesses),
    - cindex_internal.live_print(e.contract_id, e.divulged_only, e.created_at_ix),
    e.redaction_id IS NOT NULL
  FROM archives('app:Main:Batch', from_offset, to_offset) AS e
  WHERE from_offset IS NULL OR (e.archived_at_offset >= from_offset AND e.archived_at_offset <= to_offset);
END $body$;

-- Takes the rows back to how they stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.live_candles_d49c7ab43972_undo(generation_id integer, point bigint) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  UPDATE cindex_internal.live_candles_d49c7ab43972 AS t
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
  DELETE FROM cindex_internal.live_candles_d49c7ab43972 AS t
  WHERE t._generation = generation_id AND t._offset > point;
END $body$;

-- Deletes the rows of redacted records.
CREATE OR REPLACE FUNCTION cindex_internal.live_candles_d49c7ab43972_erase(
  generation_id integer, records jsonb, removed OUT bigint, shown OUT bigint, oldest OUT bigint,
  audiences OUT bigint[]
) LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  WITH
  gone AS (
    DELETE FROM cindex_internal.live_candles_d49c7ab43972 AS t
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
CREATE OR REPLACE FUNCTION cindex_internal.live_candles_d49c7ab43972_expire(
  generation_id integer, after_offset bigint, through_offset bigint, removed OUT bigint, shown OUT bigint,
  oldest OUT bigint, audiences OUT bigint[]
) LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  WITH
  gone AS (
    DELETE FROM cindex_internal.live_candles_d49c7ab43972 AS t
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
CREATE OR REPLACE FUNCTION cindex_internal.live_candles_d49c7ab43972_end(generation_id integer, endings jsonb) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  UPDATE cindex_internal.live_candles_d49c7ab43972 AS t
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
CREATE OR REPLACE VIEW cindex_internal.live_candles_d49c7ab43972_all AS
SELECT
  t._offset, t._node_id, t._effective_at,
  cindex_internal.unpack_id(t._transaction) COLLATE "C" AS _transaction_id,
  cindex_internal.unpack_id(t._contract) COLLATE "C" AS _contract_id,
  CASE t._template WHEN '1' THEN 'app:Main:Batch' ELSE substr(t._template, 2) END AS _template_fqn,
  a.readers AS _readers,
  a.observers AS _observers,
  t._lacks, t._archived_at_offset, t._divulged_only, t._created_at_offset, t._created_node_id,
  t._created_effective_at,
  cindex_internal.unpack_id(t._created_transaction) COLLATE "C" AS _created_transaction_id,
  t._archived_at_offset IS NULL AND NOT t._divulged_only AS _live,
  t._absences, t._create_kept, t.at, t.price, t._generation, t._audience, t._key, t._tie,
  t._archived_at_offset IS NULL AS _shown,
  t._archived_at_offset IS NOT NULL OR t._divulged_only AS _final
FROM cindex_internal.live_candles_d49c7ab43972 AS t
LEFT JOIN cindex_internal.audiences AS a ON a.id = t._audience AND a.generation = t._generation;

-- The view cindex.live_candles shows one generation of this.
CREATE OR REPLACE VIEW cindex_internal.live_candles_d49c7ab43972_rows AS
SELECT
  t._offset, t._node_id, t._effective_at, t._transaction_id, t._contract_id, t._template_fqn, t._readers,
  t._observers, t._lacks, t._archived_at_offset, t._divulged_only, t._created_at_offset, t._created_node_id,
  t._created_effective_at, t._created_transaction_id,
  t._archived_at_offset IS NULL AND NOT t._divulged_only AS _live,
  t.at, t.price, t._generation, t._audience, t._key, t._tie
FROM cindex_internal.live_candles_d49c7ab43972_all AS t
WHERE t._archived_at_offset IS NULL;

CREATE OR REPLACE VIEW cindex_internal.live_candles_d49c7ab43972_scoped AS
SELECT *
FROM cindex_internal.live_candles_d49c7ab43972_rows
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  );

-- The rows as each archived event left them.
CREATE OR REPLACE VIEW cindex_internal.live_candles_d49c7ab43972_archived AS
SELECT
  t._offset, t._node_id, t._effective_at, t._transaction_id, t._contract_id, t._template_fqn, t._readers,
  t._observers, t._lacks, t._archived_at_offset, t._divulged_only, t._created_at_offset, t._created_node_id,
  t._created_effective_at, t._created_transaction_id,
  t._archived_at_offset IS NULL AND NOT t._divulged_only AS _live,
  t.at, t.price, t._generation, t._audience, t._key, t._tie
FROM cindex_internal.live_candles_d49c7ab43972_all AS t
WHERE t._archived_at_offset IS NOT NULL;

CREATE OR REPLACE VIEW cindex_internal.live_candles_d49c7ab43972_scoped_archived AS
SELECT *
FROM cindex_internal.live_candles_d49c7ab43972_archived
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  );

-- The rows as each created event left them.
CREATE OR REPLACE VIEW cindex_internal.live_candles_d49c7ab43972_created AS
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
  t.at, t.price, t._generation, t._audience, t._key, t._tie,
  t._offset AS _stored_offset
FROM cindex_internal.live_candles_d49c7ab43972_all AS t
WHERE t._create_kept AND (NOT t._divulged_only OR t._archived_at_offset = t._created_at_offset);

CREATE OR REPLACE VIEW cindex_internal.live_candles_d49c7ab43972_scoped_created AS
SELECT *
FROM cindex_internal.live_candles_d49c7ab43972_created
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  );

-- One generation of live_candles as it stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.live_candles_d49c7ab43972_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.live_candles_d49c7ab43972_rows LANGUAGE sql STABLE AS $body$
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
  t.at, t.price, t._generation, t._audience, t._key, t._tie
FROM cindex_internal.live_candles_d49c7ab43972_all AS t
WHERE cindex_internal.answerable($1, $2)
  AND t._generation = $1
  AND (((t._create_kept AND t._created_at_offset <= $2)
  AND (t._archived_at_offset IS NULL OR t._archived_at_offset > $2))
  AND (t._absences IS NULL OR cindex_internal.absence_at(t._absences, $2) IS NULL))
$body$;

CREATE OR REPLACE FUNCTION cindex_internal.live_candles_d49c7ab43972_scoped_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.live_candles_d49c7ab43972_rows LANGUAGE sql STABLE AS $body$
SELECT *
FROM cindex_internal.live_candles_d49c7ab43972_as_of($1, $2)
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  )
$body$;

SELECT cindex_internal.month_bucket(timestamptz '1970-01-01 00:00:00+00', 'Europe/Zurich', 1);

-- The totals of rollup live_candles_rollup, in parts that its views add up.
CREATE TABLE IF NOT EXISTS cindex_internal.live_candles_rollup_cbeaef719aa9 (
  _generation integer NOT NULL,
  -- A hash of the group, _visible and _unknown.
  _key bytea NOT NULL,
  -- True for the rows that retention has removed.
  _base boolean NOT NULL,
  -- True for the rows that the party in visible_to may read.
  _visible boolean NOT NULL,
  at timestamptz,
  _rows bigint NOT NULL,
  -- For open = first(price).
  _value_1 text[] COLLATE "C",
  -- For close = last(price).
  _value_2 text[] COLLATE "C",
  -- For since = first(at).
  _value_3 text[] COLLATE "C",
  -- For id = last(_contract_id).
  _value_4 text[] COLLATE "C",
  -- For rows that lack inputs: t or f for each value and then for the group, where t is unknown.
  _unknown text,
  UNIQUE (_key, _generation, _base)
);

-- Finds a group's next first or last when the row that held it leaves.
CREATE INDEX IF NOT EXISTS live_candles_rollup_cbeaef719aa9_value_1 ON cindex_internal.live_candles_d49c7ab43972 (
  cindex_internal.group_key(
    false::boolean::text,
    extract(
      epoch FROM (cindex_internal.month_bucket(at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
    )::text
  ),
  _offset,
  _node_id,
  _tie
)
WHERE _archived_at_offset IS NULL AND NOT _divulged_only;

-- Adds rows to live_candles_rollup.
CREATE OR REPLACE FUNCTION cindex_internal.live_candles_rollup_cbeaef719aa9_add() RETURNS trigger LANGUAGE plpgsql
AS $body$
#variable_conflict use_variable
BEGIN
  INSERT INTO cindex_internal.live_candles_rollup_cbeaef719aa9 AS p (
    _generation, _key, _base, _visible, _unknown, at, _rows, _value_1, _value_2, _value_3, _value_4
  )
  SELECT
    t._generation,
    cindex_internal.group_key(
      concat(false::boolean::text, lacking._unknown)::text,
      extract(
        epoch FROM (cindex_internal.month_bucket(t.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
      )::text
    ) AS _key,
    false AS _base,
    false::boolean AS _visible,
    lacking._unknown,
    cindex_internal.month_bucket(t.at, 'Europe/Zurich', 1) AS at,
    count(*) AS _rows,
    min(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          cindex_internal.unpack_id(t._contract) COLLATE "C"
        ) COLLATE "C",
        t.price::text
      ]
    ) FILTER (WHERE t.price IS NOT NULL) AS _value_1,
    max(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          cindex_internal.unpack_id(t._contract) COLLATE "C"
        ) COLLATE "C",
        t.price::text
      ]
    ) FILTER (WHERE t.price IS NOT NULL) AS _value_2,
    min(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          cindex_internal.unpack_id(t._contract) COLLATE "C"
        ) COLLATE "C",
        to_jsonb(t.at) #>> '{}'
      ]
    ) FILTER (WHERE t.at IS NOT NULL) AS _value_3,
    max(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          cindex_internal.unpack_id(t._contract) COLLATE "C"
        ) COLLATE "C",
        (cindex_internal.unpack_id(t._contract) COLLATE "C")::text
      ]
    ) FILTER (WHERE (cindex_internal.unpack_id(t._contract) COLLATE "C") IS NOT NULL) AS _value_4
  FROM changed AS t
  CROSS JOIN LATERAL (
    SELECT
      CASE
        WHEN t._lacks IS NOT NULL THEN array_to_string(
          ARRAY[
            'price' = ANY(t._lacks),
            'price' = ANY(t._lacks),
            'at' = ANY(t._lacks),
            '_contract_id' = ANY(t._lacks),
            ARRAY['at'] && t._lacks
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
    _value_1 = least(p._value_1, excluded._value_1),
    _value_2 = greatest(p._value_2, excluded._value_2),
    _value_3 = least(p._value_3, excluded._value_3),
    _value_4 = greatest(p._value_4, excluded._value_4);
  RETURN NULL;
END $body$;

-- Takes rows out of live_candles_rollup. A part goes with its last row.
CREATE OR REPLACE FUNCTION cindex_internal.live_candles_rollup_cbeaef719aa9_subtract() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off
SET jit = off
AS $body$
#variable_conflict use_variable
DECLARE
  emptied_keys bytea[];
BEGIN
  WITH
  merged AS (
    INSERT INTO cindex_internal.live_candles_rollup_cbeaef719aa9 AS p (
      _generation, _key, _base, _visible, _unknown, at, _rows, _value_1, _value_2, _value_3, _value_4
    )
    SELECT
      t._generation,
      cindex_internal.group_key(
        concat(false::boolean::text, lacking._unknown)::text,
        extract(
          epoch FROM (cindex_internal.month_bucket(t.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
        )::text
      ) AS _key,
      false AS _base,
      false::boolean AS _visible,
      lacking._unknown,
      cindex_internal.month_bucket(t.at, 'Europe/Zurich', 1) AS at,
      - count(*) AS _rows,
      min(
        ARRAY[
          concat_ws(
            ' ',
            cindex_internal.sortable(t._offset),
            cindex_internal.sortable(t._node_id),
            cindex_internal.unpack_id(t._contract) COLLATE "C"
          ) COLLATE "C",
          t.price::text
        ]
      ) FILTER (WHERE t.price IS NOT NULL) AS _value_1,
      max(
        ARRAY[
          concat_ws(
            ' ',
            cindex_internal.sortable(t._offset),
            cindex_internal.sortable(t._node_id),
            cindex_internal.unpack_id(t._contract) COLLATE "C"
          ) COLLATE "C",
          t.price::text
        ]
      ) FILTER (WHERE t.price IS NOT NULL) AS _value_2,
      min(
        ARRAY[
          concat_ws(
            ' ',
            cindex_internal.sortable(t._offset),
            cindex_internal.sortable(t._node_id),
            cindex_internal.unpack_id(t._contract) COLLATE "C"
          ) COLLATE "C",
          to_jsonb(t.at) #>> '{}'
        ]
      ) FILTER (WHERE t.at IS NOT NULL) AS _value_3,
      max(
        ARRAY[
          concat_ws(
            ' ',
            cindex_internal.sortable(t._offset),
            cindex_internal.sortable(t._node_id),
            cindex_internal.unpack_id(t._contract) COLLATE "C"
          ) COLLATE "C",
          (cindex_internal.unpack_id(t._contract) COLLATE "C")::text
        ]
      ) FILTER (WHERE (cindex_internal.unpack_id(t._contract) COLLATE "C") IS NOT NULL) AS _value_4
    FROM changed AS t
    CROSS JOIN LATERAL (
      SELECT
        CASE
          WHEN t._lacks IS NOT NULL THEN array_to_string(
            ARRAY[
              'price' = ANY(t._lacks),
              'price' = ANY(t._lacks),
              'at' = ANY(t._lacks),
              '_contract_id' = ANY(t._lacks),
              ARRAY['at'] && t._lacks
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
      _value_1 = CASE
        WHEN excluded._value_1[1] = p._value_1[1] THEN (
          SELECT
            ARRAY[
              concat_ws(
                ' ',
                cindex_internal.sortable(t._offset),
                cindex_internal.sortable(t._node_id),
                cindex_internal.unpack_id(t._contract) COLLATE "C"
              ) COLLATE "C",
              t.price::text
            ]
          FROM cindex_internal.live_candles_d49c7ab43972 AS t
          WHERE (t._generation = p._generation
            AND cindex_internal.group_key(
              false::boolean::text,
              extract(
                epoch FROM (cindex_internal.month_bucket(t.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
              )::text
            ) = cindex_internal.group_key(
              false::boolean::text,
              extract(
                epoch FROM (cindex_internal.month_bucket(p.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
              )::text
            )
            AND false::boolean = p._visible
            AND CASE
              WHEN t._lacks IS NOT NULL THEN array_to_string(
                ARRAY[
                  'price' = ANY(t._lacks),
                  'price' = ANY(t._lacks),
                  'at' = ANY(t._lacks),
                  '_contract_id' = ANY(t._lacks),
                  ARRAY['at'] && t._lacks
                ],
                ''
              )
            END IS NOT DISTINCT FROM p._unknown
            AND (t._archived_at_offset IS NULL AND NOT t._divulged_only))
            AND t.price IS NOT NULL
          ORDER BY t._offset ASC, t._node_id ASC, t._tie ASC,
            (cindex_internal.unpack_id(t._contract) COLLATE "C") ASC
          LIMIT 1
        )
        ELSE p._value_1
      END,
      _value_2 = CASE
        WHEN excluded._value_2[1] = p._value_2[1] THEN (
          SELECT
            ARRAY[
              concat_ws(
                ' ',
                cindex_internal.sortable(t._offset),
                cindex_internal.sortable(t._node_id),
                cindex_internal.unpack_id(t._contract) COLLATE "C"
              ) COLLATE "C",
              t.price::text
            ]
          FROM cindex_internal.live_candles_d49c7ab43972 AS t
          WHERE (t._generation = p._generation
            AND cindex_internal.group_key(
              false::boolean::text,
              extract(
                epoch FROM (cindex_internal.month_bucket(t.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
              )::text
            ) = cindex_internal.group_key(
              false::boolean::text,
              extract(
                epoch FROM (cindex_internal.month_bucket(p.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
              )::text
            )
            AND false::boolean = p._visible
            AND CASE
              WHEN t._lacks IS NOT NULL THEN array_to_string(
                ARRAY[
                  'price' = ANY(t._lacks),
                  'price' = ANY(t._lacks),
                  'at' = ANY(t._lacks),
                  '_contract_id' = ANY(t._lacks),
                  ARRAY['at'] && t._lacks
                ],
                ''
              )
            END IS NOT DISTINCT FROM p._unknown
            AND (t._archived_at_offset IS NULL AND NOT t._divulged_only))
            AND t.price IS NOT NULL
          ORDER BY t._offset DESC, t._node_id DESC, t._tie DESC,
            (cindex_internal.unpack_id(t._contract) COLLATE "C") DESC
          LIMIT 1
        )
        ELSE p._value_2
      END,
      _value_3 = CASE
        WHEN excluded._value_3[1] = p._value_3[1] THEN (
          SELECT
            ARRAY[
              concat_ws(
                ' ',
                cindex_internal.sortable(t._offset),
                cindex_internal.sortable(t._node_id),
                cindex_internal.unpack_id(t._contract) COLLATE "C"
              ) COLLATE "C",
              to_jsonb(t.at) #>> '{}'
            ]
          FROM cindex_internal.live_candles_d49c7ab43972 AS t
          WHERE (t._generation = p._generation
            AND cindex_internal.group_key(
              false::boolean::text,
              extract(
                epoch FROM (cindex_internal.month_bucket(t.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
              )::text
            ) = cindex_internal.group_key(
              false::boolean::text,
              extract(
                epoch FROM (cindex_internal.month_bucket(p.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
              )::text
            )
            AND false::boolean = p._visible
            AND CASE
              WHEN t._lacks IS NOT NULL THEN array_to_string(
                ARRAY[
                  'price' = ANY(t._lacks),
                  'price' = ANY(t._lacks),
                  'at' = ANY(t._lacks),
                  '_contract_id' = ANY(t._lacks),
                  ARRAY['at'] && t._lacks
                ],
                ''
              )
            END IS NOT DISTINCT FROM p._unknown
            AND (t._archived_at_offset IS NULL AND NOT t._divulged_only))
            AND t.at IS NOT NULL
          ORDER BY t._offset ASC, t._node_id ASC, t._tie ASC,
            (cindex_internal.unpack_id(t._contract) COLLATE "C") ASC
          LIMIT 1
        )
        ELSE p._value_3
      END,
      _value_4 = CASE
        WHEN excluded._value_4[1] = p._value_4[1] THEN (
          SELECT
            ARRAY[
              concat_ws(
                ' ',
                cindex_internal.sortable(t._offset),
                cindex_internal.sortable(t._node_id),
                cindex_internal.unpack_id(t._contract) COLLATE "C"
              ) COLLATE "C",
              (cindex_internal.unpack_id(t._contract) COLLATE "C")::text
            ]
          FROM cindex_internal.live_candles_d49c7ab43972 AS t
          WHERE (t._generation = p._generation
            AND cindex_internal.group_key(
              false::boolean::text,
              extract(
                epoch FROM (cindex_internal.month_bucket(t.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
              )::text
            ) = cindex_internal.group_key(
              false::boolean::text,
              extract(
                epoch FROM (cindex_internal.month_bucket(p.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
              )::text
            )
            AND false::boolean = p._visible
            AND CASE
              WHEN t._lacks IS NOT NULL THEN array_to_string(
                ARRAY[
                  'price' = ANY(t._lacks),
                  'price' = ANY(t._lacks),
                  'at' = ANY(t._lacks),
                  '_contract_id' = ANY(t._lacks),
                  ARRAY['at'] && t._lacks
                ],
                ''
              )
            END IS NOT DISTINCT FROM p._unknown
            AND (t._archived_at_offset IS NULL AND NOT t._divulged_only))
            AND (cindex_internal.unpack_id(t._contract) COLLATE "C") IS NOT NULL
          ORDER BY t._offset DESC, t._node_id DESC, t._tie DESC,
            (cindex_internal.unpack_id(t._contract) COLLATE "C") DESC
          LIMIT 1
        )
        ELSE p._value_4
      END
    RETURNING p._key, p._rows
  )
  SELECT array_agg(p._key)
  FROM merged AS p
  WHERE p._rows = 0
  INTO emptied_keys;
  DELETE FROM cindex_internal.live_candles_rollup_cbeaef719aa9 AS p
  WHERE p._key = ANY(emptied_keys) AND p._rows = 0;
  RETURN NULL;
END $body$;

-- Adds the rows that were stored before live_candles_rollup was declared, or, to its base, those that retention is about to remove.
CREATE OR REPLACE FUNCTION cindex_internal.live_candles_rollup_cbeaef719aa9_gather(
  generation_id integer, after_offset bigint, through_offset bigint, into_base boolean
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  INSERT INTO cindex_internal.live_candles_rollup_cbeaef719aa9 AS p (
    _generation, _key, _base, _visible, _unknown, at, _rows, _value_1, _value_2, _value_3, _value_4
  )
  SELECT
    t._generation,
    cindex_internal.group_key(
      concat(false::boolean::text, lacking._unknown)::text,
      extract(
        epoch FROM (cindex_internal.month_bucket(t.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
      )::text
    ) AS _key,
    into_base AS _base,
    false::boolean AS _visible,
    lacking._unknown,
    cindex_internal.month_bucket(t.at, 'Europe/Zurich', 1) AS at,
    count(*) AS _rows,
    min(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          cindex_internal.unpack_id(t._contract) COLLATE "C"
        ) COLLATE "C",
        t.price::text
      ]
    ) FILTER (WHERE t.price IS NOT NULL) AS _value_1,
    max(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          cindex_internal.unpack_id(t._contract) COLLATE "C"
        ) COLLATE "C",
        t.price::text
      ]
    ) FILTER (WHERE t.price IS NOT NULL) AS _value_2,
    min(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          cindex_internal.unpack_id(t._contract) COLLATE "C"
        ) COLLATE "C",
        to_jsonb(t.at) #>> '{}'
      ]
    ) FILTER (WHERE t.at IS NOT NULL) AS _value_3,
    max(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          cindex_internal.unpack_id(t._contract) COLLATE "C"
        ) COLLATE "C",
        (cindex_internal.unpack_id(t._contract) COLLATE "C")::text
      ]
    ) FILTER (WHERE (cindex_internal.unpack_id(t._contract) COLLATE "C") IS NOT NULL) AS _value_4
  FROM cindex_internal.live_candles_d49c7ab43972 AS t
  CROSS JOIN LATERAL (
    SELECT
      CASE
        WHEN t._lacks IS NOT NULL THEN array_to_string(
          ARRAY[
            'price' = ANY(t._lacks),
            'price' = ANY(t._lacks),
            'at' = ANY(t._lacks),
            '_contract_id' = ANY(t._lacks),
            ARRAY['at'] && t._lacks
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
    _value_1 = least(p._value_1, excluded._value_1),
    _value_2 = greatest(p._value_2, excluded._value_2),
    _value_3 = least(p._value_3, excluded._value_3),
    _value_4 = greatest(p._value_4, excluded._value_4);
END $body$;

CREATE OR REPLACE TRIGGER live_candles_rollup_cbeaef719aa9_insert AFTER INSERT ON cindex_internal.live_candles_d49c7ab43972
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.live_candles_rollup_cbeaef719aa9_add();
ALTER TABLE ONLY cindex_internal.live_candles_d49c7ab43972 ENABLE ALWAYS TRIGGER live_candles_rollup_cbeaef719aa9_insert;

CREATE OR REPLACE TRIGGER live_candles_rollup_cbeaef719aa9_update_new AFTER UPDATE ON cindex_internal.live_candles_d49c7ab43972
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.live_candles_rollup_cbeaef719aa9_add();
ALTER TABLE ONLY cindex_internal.live_candles_d49c7ab43972 ENABLE ALWAYS TRIGGER live_candles_rollup_cbeaef719aa9_update_new;

CREATE OR REPLACE TRIGGER live_candles_rollup_cbeaef719aa9_update_old AFTER UPDATE ON cindex_internal.live_candles_d49c7ab43972
REFERENCING OLD TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.live_candles_rollup_cbeaef719aa9_subtract();
ALTER TABLE ONLY cindex_internal.live_candles_d49c7ab43972 ENABLE ALWAYS TRIGGER live_candles_rollup_cbeaef719aa9_update_old;

CREATE OR REPLACE TRIGGER live_candles_rollup_cbeaef719aa9_delete AFTER DELETE ON cindex_internal.live_candles_d49c7ab43972
REFERENCING OLD TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.live_candles_rollup_cbeaef719aa9_subtract();
ALTER TABLE ONLY cindex_internal.live_candles_d49c7ab43972 ENABLE ALWAYS TRIGGER live_candles_rollup_cbeaef719aa9_delete;

-- The view cindex.live_candles_rollup shows one generation of this.
CREATE OR REPLACE VIEW cindex_internal.live_candles_rollup_cbeaef719aa9_rows AS
SELECT
  p.at,
  CASE WHEN bool_or(substr(p._unknown, 1, 1) = 't') IS NOT TRUE THEN (min(p._value_1))[2]::numeric END AS open,
  CASE WHEN bool_or(substr(p._unknown, 2, 1) = 't') IS NOT TRUE THEN (max(p._value_2))[2]::numeric END AS close,
  CASE WHEN bool_or(substr(p._unknown, 3, 1) = 't') IS NOT TRUE THEN (min(p._value_3))[2]::timestamptz END AS since,
  CASE WHEN bool_or(substr(p._unknown, 4, 1) = 't') IS NOT TRUE THEN (max(p._value_4))[2] END AS id,
  p._generation
FROM cindex_internal.live_candles_rollup_cbeaef719aa9 AS p
WHERE (substr(p._unknown, 5, 1) = 't') IS NOT TRUE
GROUP BY p.at, p._generation;

-- The same, of the rows that the party in visible_to may read.
CREATE OR REPLACE VIEW cindex_internal.live_candles_rollup_cbeaef719aa9_visible AS
SELECT
  p.at,
  CASE WHEN bool_or(substr(p._unknown, 1, 1) = 't') IS NOT TRUE THEN (min(p._value_1))[2]::numeric END AS open,
  CASE WHEN bool_or(substr(p._unknown, 2, 1) = 't') IS NOT TRUE THEN (max(p._value_2))[2]::numeric END AS close,
  CASE WHEN bool_or(substr(p._unknown, 3, 1) = 't') IS NOT TRUE THEN (min(p._value_3))[2]::timestamptz END AS since,
  CASE WHEN bool_or(substr(p._unknown, 4, 1) = 't') IS NOT TRUE THEN (max(p._value_4))[2] END AS id,
  p._generation
FROM cindex_internal.live_candles_rollup_cbeaef719aa9 AS p
WHERE p._visible AND (substr(p._unknown, 5, 1) = 't') IS NOT TRUE
GROUP BY p.at, p._generation;

CREATE OR REPLACE VIEW cindex_internal.live_candles_rollup_cbeaef719aa9_scoped AS
SELECT * FROM cindex_internal.live_candles_rollup_cbeaef719aa9_visible WHERE false;

-- One generation of live_candles_rollup as it stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.live_candles_rollup_cbeaef719aa9_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.live_candles_rollup_cbeaef719aa9_rows LANGUAGE sql STABLE AS $body$
SELECT
  p.at,
  CASE WHEN bool_or(substr(p._unknown, 1, 1) = 't') IS NOT TRUE THEN (min(p._value_1))[2]::numeric END AS open,
  CASE WHEN bool_or(substr(p._unknown, 2, 1) = 't') IS NOT TRUE THEN (max(p._value_2))[2]::numeric END AS close,
  CASE WHEN bool_or(substr(p._unknown, 3, 1) = 't') IS NOT TRUE THEN (min(p._value_3))[2]::timestamptz END AS since,
  CASE WHEN bool_or(substr(p._unknown, 4, 1) = 't') IS NOT TRUE THEN (max(p._value_4))[2] END AS id,
  p._generation
FROM (
  SELECT
    t._generation,
    cindex_internal.group_key(
      concat(false::boolean::text, lacking._unknown)::text,
      extract(
        epoch FROM (cindex_internal.month_bucket(t.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
      )::text
    ) AS _key,
    false AS _base,
    false::boolean AS _visible,
    lacking._unknown,
    cindex_internal.month_bucket(t.at, 'Europe/Zurich', 1) AS at,
    count(*) AS _rows,
    min(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          t._contract_id
        ) COLLATE "C",
        t.price::text
      ]
    ) FILTER (WHERE t.price IS NOT NULL) AS _value_1,
    max(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          t._contract_id
        ) COLLATE "C",
        t.price::text
      ]
    ) FILTER (WHERE t.price IS NOT NULL) AS _value_2,
    min(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          t._contract_id
        ) COLLATE "C",
        to_jsonb(t.at) #>> '{}'
      ]
    ) FILTER (WHERE t.at IS NOT NULL) AS _value_3,
    max(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          t._contract_id
        ) COLLATE "C",
        t._contract_id::text
      ]
    ) FILTER (WHERE t._contract_id IS NOT NULL) AS _value_4
  FROM cindex_internal.live_candles_d49c7ab43972_as_of($1, $2) AS t
  CROSS JOIN LATERAL (
    SELECT
      CASE
        WHEN t._lacks IS NOT NULL THEN array_to_string(
          ARRAY[
            'price' = ANY(t._lacks),
            'price' = ANY(t._lacks),
            'at' = ANY(t._lacks),
            '_contract_id' = ANY(t._lacks),
            ARRAY['at'] && t._lacks
          ],
          ''
        )
      END AS _unknown
  ) AS lacking
  WHERE t._archived_at_offset IS NULL AND NOT t._divulged_only
  GROUP BY 1, 4, 5, 6
  UNION ALL
  SELECT
    p._generation, p._key, p._base, p._visible, p._unknown, p.at, p._rows, p._value_1, p._value_2, p._value_3,
    p._value_4
  FROM cindex_internal.live_candles_rollup_cbeaef719aa9 AS p
  WHERE p._generation = $1 AND p._base
) AS p
WHERE (cindex_internal.answerable($1, $2) AND cindex_internal.sound_totals($1, $2))
  AND (substr(p._unknown, 5, 1) = 't') IS NOT TRUE
GROUP BY p.at, p._generation
$body$;

CREATE OR REPLACE FUNCTION cindex_internal.live_candles_rollup_cbeaef719aa9_visible_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.live_candles_rollup_cbeaef719aa9_rows LANGUAGE sql STABLE AS $body$
SELECT
  p.at,
  CASE WHEN bool_or(substr(p._unknown, 1, 1) = 't') IS NOT TRUE THEN (min(p._value_1))[2]::numeric END AS open,
  CASE WHEN bool_or(substr(p._unknown, 2, 1) = 't') IS NOT TRUE THEN (max(p._value_2))[2]::numeric END AS close,
  CASE WHEN bool_or(substr(p._unknown, 3, 1) = 't') IS NOT TRUE THEN (min(p._value_3))[2]::timestamptz END AS since,
  CASE WHEN bool_or(substr(p._unknown, 4, 1) = 't') IS NOT TRUE THEN (max(p._value_4))[2] END AS id,
  p._generation
FROM (
  SELECT
    t._generation,
    cindex_internal.group_key(
      concat(false::boolean::text, lacking._unknown)::text,
      extract(
        epoch FROM (cindex_internal.month_bucket(t.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
      )::text
    ) AS _key,
    false AS _base,
    false::boolean AS _visible,
    lacking._unknown,
    cindex_internal.month_bucket(t.at, 'Europe/Zurich', 1) AS at,
    count(*) AS _rows,
    min(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          t._contract_id
        ) COLLATE "C",
        t.price::text
      ]
    ) FILTER (WHERE t.price IS NOT NULL) AS _value_1,
    max(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          t._contract_id
        ) COLLATE "C",
        t.price::text
      ]
    ) FILTER (WHERE t.price IS NOT NULL) AS _value_2,
    min(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          t._contract_id
        ) COLLATE "C",
        to_jsonb(t.at) #>> '{}'
      ]
    ) FILTER (WHERE t.at IS NOT NULL) AS _value_3,
    max(
      ARRAY[
        concat_ws(
          ' ',
          cindex_internal.sortable(t._offset),
          cindex_internal.sortable(t._node_id),
          t._contract_id
        ) COLLATE "C",
        t._contract_id::text
      ]
    ) FILTER (WHERE t._contract_id IS NOT NULL) AS _value_4
  FROM cindex_internal.live_candles_d49c7ab43972_as_of($1, $2) AS t
  CROSS JOIN LATERAL (
    SELECT
      CASE
        WHEN t._lacks IS NOT NULL THEN array_to_string(
          ARRAY[
            'price' = ANY(t._lacks),
            'price' = ANY(t._lacks),
            'at' = ANY(t._lacks),
            '_contract_id' = ANY(t._lacks),
            ARRAY['at'] && t._lacks
          ],
          ''
        )
      END AS _unknown
  ) AS lacking
  WHERE t._archived_at_offset IS NULL AND NOT t._divulged_only
  GROUP BY 1, 4, 5, 6
  UNION ALL
  SELECT
    p._generation, p._key, p._base, p._visible, p._unknown, p.at, p._rows, p._value_1, p._value_2, p._value_3,
    p._value_4
  FROM cindex_internal.live_candles_rollup_cbeaef719aa9 AS p
  WHERE p._generation = $1 AND p._base
) AS p
WHERE ((cindex_internal.answerable($1, $2) AND cindex_internal.sound_totals($1, $2)) AND p._visible)
  AND (substr(p._unknown, 5, 1) = 't') IS NOT TRUE
GROUP BY p.at, p._generation
$body$;

CREATE OR REPLACE FUNCTION cindex_internal.live_candles_rollup_cbeaef719aa9_scoped_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.live_candles_rollup_cbeaef719aa9_rows LANGUAGE sql STABLE AS $body$
SELECT * FROM cindex_internal.live_candles_rollup_cbeaef719aa9_visible_as_of($1, $2) WHERE false
$body$;

-- The groups of live_candles_rollup as its events give them.
CREATE OR REPLACE VIEW cindex_internal.live_candles_rollup_cbeaef719aa9_documents AS
SELECT
  p._generation,
  substr(
    cindex_internal.group_key(
      false::boolean::text,
      extract(
        epoch FROM (cindex_internal.month_bucket(p.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
      )::text
    ),
    1,
    18
  ) AS _group,
  substr(
    cindex_internal.group_key(
      false::boolean::text,
      extract(
        epoch FROM (cindex_internal.month_bucket(p.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
      )::text
    ),
    1,
    18
  ) || decode('00', 'hex') AS key,
  true AS whole,
  NULL::text COLLATE "C" AS viewer,
  (
    SELECT row_to_json(spelt.*)::text
    FROM (
      SELECT
        cindex_internal.spell_time(p.at) AS at,
        p.open::text AS open,
        p.close::text AS close,
        cindex_internal.spell_time(p.since) AS since,
        p.id
    ) AS spelt
  ) AS document
FROM cindex_internal.live_candles_rollup_cbeaef719aa9_rows AS p;

-- Notes the groups of live_candles_rollup that a statement has changed, if its log is up to date.
CREATE OR REPLACE FUNCTION cindex_internal.live_candles_rollup_cbeaef719aa9_touch() RETURNS trigger LANGUAGE plpgsql
AS $body$
#variable_conflict use_variable
DECLARE
  logged_generation integer;
BEGIN
  SELECT cindex_internal.logged_generation('live_candles_rollup_cbeaef719aa9')
  INTO logged_generation;
  IF logged_generation IS NOT NULL THEN
    SELECT
      cindex_internal.note_totals(
        logged_generation,
        'live_candles_rollup_cbeaef719aa9',
        ARRAY (
          SELECT
            DISTINCT substr(
              cindex_internal.group_key(
                false::boolean::text,
                extract(
                  epoch FROM (cindex_internal.month_bucket(p.at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
                )::text
              ),
              1,
              18
            )
          FROM changed AS p
          WHERE p._generation = logged_generation
        )
      )
    INTO logged_generation;
  END IF;
  RETURN NULL;
END $body$;

CREATE OR REPLACE TRIGGER live_candles_rollup_cbeaef719aa9_insert AFTER INSERT ON cindex_internal.live_candles_rollup_cbeaef719aa9
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.live_candles_rollup_cbeaef719aa9_touch();
ALTER TABLE ONLY cindex_internal.live_candles_rollup_cbeaef719aa9 ENABLE ALWAYS TRIGGER live_candles_rollup_cbeaef719aa9_insert;

CREATE OR REPLACE TRIGGER live_candles_rollup_cbeaef719aa9_update AFTER UPDATE ON cindex_internal.live_candles_rollup_cbeaef719aa9
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.live_candles_rollup_cbeaef719aa9_touch();
ALTER TABLE ONLY cindex_internal.live_candles_rollup_cbeaef719aa9 ENABLE ALWAYS TRIGGER live_candles_rollup_cbeaef719aa9_update;

CREATE OR REPLACE TRIGGER live_candles_rollup_cbeaef719aa9_delete AFTER DELETE ON cindex_internal.live_candles_rollup_cbeaef719aa9
REFERENCING OLD TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.live_candles_rollup_cbeaef719aa9_touch();
ALTER TABLE ONLY cindex_internal.live_candles_rollup_cbeaef719aa9 ENABLE ALWAYS TRIGGER live_candles_rollup_cbeaef719aa9_delete;

-- Finds the parts of a group.
CREATE INDEX IF NOT EXISTS live_candles_rollup_cbeaef719aa9_group ON cindex_internal.live_candles_rollup_cbeaef719aa9 (substr(
  cindex_internal.group_key(
    false::boolean::text,
    extract(
      epoch FROM (cindex_internal.month_bucket(at, 'Europe/Zurich', 1) - timestamptz '1970-01-01 00:00:00+00')
    )::text
  ),
  1,
  18
));
