-- The rows of index two_part_choice, in one partition for each time that it is built.
CREATE TABLE IF NOT EXISTS cindex_internal.two_part_choice_4d8f16618a33 (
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
  consuming boolean,
  at timestamptz,
  result jsonb,
  UNIQUE (_offset, _node_id, _generation)
) PARTITION BY LIST (_generation);

-- The view cindex.two_part_choice shows one generation of this.
CREATE OR REPLACE VIEW cindex_internal.two_part_choice_4d8f16618a33_rows AS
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
  consuming,
  at,
  result,
  _generation
FROM cindex_internal.two_part_choice_4d8f16618a33;

-- Stores the records of two_part_choice from from_offset to to_offset, up to the first transaction
-- with a record that halts the index or needs gojq.
CREATE OR REPLACE FUNCTION cindex_internal.two_part_choice_4d8f16618a33_refresh(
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
  -- where: .template_fqn == "app:Main:Iou" and (.choice == "Pay" or .choice == "Close")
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
      e.choice,
      e.consuming,
      e.exercised_effective_at,
      e.result #> '{}' AS result,
      e.template_fqn
    FROM (
      SELECT *
      FROM exercises(
        cindex_internal.known_or_other('app:Main:Iou:Close', cindex_internal.planned_names()),
        from_offset,
        to_offset
      )
      WHERE cindex_internal.known_or_other('app:Main:Iou:Close', cindex_internal.planned_names()) = 'app:Main:Iou:Close'
      UNION ALL
      SELECT *
      FROM exercises(
        cindex_internal.known_or_other('app:Main:Iou:Pay', cindex_internal.planned_names()),
        from_offset,
        to_offset
      )
      WHERE cindex_internal.known_or_other('app:Main:Iou:Pay', cindex_internal.planned_names()) = 'app:Main:Iou:Pay'
    ) AS e
    WHERE (from_offset IS NULL
      OR (e.exercised_at_offset >= from_offset AND e.exercised_at_offset <= to_offset))
      AND cindex_internal.plan_covers(cindex_internal.planned_names(), known_names)
      AND e.redaction_id IS NULL
      AND (e.template_fqn = 'app:Main:Iou' AND (e.choice = 'Pay' OR e.choice = 'Close'))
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
      -- choice = .choice
      r.choice,
      -- consuming = .consuming
      r.consuming,
      -- at = time(.exercised_effective_at)
      step_1.exercised_effective_at AS at,
      -- result = .result
      nullif(coalesce(r.result, 'null'), 'null') AS result,
      -- The first thing that failed, if anything did.
      CASE
        WHEN step_1.exercised_effective_at IS NULL THEN cindex_internal.jq_failure(
          'at',
          cindex_internal.jq_unusable(coalesce(to_jsonb(r.exercised_effective_at), 'null'), 'time')
        )
        ELSE NULL::jsonb
      END AS _failure
    FROM records AS r
    CROSS JOIN LATERAL (
      SELECT cindex_internal.jq_time_in_range(r.exercised_effective_at) AS exercised_effective_at OFFSET 0
    ) AS step_1
    WHERE r.template_fqn = 'app:Main:Iou' AND (r.choice = 'Pay' OR r.choice = 'Close')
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
    INSERT INTO cindex_internal.two_part_choice_4d8f16618a33 (
      _generation, _offset, _node_id, _effective_at, _transaction_id, _contract_id, _template_fqn, _readers,
      _observers, choice, consuming, at, result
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
      d.choice,
      d.consuming,
      d.at,
      d.result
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
