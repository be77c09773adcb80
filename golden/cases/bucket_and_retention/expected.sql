-- The rows of index bucket_and_retention, in one partition for each time that it is built.
CREATE TABLE IF NOT EXISTS cindex_internal.bucket_and_retention_daa39d278e18 (
  _audience bigint NOT NULL,
  _offset bigint NOT NULL,
  _effective_at timestamptz,
  _generation integer NOT NULL,
  _node_id integer NOT NULL,
  _transaction bytea,
  _contract bytea NOT NULL,
  _template text COLLATE "C" NOT NULL,
  _lacks text[],
  at timestamptz,
  fee numeric,
  UNIQUE (_offset, _node_id, _generation)
) PARTITION BY LIST (_generation);

-- Stores the records of bucket_and_retention from from_offset to to_offset, up to the first transaction
-- with a record that halts the index or needs gojq.
CREATE OR REPLACE FUNCTION cindex_internal.bucket_and_retention_daa39d278e18_refresh(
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
  -- where: .choice_fqn == "app:Main:Iou:Pay"
  records AS (
    SELECT
      e.exercised_at_offset AS _offset,
      (e.exercise_event_id).node_id AS _node_id,
      e.exercised_effective_at AS _effective_at,
      transaction_ids ->> e.exercised_at_ix::text AS _transaction_id,
      e.contract_id COLLATE "C" AS _contract_id,
      e.template_fqn COLLATE "C" AS _template_fqn,
      NULL::text[] AS _lacks,
      cindex_internal.spell_audience(
        CASE
          WHEN (e.witnesses || e.controllers || e.signatories || CASE WHEN e.consuming THEN e.observers END) <@ (e.controllers [1:1]) THEN e.controllers [1:1]
          ELSE e.witnesses || e.controllers || e.signatories || CASE WHEN e.consuming THEN e.observers END
        END,
        e.observers
      ) COLLATE "C" AS _parties,
      'exercised' AS _event_type,
      e.argument #> '{}' AS argument,
      e.choice_fqn
    FROM exercises('app:Main:Iou:Pay', from_offset, to_offset) AS e
    WHERE (from_offset IS NULL
      OR (e.exercised_at_offset >= from_offset AND e.exercised_at_offset <= to_offset))
      AND (e.redaction_id IS NULL
      AND e.choice_fqn = 'app:Main:Iou:Pay'
      AND NOT EXISTS (
        SELECT
        FROM cindex_internal.redactions AS erased
        WHERE erased.contract_id = e.contract_id
          AND (erased."offset", erased.node_id) = (e.exercised_at_offset, (e.exercise_event_id).node_id)
      ))
    OFFSET 0
  ),
  documents AS MATERIALIZED (
    SELECT
      r._offset, r._node_id, r._effective_at, r._transaction_id, r._contract_id, r._template_fqn, r._lacks,
      r._parties, r._event_type,
      -- at = time(.argument.at)
      step_2.at,
      -- fee = decimal(.argument.fee)
      step_2.fee,
      -- The first thing that failed, if anything did.
      CASE
        WHEN step_2.at IS NULL THEN cindex_internal.jq_failure(
          'at',
          CASE
            WHEN step_1.at IS NULL THEN cindex_internal.jq_get_error(r.argument, 'at')
            ELSE cindex_internal.jq_unusable(step_1.at, 'time')
          END
        )
        WHEN step_2.fee IS NULL THEN cindex_internal.jq_failure(
          'fee',
          CASE
            WHEN step_1.fee IS NULL THEN cindex_internal.jq_get_error(r.argument, 'fee')
            ELSE cindex_internal.jq_unusable(step_1.fee, 'decimal')
          END
        )
        ELSE NULL::jsonb
      END AS _failure
    FROM records AS r
    CROSS JOIN LATERAL (
      SELECT
        cindex_internal.jq_field(r.argument, 'at') AS at,
        cindex_internal.jq_field(r.argument, 'fee') AS fee
      OFFSET 0
    ) AS step_1
    CROSS JOIN LATERAL (
      SELECT cindex_internal.jq_time(step_1.at) AS at, cindex_internal.jq_decimal(step_1.fee) AS fee OFFSET 0
    ) AS step_2
    WHERE r.choice_fqn = 'app:Main:Iou:Pay'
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
    INSERT INTO cindex_internal.bucket_and_retention_daa39d278e18 (
      _generation, _audience, _offset, _node_id, _effective_at, _transaction, _contract, _template, _lacks, at,
      fee
    )
    SELECT
      generation_id AS _generation,
      ((TABLE audiences) ->> d._parties)::bigint AS _audience,
      d._offset, d._node_id, d._effective_at,
      cindex_internal.pack_id(d._transaction_id) AS _transaction,
      cindex_internal.pack_id(d._contract_id) AS _contract,
      CASE d._template_fqn WHEN 'app:Main:Iou' THEN '1' ELSE '=' || d._template_fqn END AS _template,
      d._lacks, d.at, d.fee
    FROM documents AS d
    WHERE d._failure IS NULL AND d._offset < (TABLE stop)
    ON CONFLICT (_offset, _node_id, _generation) DO NOTHING
    RETURNING true AS is_new, _effective_at, NULL::bytea AS incomplete
  )
  SELECT
    (TABLE stop),
    count(*) FILTER (WHERE is_new),
    max(_effective_at),
    array_agg(incomplete) FILTER (WHERE incomplete IS NOT NULL)
  FROM stored
  INTO stop_offset, added, matched_at, incomplete_keys;
END $body$;

-- A hash of each record that bucket_and_retention reads, and what the record adds to the hash of the live contracts.
CREATE OR REPLACE FUNCTION cindex_internal.bucket_and_retention_daa39d278e18_fingerprint(
  from_offset bigint, to_offset bigint, known_names text[]
) RETURNS TABLE (at_offset bigint, print integer, live integer, redacted boolean) LANGUAGE plpgsql
AS $body$
#variable_conflict use_variable
BEGIN
  RETURN QUERY
  SELECT
    e.exercised_at_offset,
    cindex_internal.record_print(e.contract_id, e.witnesses),
    0,
    e.redaction_id IS NOT NULL
  FROM exercises('app:Main:Iou:Pay', from_offset, to_offset) AS e
  WHERE from_offset IS NULL OR (e.exercised_at_offset >= from_offset AND e.exercised_at_offset <= to_offset);
END $body$;

-- Takes the rows back to how they stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.bucket_and_retention_daa39d278e18_undo(
  generation_id integer, point bigint
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  DELETE FROM cindex_internal.bucket_and_retention_daa39d278e18 AS t
  WHERE t._generation = generation_id AND t._offset > point;
END $body$;

-- Deletes the rows of redacted records.
CREATE OR REPLACE FUNCTION cindex_internal.bucket_and_retention_daa39d278e18_erase(
  generation_id integer, records jsonb, removed OUT bigint, shown OUT bigint, oldest OUT bigint,
  audiences OUT bigint[]
) LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  WITH
  gone AS (
    DELETE FROM cindex_internal.bucket_and_retention_daa39d278e18 AS t
    USING jsonb_populate_recordset(NULL::cindex_internal.redactions, records) AS r
    WHERE t._generation = generation_id
      AND (t._offset, t._node_id, cindex_internal.unpack_id(t._contract) COLLATE "C") = (
        r."offset",
        r.node_id,
        r.contract_id
      )
    RETURNING true AS _shown, t._offset, t._audience
  )
  SELECT count(*), count(*) FILTER (WHERE gone._shown), min(gone._offset), array_agg(DISTINCT gone._audience)
  FROM gone
  INTO removed, shown, oldest, audiences;
END $body$;

-- Deletes the rows that retention has passed.
CREATE OR REPLACE FUNCTION cindex_internal.bucket_and_retention_daa39d278e18_expire(
  generation_id integer, after_offset bigint, through_offset bigint, removed OUT bigint, shown OUT bigint,
  oldest OUT bigint, audiences OUT bigint[]
) LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  WITH
  gone AS (
    DELETE FROM cindex_internal.bucket_and_retention_daa39d278e18 AS t
    WHERE t._generation = generation_id AND t._offset > after_offset AND t._offset <= through_offset
    RETURNING true AS _shown, t._offset, t._audience
  )
  SELECT count(*), count(*) FILTER (WHERE gone._shown), min(gone._offset), array_agg(DISTINCT gone._audience)
  FROM gone
  INTO removed, shown, oldest, audiences;
END $body$;

-- Every stored row, with its ids and parties spelt out.
CREATE OR REPLACE VIEW cindex_internal.bucket_and_retention_daa39d278e18_all AS
SELECT
  t._offset, t._node_id, t._effective_at,
  cindex_internal.unpack_id(t._transaction) COLLATE "C" AS _transaction_id,
  cindex_internal.unpack_id(t._contract) COLLATE "C" AS _contract_id,
  CASE t._template WHEN '1' THEN 'app:Main:Iou' ELSE substr(t._template, 2) END AS _template_fqn,
  a.readers AS _readers,
  a.observers AS _observers,
  t._lacks, t.at, t.fee, t._generation, t._audience,
  true AS _shown,
  true AS _final
FROM cindex_internal.bucket_and_retention_daa39d278e18 AS t
LEFT JOIN cindex_internal.audiences AS a ON a.id = t._audience AND a.generation = t._generation;

-- The view cindex.bucket_and_retention shows one generation of this.
CREATE OR REPLACE VIEW cindex_internal.bucket_and_retention_daa39d278e18_rows AS
SELECT
  t._offset, t._node_id, t._effective_at, t._transaction_id, t._contract_id, t._template_fqn, t._readers,
  t._observers, t._lacks, t.at, t.fee, t._generation, t._audience
FROM cindex_internal.bucket_and_retention_daa39d278e18_all AS t;

CREATE OR REPLACE VIEW cindex_internal.bucket_and_retention_daa39d278e18_scoped AS
SELECT *
FROM cindex_internal.bucket_and_retention_daa39d278e18_rows
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  );

-- One generation of bucket_and_retention as it stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.bucket_and_retention_daa39d278e18_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.bucket_and_retention_daa39d278e18_rows LANGUAGE sql STABLE AS $body$
SELECT
  t._offset, t._node_id, t._effective_at, t._transaction_id, t._contract_id, t._template_fqn, t._readers,
  t._observers, t._lacks, t.at, t.fee, t._generation, t._audience
FROM cindex_internal.bucket_and_retention_daa39d278e18_all AS t
WHERE cindex_internal.answerable($1, $2) AND t._generation = $1 AND t._offset <= $2
$body$;

CREATE OR REPLACE FUNCTION cindex_internal.bucket_and_retention_daa39d278e18_scoped_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.bucket_and_retention_daa39d278e18_rows LANGUAGE sql STABLE AS $body$
SELECT *
FROM cindex_internal.bucket_and_retention_daa39d278e18_as_of($1, $2)
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  )
$body$;

-- The totals of rollup fees_per_hour, in parts that its views add up.
CREATE TABLE IF NOT EXISTS cindex_internal.fees_per_hour_58e4290704dc (
  _generation integer NOT NULL,
  -- A hash of the group, _visible and _unknown.
  _key bytea NOT NULL,
  -- True for the rows that retention has removed.
  _base boolean NOT NULL,
  -- True for the rows that the party in visible_to may read.
  _visible boolean NOT NULL,
  at timestamptz,
  _rows bigint NOT NULL,
  -- For burned = sum(fee).
  _count_1 bigint NOT NULL,
  _value_1 numeric NOT NULL,
  -- For mean = avg(fee).
  _count_3 bigint NOT NULL,
  _value_3 numeric NOT NULL,
  -- For largest = max(fee).
  _value_4 numeric,
  -- For rows that lack inputs: t or f for each value and then for the group, where t is unknown.
  _unknown text,
  UNIQUE (_key, _generation, _base)
);

-- Finds a group's next min or max when the row that held it leaves.
CREATE INDEX IF NOT EXISTS fees_per_hour_58e4290704dc_value_4 ON cindex_internal.bucket_and_retention_daa39d278e18 (
  cindex_internal.group_key(
    false::boolean::text,
    extract(
      epoch FROM (date_bin(interval '3600 seconds', at, timestamptz '1970-01-01 00:00:00+00') - timestamptz '1970-01-01 00:00:00+00')
    )::text
  ),
  fee
);

-- Adds rows to fees_per_hour.
CREATE OR REPLACE FUNCTION cindex_internal.fees_per_hour_58e4290704dc_add() RETURNS trigger LANGUAGE plpgsql
AS $body$
#variable_conflict use_variable
BEGIN
  INSERT INTO cindex_internal.fees_per_hour_58e4290704dc AS p (
    _generation, _key, _base, _visible, _unknown, at, _rows, _count_1, _value_1, _count_3, _value_3, _value_4
  )
  SELECT
    t._generation,
    cindex_internal.group_key(
      concat(false::boolean::text, lacking._unknown)::text,
      extract(
        epoch FROM (date_bin(interval '3600 seconds', t.at, timestamptz '1970-01-01 00:00:00+00') - timestamptz '1970-01-01 00:00:00+00')
      )::text
    ) AS _key,
    false AS _base,
    false::boolean AS _visible,
    lacking._unknown,
    date_bin(interval '3600 seconds', t.at, timestamptz '1970-01-01 00:00:00+00') AS at,
    count(*) AS _rows,
    count(t.fee) AS _count_1,
    coalesce(sum(t.fee), 0) AS _value_1,
    count(t.fee) AS _count_3,
    coalesce(sum(t.fee), 0) AS _value_3,
    max(t.fee) AS _value_4
  FROM changed AS t
  CROSS JOIN LATERAL (
    SELECT
      CASE
        WHEN t._lacks IS NOT NULL THEN array_to_string(
          ARRAY[
            'fee' = ANY(t._lacks),
            '' = ANY(t._lacks),
            'fee' = ANY(t._lacks),
            'fee' = ANY(t._lacks),
            ARRAY['at'] && t._lacks
          ],
          ''
        )
      END AS _unknown
  ) AS lacking
  GROUP BY 1, 4, 5, 6
  ON CONFLICT (_key, _generation, _base) DO UPDATE
  SET
    _rows = (p._rows + excluded._rows),
    _count_1 = (p._count_1 + excluded._count_1),
    _value_1 = (p._value_1 + excluded._value_1),
    _count_3 = (p._count_3 + excluded._count_3),
    _value_3 = (p._value_3 + excluded._value_3),
    _value_4 = greatest(p._value_4, excluded._value_4);
  RETURN NULL;
END $body$;

-- Takes rows out of fees_per_hour. A part goes with its last row.
CREATE OR REPLACE FUNCTION cindex_internal.fees_per_hour_58e4290704dc_subtract() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off
SET jit = off
AS $body$
#variable_conflict use_variable
DECLARE
  emptied_keys bytea[];
BEGIN
  WITH
  merged AS (
    INSERT INTO cindex_internal.fees_per_hour_58e4290704dc AS p (
      _generation, _key, _base, _visible, _unknown, at, _rows, _count_1, _value_1, _count_3, _value_3, _value_4
    )
    SELECT
      t._generation,
      cindex_internal.group_key(
        concat(false::boolean::text, lacking._unknown)::text,
        extract(
          epoch FROM (date_bin(interval '3600 seconds', t.at, timestamptz '1970-01-01 00:00:00+00') - timestamptz '1970-01-01 00:00:00+00')
        )::text
      ) AS _key,
      false AS _base,
      false::boolean AS _visible,
      lacking._unknown,
      date_bin(interval '3600 seconds', t.at, timestamptz '1970-01-01 00:00:00+00') AS at,
      - count(*) AS _rows,
      - count(t.fee) AS _count_1,
      - coalesce(sum(t.fee), 0) AS _value_1,
      - count(t.fee) AS _count_3,
      - coalesce(sum(t.fee), 0) AS _value_3,
      max(t.fee) AS _value_4
    FROM changed AS t
    CROSS JOIN LATERAL (
      SELECT
        CASE
          WHEN t._lacks IS NOT NULL THEN array_to_string(
            ARRAY[
              'fee' = ANY(t._lacks),
              '' = ANY(t._lacks),
              'fee' = ANY(t._lacks),
              'fee' = ANY(t._lacks),
              ARRAY['at'] && t._lacks
            ],
            ''
          )
        END AS _unknown
    ) AS lacking
    GROUP BY 1, 4, 5, 6
    ON CONFLICT (_key, _generation, _base) DO UPDATE
    SET
      _rows = (p._rows + excluded._rows),
      _count_1 = (p._count_1 + excluded._count_1),
      _value_1 = (p._value_1 + excluded._value_1),
      _count_3 = (p._count_3 + excluded._count_3),
      _value_3 = (p._value_3 + excluded._value_3),
      _value_4 = CASE
        WHEN excluded._value_4 = p._value_4 THEN (
          SELECT max(t.fee)
          FROM cindex_internal.bucket_and_retention_daa39d278e18 AS t
          WHERE t._generation = p._generation
            AND cindex_internal.group_key(
              false::boolean::text,
              extract(
                epoch FROM (date_bin(interval '3600 seconds', t.at, timestamptz '1970-01-01 00:00:00+00') - timestamptz '1970-01-01 00:00:00+00')
              )::text
            ) = cindex_internal.group_key(
              false::boolean::text,
              extract(
                epoch FROM (date_bin(interval '3600 seconds', p.at, timestamptz '1970-01-01 00:00:00+00') - timestamptz '1970-01-01 00:00:00+00')
              )::text
            )
            AND false::boolean = p._visible
            AND CASE
              WHEN t._lacks IS NOT NULL THEN array_to_string(
                ARRAY[
                  'fee' = ANY(t._lacks),
                  '' = ANY(t._lacks),
                  'fee' = ANY(t._lacks),
                  'fee' = ANY(t._lacks),
                  ARRAY['at'] && t._lacks
                ],
                ''
              )
            END IS NOT DISTINCT FROM p._unknown
        )
        ELSE p._value_4
      END
    RETURNING p._key, p._rows
  )
  SELECT array_agg(p._key)
  FROM merged AS p
  WHERE p._rows = 0
  INTO emptied_keys;
  DELETE FROM cindex_internal.fees_per_hour_58e4290704dc AS p
  WHERE p._key = ANY(emptied_keys) AND p._rows = 0;
  RETURN NULL;
END $body$;

-- Adds the rows that were stored before fees_per_hour was declared, or, to its base, those that retention is about to remove.
CREATE OR REPLACE FUNCTION cindex_internal.fees_per_hour_58e4290704dc_gather(
  generation_id integer, after_offset bigint, through_offset bigint, into_base boolean
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  INSERT INTO cindex_internal.fees_per_hour_58e4290704dc AS p (
    _generation, _key, _base, _visible, _unknown, at, _rows, _count_1, _value_1, _count_3, _value_3, _value_4
  )
  SELECT
    t._generation,
    cindex_internal.group_key(
      concat(false::boolean::text, lacking._unknown)::text,
      extract(
        epoch FROM (date_bin(interval '3600 seconds', t.at, timestamptz '1970-01-01 00:00:00+00') - timestamptz '1970-01-01 00:00:00+00')
      )::text
    ) AS _key,
    into_base AS _base,
    false::boolean AS _visible,
    lacking._unknown,
    date_bin(interval '3600 seconds', t.at, timestamptz '1970-01-01 00:00:00+00') AS at,
    count(*) AS _rows,
    count(t.fee) AS _count_1,
    coalesce(sum(t.fee), 0) AS _value_1,
    count(t.fee) AS _count_3,
    coalesce(sum(t.fee), 0) AS _value_3,
    max(t.fee) AS _value_4
  FROM cindex_internal.bucket_and_retention_daa39d278e18 AS t
  CROSS JOIN LATERAL (
    SELECT
      CASE
        WHEN t._lacks IS NOT NULL THEN array_to_string(
          ARRAY[
            'fee' = ANY(t._lacks),
            '' = ANY(t._lacks),
            'fee' = ANY(t._lacks),
            'fee' = ANY(t._lacks),
            ARRAY['at'] && t._lacks
          ],
          ''
        )
      END AS _unknown
  ) AS lacking
  WHERE t._generation = generation_id AND t._offset > after_offset AND t._offset <= through_offset
  GROUP BY 1, 4, 5, 6
  ON CONFLICT (_key, _generation, _base) DO UPDATE
  SET
    _rows = (p._rows + excluded._rows),
    _count_1 = (p._count_1 + excluded._count_1),
    _value_1 = (p._value_1 + excluded._value_1),
    _count_3 = (p._count_3 + excluded._count_3),
    _value_3 = (p._value_3 + excluded._value_3),
    _value_4 = greatest(p._value_4, excluded._value_4);
END $body$;

CREATE OR REPLACE TRIGGER fees_per_hour_58e4290704dc_insert AFTER INSERT ON cindex_internal.bucket_and_retention_daa39d278e18
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.fees_per_hour_58e4290704dc_add();
ALTER TABLE ONLY cindex_internal.bucket_and_retention_daa39d278e18 ENABLE ALWAYS TRIGGER fees_per_hour_58e4290704dc_insert;

CREATE OR REPLACE TRIGGER fees_per_hour_58e4290704dc_update_new AFTER UPDATE ON cindex_internal.bucket_and_retention_daa39d278e18
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.fees_per_hour_58e4290704dc_add();
ALTER TABLE ONLY cindex_internal.bucket_and_retention_daa39d278e18 ENABLE ALWAYS TRIGGER fees_per_hour_58e4290704dc_update_new;

CREATE OR REPLACE TRIGGER fees_per_hour_58e4290704dc_update_old AFTER UPDATE ON cindex_internal.bucket_and_retention_daa39d278e18
REFERENCING OLD TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.fees_per_hour_58e4290704dc_subtract();
ALTER TABLE ONLY cindex_internal.bucket_and_retention_daa39d278e18 ENABLE ALWAYS TRIGGER fees_per_hour_58e4290704dc_update_old;

CREATE OR REPLACE TRIGGER fees_per_hour_58e4290704dc_delete AFTER DELETE ON cindex_internal.bucket_and_retention_daa39d278e18
REFERENCING OLD TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.fees_per_hour_58e4290704dc_subtract();
ALTER TABLE ONLY cindex_internal.bucket_and_retention_daa39d278e18 ENABLE ALWAYS TRIGGER fees_per_hour_58e4290704dc_delete;

-- The view cindex.fees_per_hour shows one generation of this.
CREATE OR REPLACE VIEW cindex_internal.fees_per_hour_58e4290704dc_rows AS
SELECT
  p.at,
  CASE
    WHEN bool_or(substr(p._unknown, 1, 1) = 't') IS NOT TRUE THEN CASE
      WHEN sum(p._count_1) > 0 THEN sum(p._value_1)
    END
  END AS burned,
  sum(p._rows)::bigint AS payments,
  CASE
    WHEN bool_or(substr(p._unknown, 3, 1) = 't') IS NOT TRUE THEN sum(p._value_3) / nullif(sum(p._count_3), 0)
  END AS mean,
  CASE WHEN bool_or(substr(p._unknown, 4, 1) = 't') IS NOT TRUE THEN max(p._value_4) END AS largest,
  p._generation
FROM cindex_internal.fees_per_hour_58e4290704dc AS p
WHERE (substr(p._unknown, 5, 1) = 't') IS NOT TRUE
GROUP BY p.at, p._generation;

-- The same, of the rows that the party in visible_to may read.
CREATE OR REPLACE VIEW cindex_internal.fees_per_hour_58e4290704dc_visible AS
SELECT
  p.at,
  CASE
    WHEN bool_or(substr(p._unknown, 1, 1) = 't') IS NOT TRUE THEN CASE
      WHEN sum(p._count_1) > 0 THEN sum(p._value_1)
    END
  END AS burned,
  sum(p._rows)::bigint AS payments,
  CASE
    WHEN bool_or(substr(p._unknown, 3, 1) = 't') IS NOT TRUE THEN sum(p._value_3) / nullif(sum(p._count_3), 0)
  END AS mean,
  CASE WHEN bool_or(substr(p._unknown, 4, 1) = 't') IS NOT TRUE THEN max(p._value_4) END AS largest,
  p._generation
FROM cindex_internal.fees_per_hour_58e4290704dc AS p
WHERE p._visible AND (substr(p._unknown, 5, 1) = 't') IS NOT TRUE
GROUP BY p.at, p._generation;

CREATE OR REPLACE VIEW cindex_internal.fees_per_hour_58e4290704dc_scoped AS
SELECT * FROM cindex_internal.fees_per_hour_58e4290704dc_visible WHERE false;

-- One generation of fees_per_hour as it stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.fees_per_hour_58e4290704dc_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.fees_per_hour_58e4290704dc_rows LANGUAGE sql STABLE AS $body$
SELECT
  p.at,
  CASE
    WHEN bool_or(substr(p._unknown, 1, 1) = 't') IS NOT TRUE THEN CASE
      WHEN sum(p._count_1) > 0 THEN sum(p._value_1)
    END
  END AS burned,
  sum(p._rows)::bigint AS payments,
  CASE
    WHEN bool_or(substr(p._unknown, 3, 1) = 't') IS NOT TRUE THEN sum(p._value_3) / nullif(sum(p._count_3), 0)
  END AS mean,
  CASE WHEN bool_or(substr(p._unknown, 4, 1) = 't') IS NOT TRUE THEN max(p._value_4) END AS largest,
  p._generation
FROM (
  SELECT
    t._generation,
    cindex_internal.group_key(
      concat(false::boolean::text, lacking._unknown)::text,
      extract(
        epoch FROM (date_bin(interval '3600 seconds', t.at, timestamptz '1970-01-01 00:00:00+00') - timestamptz '1970-01-01 00:00:00+00')
      )::text
    ) AS _key,
    false AS _base,
    false::boolean AS _visible,
    lacking._unknown,
    date_bin(interval '3600 seconds', t.at, timestamptz '1970-01-01 00:00:00+00') AS at,
    count(*) AS _rows,
    count(t.fee) AS _count_1,
    coalesce(sum(t.fee), 0) AS _value_1,
    count(t.fee) AS _count_3,
    coalesce(sum(t.fee), 0) AS _value_3,
    max(t.fee) AS _value_4
  FROM cindex_internal.bucket_and_retention_daa39d278e18_as_of($1, $2) AS t
  CROSS JOIN LATERAL (
    SELECT
      CASE
        WHEN t._lacks IS NOT NULL THEN array_to_string(
          ARRAY[
            'fee' = ANY(t._lacks),
            '' = ANY(t._lacks),
            'fee' = ANY(t._lacks),
            'fee' = ANY(t._lacks),
            ARRAY['at'] && t._lacks
          ],
          ''
        )
      END AS _unknown
  ) AS lacking
  GROUP BY 1, 4, 5, 6
  UNION ALL
  SELECT
    p._generation, p._key, p._base, p._visible, p._unknown, p.at, p._rows, p._count_1, p._value_1, p._count_3,
    p._value_3, p._value_4
  FROM cindex_internal.fees_per_hour_58e4290704dc AS p
  WHERE p._generation = $1 AND p._base
) AS p
WHERE (cindex_internal.answerable($1, $2) AND cindex_internal.sound_totals($1, $2))
  AND (substr(p._unknown, 5, 1) = 't') IS NOT TRUE
GROUP BY p.at, p._generation
$body$;

CREATE OR REPLACE FUNCTION cindex_internal.fees_per_hour_58e4290704dc_visible_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.fees_per_hour_58e4290704dc_rows LANGUAGE sql STABLE AS $body$
SELECT
  p.at,
  CASE
    WHEN bool_or(substr(p._unknown, 1, 1) = 't') IS NOT TRUE THEN CASE
      WHEN sum(p._count_1) > 0 THEN sum(p._value_1)
    END
  END AS burned,
  sum(p._rows)::bigint AS payments,
  CASE
    WHEN bool_or(substr(p._unknown, 3, 1) = 't') IS NOT TRUE THEN sum(p._value_3) / nullif(sum(p._count_3), 0)
  END AS mean,
  CASE WHEN bool_or(substr(p._unknown, 4, 1) = 't') IS NOT TRUE THEN max(p._value_4) END AS largest,
  p._generation
FROM (
  SELECT
    t._generation,
    cindex_internal.group_key(
      concat(false::boolean::text, lacking._unknown)::text,
      extract(
        epoch FROM (date_bin(interval '3600 seconds', t.at, timestamptz '1970-01-01 00:00:00+00') - timestamptz '1970-01-01 00:00:00+00')
      )::text
    ) AS _key,
    false AS _base,
    false::boolean AS _visible,
    lacking._unknown,
    date_bin(interval '3600 seconds', t.at, timestamptz '1970-01-01 00:00:00+00') AS at,
    count(*) AS _rows,
    count(t.fee) AS _count_1,
    coalesce(sum(t.fee), 0) AS _value_1,
    count(t.fee) AS _count_3,
    coalesce(sum(t.fee), 0) AS _value_3,
    max(t.fee) AS _value_4
  FROM cindex_internal.bucket_and_retention_daa39d278e18_as_of($1, $2) AS t
  CROSS JOIN LATERAL (
    SELECT
      CASE
        WHEN t._lacks IS NOT NULL THEN array_to_string(
          ARRAY[
            'fee' = ANY(t._lacks),
            '' = ANY(t._lacks),
            'fee' = ANY(t._lacks),
            'fee' = ANY(t._lacks),
            ARRAY['at'] && t._lacks
          ],
          ''
        )
      END AS _unknown
  ) AS lacking
  GROUP BY 1, 4, 5, 6
  UNION ALL
  SELECT
    p._generation, p._key, p._base, p._visible, p._unknown, p.at, p._rows, p._count_1, p._value_1, p._count_3,
    p._value_3, p._value_4
  FROM cindex_internal.fees_per_hour_58e4290704dc AS p
  WHERE p._generation = $1 AND p._base
) AS p
WHERE ((cindex_internal.answerable($1, $2) AND cindex_internal.sound_totals($1, $2)) AND p._visible)
  AND (substr(p._unknown, 5, 1) = 't') IS NOT TRUE
GROUP BY p.at, p._generation
$body$;

CREATE OR REPLACE FUNCTION cindex_internal.fees_per_hour_58e4290704dc_scoped_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.fees_per_hour_58e4290704dc_rows LANGUAGE sql STABLE AS $body$
SELECT * FROM cindex_internal.fees_per_hour_58e4290704dc_visible_as_of($1, $2) WHERE false
$body$;

-- The groups of fees_per_hour as its events give them.
CREATE OR REPLACE VIEW cindex_internal.fees_per_hour_58e4290704dc_documents AS
SELECT
  p._generation,
  substr(
    cindex_internal.group_key(
      false::boolean::text,
      extract(
        epoch FROM (date_bin(interval '3600 seconds', p.at, timestamptz '1970-01-01 00:00:00+00') - timestamptz '1970-01-01 00:00:00+00')
      )::text
    ),
    1,
    18
  ) AS _group,
  substr(
    cindex_internal.group_key(
      false::boolean::text,
      extract(
        epoch FROM (date_bin(interval '3600 seconds', p.at, timestamptz '1970-01-01 00:00:00+00') - timestamptz '1970-01-01 00:00:00+00')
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
        p.burned::text AS burned,
        p.payments,
        p.mean::text AS mean,
        p.largest::text AS largest
    ) AS spelt
  ) AS document
FROM cindex_internal.fees_per_hour_58e4290704dc_rows AS p;

-- Notes the groups of fees_per_hour that a statement has changed, if its log is up to date.
CREATE OR REPLACE FUNCTION cindex_internal.fees_per_hour_58e4290704dc_touch() RETURNS trigger LANGUAGE plpgsql
AS $body$
#variable_conflict use_variable
DECLARE
  logged_generation integer;
BEGIN
  SELECT cindex_internal.logged_generation('fees_per_hour_58e4290704dc')
  INTO logged_generation;
  IF logged_generation IS NOT NULL THEN
    SELECT
      cindex_internal.note_totals(
        logged_generation,
        'fees_per_hour_58e4290704dc',
        ARRAY (
          SELECT
            DISTINCT substr(
              cindex_internal.group_key(
                false::boolean::text,
                extract(
                  epoch FROM (date_bin(interval '3600 seconds', p.at, timestamptz '1970-01-01 00:00:00+00') - timestamptz '1970-01-01 00:00:00+00')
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

CREATE OR REPLACE TRIGGER fees_per_hour_58e4290704dc_insert AFTER INSERT ON cindex_internal.fees_per_hour_58e4290704dc
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.fees_per_hour_58e4290704dc_touch();
ALTER TABLE ONLY cindex_internal.fees_per_hour_58e4290704dc ENABLE ALWAYS TRIGGER fees_per_hour_58e4290704dc_insert;

CREATE OR REPLACE TRIGGER fees_per_hour_58e4290704dc_update AFTER UPDATE ON cindex_internal.fees_per_hour_58e4290704dc
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.fees_per_hour_58e4290704dc_touch();
ALTER TABLE ONLY cindex_internal.fees_per_hour_58e4290704dc ENABLE ALWAYS TRIGGER fees_per_hour_58e4290704dc_update;

CREATE OR REPLACE TRIGGER fees_per_hour_58e4290704dc_delete AFTER DELETE ON cindex_internal.fees_per_hour_58e4290704dc
REFERENCING OLD TABLE AS changed FOR EACH STATEMENT
EXECUTE FUNCTION cindex_internal.fees_per_hour_58e4290704dc_touch();
ALTER TABLE ONLY cindex_internal.fees_per_hour_58e4290704dc ENABLE ALWAYS TRIGGER fees_per_hour_58e4290704dc_delete;

-- Finds the parts of a group.
CREATE INDEX IF NOT EXISTS fees_per_hour_58e4290704dc_group ON cindex_internal.fees_per_hour_58e4290704dc (substr(
  cindex_internal.group_key(
    false::boolean::text,
    extract(
      epoch FROM (date_bin(interval '3600 seconds', at, timestamptz '1970-01-01 00:00:00+00') - timestamptz '1970-01-01 00:00:00+00')
    )::text
  ),
  1,
  18
));
