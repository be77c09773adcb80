-- The rows of index every_choice, in one partition for each time that it is built.
CREATE TABLE IF NOT EXISTS cindex_internal.every_choice_9a269d945fbd (
  _offset bigint NOT NULL,
  _node_id integer NOT NULL,
  _effective_at timestamptz,
  _transaction_id text COLLATE "C",
  _contract_id text COLLATE "C" NOT NULL,
  _template_fqn text COLLATE "C" NOT NULL,
  _readers text[] NOT NULL,
  _observers text[] NOT NULL,
  _generation integer NOT NULL,
  choice text COLLATE "C",
  UNIQUE (_offset, _node_id, _generation)
) PARTITION BY LIST (_generation);

-- The view cindex.every_choice shows one generation of this.
CREATE OR REPLACE VIEW cindex_internal.every_choice_9a269d945fbd_rows AS
SELECT
  _offset,
  _node_id,
  _effective_at,
  _transaction_id,
  _contract_id,
  _template_fqn,
  _readers,
  _observers,
  choice,
  _generation
FROM cindex_internal.every_choice_9a269d945fbd;

-- Stores the records of every_choice from from_offset to to_offset, up to the first transaction
-- with a record that halts the index or needs gojq.
CREATE OR REPLACE FUNCTION cindex_internal.every_choice_9a269d945fbd_refresh(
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
  -- where: true
  records AS (
    SELECT
      e.exercised_at_offset AS _offset,
      (e.exercise_event_id).node_id AS _node_id,
      e.exercised_effective_at AS _effective_at,
      transaction_ids ->> e.exercised_at_ix::text AS _transaction_id,
      e.contract_id COLLATE "C" AS _contract_id,
      e.template_fqn COLLATE "C" AS _template_fqn,
      CASE
        WHEN (e.witnesses || e.controllers || e.signatories || CASE WHEN e.consuming THEN e.observers END) <@ (e.controllers [1:1]) THEN e.controllers [1:1]
        ELSE ARRAY (
          SELECT DISTINCT party COLLATE "C"
          FROM unnest(
            e.witnesses || e.controllers || e.signatories || CASE WHEN e.consuming THEN e.observers END
          ) AS party
          ORDER BY 1
        )
      END AS _readers,
      coalesce(e.observers, '{}') AS _observers,
      'exercised' AS _event_type,
      e.choice_fqn
    FROM exercises(NULL, from_offset, to_offset) AS e
    WHERE (from_offset IS NULL
      OR (e.exercised_at_offset >= from_offset AND e.exercised_at_offset <= to_offset))
      AND e.redaction_id IS NULL
      AND NOT EXISTS (
        SELECT
        FROM cindex_internal.redactions AS erased
        WHERE erased.contract_id = e.contract_id
          AND (erased."offset", erased.node_id) = (e.exercised_at_offset, (e.exercise_event_id).node_id)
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
      r._event_type,
      -- choice = .choice_fqn
      r.choice_fqn AS choice,
      -- The first thing that failed, if anything did.
      NULL::jsonb AS _failure
    FROM records AS r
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
    INSERT INTO cindex_internal.every_choice_9a269d945fbd (
      _generation, _offset, _node_id, _effective_at, _transaction_id, _contract_id, _template_fqn, _readers,
      _observers, choice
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
      d.choice
    FROM documents AS d
    WHERE d._failure IS NULL AND d._offset < (TABLE stop)
    RETURNING true AS is_new, NULL::text AS orphan, _effective_at
  )
  SELECT
    (TABLE stop),
    count(*) FILTER (WHERE is_new),
    array_agg(orphan) FILTER (WHERE orphan IS NOT NULL),
    max(_effective_at)
  FROM stored
  INTO stop_offset, added, orphans, matched_at;
END $body$;
