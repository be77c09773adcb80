-- The rows of index items_of_exercises, in one partition for each time that it is built.
CREATE TABLE IF NOT EXISTS cindex_internal.items_of_exercises_da07e589dc1b (
  _audience bigint NOT NULL,
  _offset bigint NOT NULL,
  _effective_at timestamptz,
  _generation integer NOT NULL,
  _node_id integer NOT NULL,
  _item integer NOT NULL,
  _transaction bytea,
  _contract bytea NOT NULL,
  _template text COLLATE "C" NOT NULL,
  _lacks text[],
  amount numeric,
  usd numeric,
  invoice text COLLATE "C",
  UNIQUE (_offset, _node_id, _item, _generation)
) PARTITION BY LIST (_generation);

-- Stores the records of items_of_exercises from from_offset to to_offset, up to the first transaction
-- with a record that halts the index or needs gojq.
CREATE OR REPLACE FUNCTION cindex_internal.items_of_exercises_da07e589dc1b_refresh(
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
  -- where: .choice_fqn == "app:Main:Batch:Pay" and (.item | .memo != null and .amount > 1)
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
      e.choice_fqn,
      e.result #> '{}' AS result,
      CASE
        WHEN (SELECT cindex_internal.has_answers(generation_id)) THEN cindex_internal.answer(
          generation_id,
          e.exercised_at_offset,
          (e.exercise_event_id).node_id,
          e.contract_id,
          e.template_fqn,
          'exercised'
        )
      END AS _answer
    FROM exercises('app:Main:Batch:Pay', from_offset, to_offset) AS e
    WHERE (from_offset IS NULL
      OR (e.exercised_at_offset >= from_offset AND e.exercised_at_offset <= to_offset))
      AND (e.redaction_id IS NULL
      AND e.choice_fqn = 'app:Main:Batch:Pay'
      AND NOT EXISTS (
        SELECT
        FROM cindex_internal.redactions AS erased
        WHERE erased.contract_id = e.contract_id
          AND (erased."offset", erased.node_id) = (e.exercised_at_offset, (e.exercise_event_id).node_id)
      ))
    OFFSET 0
  ),
  -- each: .argument.legs[] | {memo: .memo, amount: decimal(.amount)}
  items AS (
    SELECT
      r._offset, r._node_id, r._effective_at, r._transaction_id, r._contract_id, r._template_fqn, r._lacks,
      r._parties, r._event_type, r.argument, r.choice_fqn, r.result,
      CASE WHEN r._answer IS NOT NULL THEN element.value END AS _answer,
      element.value AS item,
      CASE WHEN r._answer IS NULL THEN element.n - 1 ELSE (element.value ->> 'item')::bigint END::integer AS _item,
      list.failure AS _list_failure
    FROM records AS r
    CROSS JOIN LATERAL (SELECT cindex_internal.jq_field(r.argument, 'legs') AS legs OFFSET 0) AS step_1
    CROSS JOIN LATERAL (SELECT cindex_internal.jq_items(step_1.legs) AS legs_items OFFSET 0) AS step_2
    CROSS JOIN LATERAL (
      SELECT
        CASE
          WHEN step_2.legs_items IS NULL THEN CASE
            WHEN step_1.legs IS NULL THEN cindex_internal.jq_get_error(r.argument, 'legs')
            ELSE cindex_internal.jq_unusable(step_1.legs, 'iterable (array or object)')
          END
          ELSE ARRAY (
            SELECT
              unnest(
                CASE
                  WHEN loop_1_step_3.object IS NULL THEN CASE
                    WHEN loop_1_step_1.memo IS NULL THEN cindex_internal.jq_get_error(loop_1.item, 'memo')
                    WHEN loop_1_step_1.amount IS NULL THEN cindex_internal.jq_get_error(loop_1.item, 'amount')
                    ELSE cindex_internal.jq_unusable(loop_1_step_1.amount, 'decimal')
                  END
                  ELSE ARRAY[loop_1_step_3.object]
                END
              )
            FROM jsonb_array_elements(step_2.legs_items) WITH ORDINALITY AS loop_1 (item, n)
            CROSS JOIN LATERAL (
              SELECT
                cindex_internal.jq_get(loop_1.item, 'memo') AS memo,
                cindex_internal.jq_get(loop_1.item, 'amount') AS amount
              OFFSET 0
            ) AS loop_1_step_1
            CROSS JOIN LATERAL (SELECT cindex_internal.jq_decimal(loop_1_step_1.amount) AS amount OFFSET 0) AS loop_1_step_2
            CROSS JOIN LATERAL (
              SELECT
                CASE
                  WHEN loop_1_step_1.memo IS NOT NULL AND loop_1_step_2.amount IS NOT NULL THEN jsonb_build_object(
                    'memo',
                    loop_1_step_1.memo,
                    'amount',
                    cindex_internal.jq_from_decimal(loop_1_step_2.amount)
                  )
                END AS object
              OFFSET 0
            ) AS loop_1_step_3
            ORDER BY loop_1.n
          )
        END AS stream
      OFFSET 0
    ) AS step_3
    CROSS JOIN LATERAL (SELECT cindex_internal.jq_collect(step_3.stream) AS list OFFSET 0) AS step_4
    CROSS JOIN LATERAL (
      SELECT
        CASE jsonb_array_length(step_4.list)::bigint > 10000
          WHEN true THEN NULL::jsonb
          WHEN false THEN step_4.list
        END AS value
      OFFSET 0
    ) AS step_5
    CROSS JOIN LATERAL (
      SELECT
        CASE WHEN r._answer IS NULL THEN step_5.value ELSE r._answer END AS items,
        CASE
          WHEN r._answer IS NULL THEN CASE
            WHEN step_5.value IS NULL THEN cindex_internal.jq_failure(
              '_item',
              CASE
                WHEN step_4.list IS NULL THEN cindex_internal.jq_error_of(step_3.stream)
                ELSE ARRAY[NULL, '"`each` gave more than 10000 values"'::jsonb]
              END
            )
            ELSE NULL::jsonb
          END
        END AS failure
      OFFSET 0
    ) AS list
    LEFT JOIN LATERAL jsonb_array_elements(CASE WHEN list.failure IS NULL THEN list.items END) WITH ORDINALITY AS element (
      value,
      n
    ) ON true
    WHERE CASE WHEN r._answer IS NULL THEN r.choice_fqn = 'app:Main:Batch:Pay' ELSE true END
      AND (element.n IS NOT NULL OR list.failure IS NOT NULL)
    OFFSET 0
  ),
  documents AS MATERIALIZED (
    SELECT
      r._offset, r._node_id, r._effective_at, r._transaction_id, r._contract_id, r._template_fqn, r._lacks,
      r._parties, r._event_type, r._item,
      -- amount = .item.amount
      CASE
        WHEN r._answer IS NULL THEN (step_2.amount #>> '{}')::numeric
        ELSE ((r._answer -> 'values' -> 0) #>> '{}')::numeric
      END AS amount,
      -- usd = .item.amount * decimal(.result.price) # exact
      CASE
        WHEN r._answer IS NULL THEN (step_4.multiply #>> '{}')::numeric
        ELSE ((r._answer -> 'values' -> 1) #>> '{}')::numeric
      END AS usd,
      -- invoice = .item.memo | trim | if test("^INV-[0-9]+$") then text(.) else null end
      CASE WHEN r._answer IS NULL THEN step_3.text #>> '{}' ELSE (r._answer -> 'values' -> 2) #>> '{}' END AS invoice,
      outcome._failure,
      CASE
        WHEN outcome._failure ? 'deferred' THEN jsonb_build_object(
          'argument',
          r.argument,
          'choice_fqn',
          r.choice_fqn,
          'result',
          r.result
        )
      END AS _record
    FROM items AS r
    CROSS JOIN LATERAL (
      SELECT
        cindex_internal.jq_field(r.item, 'amount') AS amount,
        cindex_internal.jq_field(r.result, 'price') AS price,
        cindex_internal.jq_field(r.item, 'memo') AS memo
      OFFSET 0
    ) AS step_1
    CROSS JOIN LATERAL (
      SELECT
        cindex_internal.jq_digits(step_1.amount) AS amount,
        cindex_internal.jq_decimal(step_1.price) AS price,
        cindex_internal.jq_trim(cindex_internal.jq_string(step_1.memo)) AS text,
        step_1.memo <> 'null'::jsonb AS test,
        cindex_internal.jq_contrast(step_1.amount, cindex_internal.jq_from_decimal('1'::numeric), true) AS "order"
      OFFSET 0
    ) AS step_2
    CROSS JOIN LATERAL (
      SELECT
        cindex_internal.jq_multiply(step_1.amount, cindex_internal.jq_from_decimal(step_2.price), 1) AS multiply,
        CASE (step_2.text COLLATE "C") ~ E'^INV\\u002d(?:[0-9])+$'
          WHEN true THEN to_jsonb(step_2.text)
          WHEN false THEN 'null'::jsonb
        END AS text,
        CASE step_2.test WHEN true THEN step_2."order"[1]::bigint > 0 WHEN false THEN false END AS test
      OFFSET 0
    ) AS step_3
    CROSS JOIN LATERAL (SELECT cindex_internal.jq_digits(step_3.multiply[1]) AS multiply OFFSET 0) AS step_4
    CROSS JOIN LATERAL (
      SELECT
        -- The first thing that failed, if anything did.
        CASE
          WHEN r._answer IS NULL THEN coalesce(
            r._list_failure,
            cindex_internal.jq_item_failure(
              CASE
                WHEN step_3.test IS NULL THEN cindex_internal.jq_failure(
                  NULL,
                  CASE
                    WHEN step_2.test IS NULL THEN cindex_internal.jq_get_error(r.item, 'memo')
                    WHEN step_1.amount IS NULL THEN cindex_internal.jq_get_error(r.item, 'amount')
                    ELSE step_2."order"
                  END
                )
                WHEN step_2.amount IS NULL THEN cindex_internal.jq_failure(
                  'amount',
                  cindex_internal.jq_get_error(r.item, 'amount')
                )
                WHEN step_4.multiply IS NULL THEN cindex_internal.jq_failure(
                  'usd',
                  CASE
                    WHEN step_1.amount IS NULL THEN cindex_internal.jq_get_error(r.item, 'amount')
                    WHEN step_2.price IS NULL THEN CASE
                      WHEN step_1.price IS NULL THEN cindex_internal.jq_get_error(r.result, 'price')
                      ELSE cindex_internal.jq_unusable(step_1.price, 'decimal')
                    END
                    ELSE step_3.multiply
                  END
                )
                WHEN step_3.text IS NULL THEN cindex_internal.jq_failure(
                  'invoice',
                  CASE
                    WHEN step_1.memo IS NULL THEN cindex_internal.jq_get_error(r.item, 'memo')
                    ELSE cindex_internal.jq_unusable(step_1.memo, 'string')
                  END
                )
                ELSE NULL::jsonb
              END,
              r._item
            )
          )
          ELSE r._answer -> 'failure'
        END AS _failure
      OFFSET 0
    ) AS outcome
    WHERE CASE
        WHEN r._answer IS NULL THEN r._list_failure IS NOT NULL OR coalesce(step_3.test, true)
        ELSE r._answer IS NOT NULL
      END
  ),
  -- A record fails as a whole.
  failed AS (
    SELECT jsonb_object_agg((ROW (d._offset, d._node_id, d._contract_id, d._event_type))::text, true)
    FROM documents AS d
    WHERE d._failure IS NOT NULL
  ),
  -- Every write below needs this, so it waits for the window before this one.
  stop AS (
    SELECT cindex_internal.in_order(generation_id, ahead_of, coalesce(min(d._offset), to_offset + 1))
    FROM documents AS d
    WHERE d._failure IS NOT NULL AND (halt_on_error OR d._failure ? 'deferred')
  ),
  noted AS (
    INSERT INTO cindex_internal.problems (
      generation, readers, "offset", node_id, contract_id, template_fqn, event_type, failure, record
    )
    SELECT DISTINCT ON (d._offset, d._node_id, d._contract_id, d._event_type)
      generation_id AS generation,
      (cindex_internal.read_audience(d._parties)).readers AS readers,
      d._offset AS "offset",
      d._node_id AS node_id,
      d._contract_id AS contract_id,
      d._template_fqn AS template_fqn,
      d._event_type AS event_type,
      d._failure AS failure,
      d._record AS record
    FROM documents AS d
    WHERE d._failure IS NOT NULL
    ORDER BY d._offset, d._node_id, d._contract_id, d._event_type, NOT (d._failure ? 'deferred'), d._item
  ),
  -- The id of each combination of readers and observers.
  audiences AS (
    SELECT
      cindex_internal.audience_ids(
        generation_id,
        ARRAY (
          SELECT DISTINCT d._parties
          FROM documents AS d
          WHERE (d._failure IS NULL AND d._offset < (TABLE stop))
            AND ((TABLE failed) IS NULL
            OR NOT ((TABLE failed) ? (ROW (d._offset, d._node_id, d._contract_id, d._event_type))::text))
        )
      )
  ),
  stored AS (
    INSERT INTO cindex_internal.items_of_exercises_da07e589dc1b (
      _generation, _audience, _offset, _node_id, _effective_at, _transaction, _contract, _template, _lacks,
      _item, amount, usd, invoice
    )
    SELECT
      generation_id AS _generation,
      ((TABLE audiences) ->> d._parties)::bigint AS _audience,
      d._offset, d._node_id, d._effective_at,
      cindex_internal.pack_id(d._transaction_id) AS _transaction,
      cindex_internal.pack_id(d._contract_id) AS _contract,
      CASE d._template_fqn WHEN 'app:Main:Batch' THEN '1' ELSE '=' || d._template_fqn END AS _template,
      d._lacks, d._item, d.amount, d.usd, d.invoice
    FROM documents AS d
    WHERE (d._failure IS NULL AND d._offset < (TABLE stop))
      AND ((TABLE failed) IS NULL
      OR NOT ((TABLE failed) ? (ROW (d._offset, d._node_id, d._contract_id, d._event_type))::text))
    ON CONFLICT (_offset, _node_id, _item, _generation) DO NOTHING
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

-- A hash of each record that items_of_exercises reads, and what the record adds to the hash of the live contracts.
CREATE OR REPLACE FUNCTION cindex_internal.items_of_exercises_da07e589dc1b_fingerprint(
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
  FROM exercises('app:Main:Batch:Pay', from_offset, to_offset) AS e
  WHERE from_offset IS NULL OR (e.exercised_at_offset >= from_offset AND e.exercised_at_offset <= to_offset);
END $body$;

-- Takes the rows back to how they stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.items_of_exercises_da07e589dc1b_undo(
  generation_id integer, point bigint
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  DELETE FROM cindex_internal.items_of_exercises_da07e589dc1b AS t
  WHERE t._generation = generation_id AND t._offset > point;
END $body$;

-- Deletes the rows of redacted records.
CREATE OR REPLACE FUNCTION cindex_internal.items_of_exercises_da07e589dc1b_erase(
  generation_id integer, records jsonb, removed OUT bigint, shown OUT bigint, oldest OUT bigint,
  audiences OUT bigint[]
) LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  WITH
  gone AS (
    DELETE FROM cindex_internal.items_of_exercises_da07e589dc1b AS t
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
CREATE OR REPLACE FUNCTION cindex_internal.items_of_exercises_da07e589dc1b_expire(
  generation_id integer, after_offset bigint, through_offset bigint, removed OUT bigint, shown OUT bigint,
  oldest OUT bigint, audiences OUT bigint[]
) LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  WITH
  gone AS (
    DELETE FROM cindex_internal.items_of_exercises_da07e589dc1b AS t
    WHERE t._generation = generation_id AND t._offset > after_offset AND t._offset <= through_offset
    RETURNING true AS _shown, t._offset, t._audience
  )
  SELECT count(*), count(*) FILTER (WHERE gone._shown), min(gone._offset), array_agg(DISTINCT gone._audience)
  FROM gone
  INTO removed, shown, oldest, audiences;
END $body$;

-- Every stored row, with its ids and parties spelt out.
CREATE OR REPLACE VIEW cindex_internal.items_of_exercises_da07e589dc1b_all AS
SELECT
  t._offset, t._node_id, t._effective_at,
  cindex_internal.unpack_id(t._transaction) COLLATE "C" AS _transaction_id,
  cindex_internal.unpack_id(t._contract) COLLATE "C" AS _contract_id,
  CASE t._template WHEN '1' THEN 'app:Main:Batch' ELSE substr(t._template, 2) END AS _template_fqn,
  a.readers AS _readers,
  a.observers AS _observers,
  t._lacks, t._item, t.amount, t.usd, t.invoice, t._generation, t._audience,
  true AS _shown,
  true AS _final
FROM cindex_internal.items_of_exercises_da07e589dc1b AS t
LEFT JOIN cindex_internal.audiences AS a ON a.id = t._audience AND a.generation = t._generation;

-- The view cindex.items_of_exercises shows one generation of this.
CREATE OR REPLACE VIEW cindex_internal.items_of_exercises_da07e589dc1b_rows AS
SELECT
  t._offset, t._node_id, t._effective_at, t._transaction_id, t._contract_id, t._template_fqn, t._readers,
  t._observers, t._lacks, t._item, t.amount, t.usd, t.invoice, t._generation, t._audience
FROM cindex_internal.items_of_exercises_da07e589dc1b_all AS t;

CREATE OR REPLACE VIEW cindex_internal.items_of_exercises_da07e589dc1b_scoped AS
SELECT *
FROM cindex_internal.items_of_exercises_da07e589dc1b_rows
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  );

-- One generation of items_of_exercises as it stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.items_of_exercises_da07e589dc1b_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.items_of_exercises_da07e589dc1b_rows LANGUAGE sql STABLE AS $body$
SELECT
  t._offset, t._node_id, t._effective_at, t._transaction_id, t._contract_id, t._template_fqn, t._readers,
  t._observers, t._lacks, t._item, t.amount, t.usd, t.invoice, t._generation, t._audience
FROM cindex_internal.items_of_exercises_da07e589dc1b_all AS t
WHERE cindex_internal.answerable($1, $2) AND t._generation = $1 AND t._offset <= $2
$body$;

CREATE OR REPLACE FUNCTION cindex_internal.items_of_exercises_da07e589dc1b_scoped_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.items_of_exercises_da07e589dc1b_rows LANGUAGE sql STABLE AS $body$
SELECT *
FROM cindex_internal.items_of_exercises_da07e589dc1b_as_of($1, $2)
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  )
$body$;
