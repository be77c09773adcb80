-- The rows of index every_choice, in one partition for each time that it is built.
CREATE TABLE IF NOT EXISTS cindex_internal.every_choice_9a269d945fbd (
  _audience bigint NOT NULL,
  _offset bigint NOT NULL,
  _effective_at timestamptz,
  _generation integer NOT NULL,
  _node_id integer NOT NULL,
  _transaction bytea,
  _contract bytea NOT NULL,
  _template_fqn text COLLATE "C" NOT NULL,
  _lacks text[],
  choice text COLLATE "C",
  UNIQUE (_offset, _node_id, _generation)
) PARTITION BY LIST (_generation);

-- Stores the records of every_choice from from_offset to to_offset, up to the first transaction
-- with a record that halts the index or needs gojq.
CREATE OR REPLACE FUNCTION cindex_internal.every_choice_9a269d945fbd_refresh(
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
  -- where: true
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
      e.choice_fqn
    FROM exercises(NULL, from_offset, to_offset) AS e
    WHERE (from_offset IS NULL
      OR (e.exercised_at_offset >= from_offset AND e.exercised_at_offset <= to_offset))
      AND (e.redaction_id IS NULL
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
      -- choice = .choice_fqn
      r.choice_fqn AS choice,
      -- The first thing that failed, if anything did.
      NULL::jsonb AS _failure
    FROM records AS r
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
    INSERT INTO cindex_internal.every_choice_9a269d945fbd (
      _generation, _audience, _offset, _node_id, _effective_at, _transaction, _contract, _template_fqn, _lacks,
      choice
    )
    SELECT
      generation_id AS _generation,
      ((TABLE audiences) ->> d._parties)::bigint AS _audience,
      d._offset, d._node_id, d._effective_at,
      cindex_internal.pack_id(d._transaction_id) AS _transaction,
      cindex_internal.pack_id(d._contract_id) AS _contract,
      d._template_fqn, d._lacks, d.choice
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

-- A hash of each record that every_choice reads, and what the record adds to the hash of the live contracts.
CREATE OR REPLACE FUNCTION cindex_internal.every_choice_9a269d945fbd_fingerprint(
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
  FROM exercises(NULL, from_offset, to_offset) AS e
  WHERE from_offset IS NULL OR (e.exercised_at_offset >= from_offset AND e.exercised_at_offset <= to_offset);
END $body$;

-- Takes the rows back to how they stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.every_choice_9a269d945fbd_undo(generation_id integer, point bigint) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  DELETE FROM cindex_internal.every_choice_9a269d945fbd AS t
  WHERE t._generation = generation_id AND t._offset > point;
END $body$;

-- Deletes the rows of redacted records.
CREATE OR REPLACE FUNCTION cindex_internal.every_choice_9a269d945fbd_erase(
  generation_id integer, records jsonb, removed OUT bigint, shown OUT bigint, oldest OUT bigint,
  audiences OUT bigint[]
) LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  WITH
  gone AS (
    DELETE FROM cindex_internal.every_choice_9a269d945fbd AS t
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
CREATE OR REPLACE FUNCTION cindex_internal.every_choice_9a269d945fbd_expire(
  generation_id integer, after_offset bigint, through_offset bigint, removed OUT bigint, shown OUT bigint,
  oldest OUT bigint, audiences OUT bigint[]
) LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  WITH
  gone AS (
    DELETE FROM cindex_internal.every_choice_9a269d945fbd AS t
    WHERE t._generation = generation_id AND t._offset > after_offset AND t._offset <= through_offset
    RETURNING true AS _shown, t._offset, t._audience
  )
  SELECT count(*), count(*) FILTER (WHERE gone._shown), min(gone._offset), array_agg(DISTINCT gone._audience)
  FROM gone
  INTO removed, shown, oldest, audiences;
END $body$;

-- Every stored row, with its ids and parties spelt out.
CREATE OR REPLACE VIEW cindex_internal.every_choice_9a269d945fbd_all AS
SELECT
  t._offset, t._node_id, t._effective_at,
  cindex_internal.unpack_id(t._transaction) COLLATE "C" AS _transaction_id,
  cindex_internal.unpack_id(t._contract) COLLATE "C" AS _contract_id,
  t._template_fqn,
  a.readers AS _readers,
  a.observers AS _observers,
  t._lacks, t.choice, t._generation, t._audience,
  true AS _shown,
  true AS _final
FROM cindex_internal.every_choice_9a269d945fbd AS t
LEFT JOIN cindex_internal.audiences AS a ON a.id = t._audience AND a.generation = t._generation;

-- The view cindex.every_choice shows one generation of this.
CREATE OR REPLACE VIEW cindex_internal.every_choice_9a269d945fbd_rows AS
SELECT
  t._offset, t._node_id, t._effective_at, t._transaction_id, t._contract_id, t._template_fqn, t._readers,
  t._observers, t._lacks, t.choice, t._generation, t._audience
FROM cindex_internal.every_choice_9a269d945fbd_all AS t;

CREATE OR REPLACE VIEW cindex_internal.every_choice_9a269d945fbd_scoped AS
SELECT *
FROM cindex_internal.every_choice_9a269d945fbd_rows
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  );

-- One generation of every_choice as it stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.every_choice_9a269d945fbd_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.every_choice_9a269d945fbd_rows LANGUAGE sql STABLE AS $body$
SELECT
  t._offset, t._node_id, t._effective_at, t._transaction_id, t._contract_id, t._template_fqn, t._readers,
  t._observers, t._lacks, t.choice, t._generation, t._audience
FROM cindex_internal.every_choice_9a269d945fbd_all AS t
WHERE cindex_internal.answerable($1, $2) AND t._generation = $1 AND t._offset <= $2
$body$;

CREATE OR REPLACE FUNCTION cindex_internal.every_choice_9a269d945fbd_scoped_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.every_choice_9a269d945fbd_rows LANGUAGE sql STABLE AS $body$
SELECT *
FROM cindex_internal.every_choice_9a269d945fbd_as_of($1, $2)
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  )
$body$;
