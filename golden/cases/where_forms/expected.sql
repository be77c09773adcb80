-- The rows of index where_forms, in one partition for each time that it is built.
CREATE TABLE IF NOT EXISTS cindex_internal.where_forms_a33b674cd2f7 (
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
  UNIQUE (_key, _generation)
) PARTITION BY LIST (_generation);

-- Stores the records of where_forms from from_offset to to_offset, up to the first transaction
-- with a record that halts the index or needs gojq.
CREATE OR REPLACE FUNCTION cindex_internal.where_forms_a33b674cd2f7_refresh(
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
  -- where: .template_fqn == "app:Main:Iou" and (.payload.owner == .payload.issuer or .payload.rank == 42) and (.payload.frozen == true | not) and .payload.lock == null and .package_version != "0.9.0"
  records AS (
    SELECT *
    FROM (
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
        e.archived_at_offset AS _archive_offset,
        (e.archive_event_id).node_id AS _archive_node_id,
        e.archived_effective_at AS _archive_effective_at,
        transaction_ids ->> e.archived_at_ix::text AS _archive_transaction_id,
        e.archived_at_offset AS _archive_archived_at_offset,
        cindex_internal.spell_audience(e.signatories || e.observers, e.observers) COLLATE "C" AS _parties,
        'created' AS _event_type,
        e.package_version,
        e.payload #> '{}' AS payload,
        e.template_fqn
      FROM creates('app:Main:Iou', from_offset, to_offset) AS e
      WHERE (from_offset IS NULL OR (e.created_at_offset >= from_offset AND e.created_at_offset <= to_offset))
        AND (e.redaction_id IS NULL
        AND (e.template_fqn = 'app:Main:Iou'
        AND (coalesce(e.payload #> ARRAY['owner'], 'null') = coalesce(e.payload #> ARRAY['issuer'], 'null')
        OR (e.payload #> ARRAY['rank']) = '42')
        AND (e.payload #> ARRAY['frozen']) IS DISTINCT FROM 'true'
        AND coalesce(e.payload #> ARRAY['lock'], 'null') = 'null'
        AND e.package_version IS DISTINCT FROM '0.9.0')
        AND NOT EXISTS (
          SELECT
          FROM cindex_internal.redactions AS erased
          WHERE erased.contract_id = e.contract_id AND erased."offset" IS NULL
        ))
      UNION ALL
      SELECT
        e.archived_at_offset AS _offset,
        (e.archive_event_id).node_id AS _node_id,
        e.archived_effective_at AS _effective_at,
        transaction_ids ->> e.archived_at_ix::text AS _transaction_id,
        e.contract_id COLLATE "C" AS _contract_id,
        e.template_fqn COLLATE "C" AS _template_fqn,
        NULL::text[] AS _lacks,
        e.archived_at_offset AS _archived_at_offset,
        coalesce(e.divulged_only, false) AS _divulged_only,
        e.created_at_offset AS _created_at_offset,
        (e.create_event_id).node_id AS _created_node_id,
        e.created_effective_at AS _created_effective_at,
        transaction_ids ->> e.created_at_ix::text AS _created_transaction_id,
        NULL::jsonb AS _absences,
        e.archived_at_offset AS _archive_offset,
        (e.archive_event_id).node_id AS _archive_node_id,
        e.archived_effective_at AS _archive_effective_at,
        transaction_ids ->> e.archived_at_ix::text AS _archive_transaction_id,
        e.archived_at_offset AS _archive_archived_at_offset,
        cindex_internal.spell_audience(e.signatories || e.observers, e.observers) COLLATE "C" AS _parties,
        'archived' AS _event_type,
        e.package_version,
        e.payload #> '{}' AS payload,
        e.template_fqn
      FROM archives('app:Main:Iou', from_offset, to_offset) AS e
      WHERE (from_offset IS NULL
        OR (e.archived_at_offset >= from_offset AND e.archived_at_offset <= to_offset))
        AND (e.redaction_id IS NULL
        AND (e.template_fqn = 'app:Main:Iou'
        AND (coalesce(e.payload #> ARRAY['owner'], 'null') = coalesce(e.payload #> ARRAY['issuer'], 'null')
        OR (e.payload #> ARRAY['rank']) = '42')
        AND (e.payload #> ARRAY['frozen']) IS DISTINCT FROM 'true'
        AND coalesce(e.payload #> ARRAY['lock'], 'null') = 'null'
        AND e.package_version IS DISTINCT FROM '0.9.0')
        AND ((transaction_ids ? e.created_at_ix::text) IS NOT TRUE
        AND NOT EXISTS (
          SELECT
          FROM cindex_internal.redactions AS erased
          WHERE erased.contract_id = e.contract_id AND erased."offset" IS NULL
        )))
    ) AS events
    OFFSET 0
  ),
  documents AS MATERIALIZED (
    SELECT
      r._offset, r._node_id, r._effective_at, r._transaction_id, r._contract_id, r._template_fqn, r._lacks,
      r._archived_at_offset, r._divulged_only, r._created_at_offset, r._created_node_id,
      r._created_effective_at, r._created_transaction_id, r._absences, r._archive_offset, r._archive_node_id,
      r._archive_effective_at, r._archive_transaction_id, r._archive_archived_at_offset, r._parties,
      r._event_type,
      -- owner = party(.payload.owner)
      step_2.owner,
      -- The first thing that failed, if anything did.
      CASE
        WHEN step_5.test IS NULL THEN cindex_internal.jq_failure(
          NULL,
          CASE
            WHEN step_4.test IS NULL THEN CASE
              WHEN step_3.value IS NULL THEN CASE
                WHEN step_2.test IS NULL THEN CASE
                  WHEN step_1.owner IS NULL THEN cindex_internal.jq_get_error(r.payload, 'owner')
                  ELSE cindex_internal.jq_get_error(r.payload, 'issuer')
                END
                ELSE cindex_internal.jq_get_error(r.payload, 'rank')
              END
              ELSE cindex_internal.jq_get_error(r.payload, 'frozen')
            END
            ELSE cindex_internal.jq_get_error(r.payload, 'lock')
          END
        )
        WHEN step_2.owner IS NULL THEN cindex_internal.jq_failure(
          'owner',
          CASE
            WHEN step_1.owner IS NULL THEN cindex_internal.jq_get_error(r.payload, 'owner')
            ELSE cindex_internal.jq_unusable(step_1.owner, 'party')
          END
        )
        ELSE NULL::jsonb
      END AS _failure
    FROM records AS r
    CROSS JOIN LATERAL (SELECT cindex_internal.jq_field(r.payload, 'owner') AS owner OFFSET 0) AS step_1
    CROSS JOIN LATERAL (
      SELECT
        cindex_internal.jq_string(step_1.owner) AS owner,
        cindex_internal.jq_equal(step_1.owner, cindex_internal.jq_field(r.payload, 'issuer')) AS test
      OFFSET 0
    ) AS step_2
    CROSS JOIN LATERAL (
      SELECT
        CASE r.template_fqn = 'app:Main:Iou'
          WHEN true THEN CASE step_2.test
            WHEN true THEN true
            WHEN false THEN cindex_internal.jq_equal(cindex_internal.jq_field(r.payload, 'rank'), '42'::jsonb)
          END
          WHEN false THEN false
        END AS value
      OFFSET 0
    ) AS step_3
    CROSS JOIN LATERAL (
      SELECT
        CASE step_3.value
          WHEN true THEN NOT (cindex_internal.jq_field(r.payload, 'frozen') = 'true'::jsonb)
          WHEN false THEN false
        END AS test
      OFFSET 0
    ) AS step_4
    CROSS JOIN LATERAL (
      SELECT
        CASE CASE step_4.test
          WHEN true THEN cindex_internal.jq_field(r.payload, 'lock') = 'null'::jsonb
          WHEN false THEN false
        END
          WHEN true THEN r.package_version <> '0.9.0'
          WHEN false THEN false
        END AS test
      OFFSET 0
    ) AS step_5
    WHERE coalesce(step_5.test, true)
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
  also_noted AS (
    INSERT INTO cindex_internal.problems (
      generation, readers, "offset", node_id, contract_id, template_fqn, event_type, failure
    )
    SELECT
      generation_id AS generation,
      (cindex_internal.read_audience(d._parties)).readers AS readers,
      d._archive_offset AS "offset",
      d._archive_node_id AS node_id,
      d._contract_id AS contract_id,
      d._template_fqn AS template_fqn,
      'archived' AS event_type,
      d._failure AS failure
    FROM documents AS d
    WHERE d._failure IS NOT NULL
      AND NOT (d._failure ? 'deferred')
      AND d._archived_at_offset IS NULL
      AND d._archive_offset <= to_offset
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
    INSERT INTO cindex_internal.where_forms_a33b674cd2f7 AS t (
      _generation, _audience, _key, _tie, _offset, _node_id, _effective_at, _transaction, _contract, _template,
      _lacks, _archived_at_offset, _divulged_only, _created_at_offset, _created_node_id, _created_effective_at,
      _created_transaction, _absences, _create_kept, owner
    )
    SELECT
      generation_id AS _generation,
      ((TABLE audiences) ->> latest._parties)::bigint AS _audience,
      cindex_internal.contract_key(latest._contract_id) AS _key,
      cindex_internal.tie_break(latest._contract_id) AS _tie,
      latest._offset, latest._node_id, latest._effective_at,
      cindex_internal.pack_id(latest._transaction_id) AS _transaction,
      cindex_internal.pack_id(latest._contract_id) AS _contract,
      CASE latest._template_fqn WHEN 'app:Main:Iou' THEN '1' ELSE '=' || latest._template_fqn END AS _template,
      latest._lacks, latest._archived_at_offset, latest._divulged_only, latest._created_at_offset,
      latest._created_node_id, latest._created_effective_at,
      cindex_internal.pack_id(latest._created_transaction_id) AS _created_transaction,
      latest._absences, latest._create_kept, latest.owner
    FROM (
      SELECT DISTINCT ON (d._contract_id)
        d._parties,
        CASE WHEN d._archive_offset < (TABLE stop) THEN d._archive_offset ELSE d._offset END AS _offset,
        CASE WHEN d._archive_offset < (TABLE stop) THEN d._archive_node_id ELSE d._node_id END AS _node_id,
        CASE WHEN d._archive_offset < (TABLE stop) THEN d._archive_effective_at ELSE d._effective_at END AS _effective_at,
        CASE WHEN d._archive_offset < (TABLE stop) THEN d._archive_transaction_id ELSE d._transaction_id END AS _transaction_id,
        d._contract_id, d._template_fqn, d._lacks,
        CASE
          WHEN d._archive_offset < (TABLE stop) THEN d._archive_archived_at_offset
          ELSE d._archived_at_offset
        END AS _archived_at_offset,
        d._divulged_only, d._created_at_offset, d._created_node_id, d._created_effective_at,
        d._created_transaction_id, d._absences,
        d._archived_at_offset IS NULL AS _create_kept,
        d.owner
      FROM documents AS d
      WHERE d._failure IS NULL AND d._offset < (TABLE stop)
      ORDER BY d._contract_id, d._archived_at_offset
    ) AS latest
    ON CONFLICT (_key, _generation) DO UPDATE
    SET
      _archived_at_offset = excluded._archived_at_offset,
      _offset = excluded._offset,
      _node_id = excluded._node_id,
      _effective_at = excluded._effective_at,
      _transaction = excluded._transaction
    WHERE excluded._archived_at_offset IS NOT NULL AND t._archived_at_offset IS NULL
    RETURNING
      NOT t._create_kept OR t._created_at_offset >= from_offset AS is_new,
      t._effective_at,
      CASE WHEN NOT t._create_kept THEN t._key END AS incomplete
  )
  SELECT
    (TABLE stop),
    count(*) FILTER (WHERE is_new),
    max(_effective_at),
    array_agg(incomplete) FILTER (WHERE incomplete IS NOT NULL)
  FROM stored
  INTO stop_offset, added, matched_at, incomplete_keys;
  -- An archive that found no stored create made its own row, which lacks the id of an earlier transaction.
  IF incomplete_keys IS NOT NULL THEN
    UPDATE cindex_internal.where_forms_a33b674cd2f7 AS t
    SET
      _created_transaction = (
        SELECT cindex_internal.pack_id(x.transaction_id)
        FROM transactions AS x
        WHERE x."offset" = t._created_at_offset
      )
    WHERE t._generation = generation_id AND t._key = ANY(incomplete_keys) AND t._created_transaction IS NULL;
  END IF;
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
    WHERE (from_offset IS NULL OR (e.archived_at_offset >= from_offset AND e.archived_at_offset <= to_offset))
      AND e.redaction_id IS NOT NULL
  ),
  ended AS (
    UPDATE cindex_internal.where_forms_a33b674cd2f7 AS t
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
  SELECT added
  INTO added;
END $body$;

-- A hash of each record that where_forms reads, and what the record adds to the hash of the live contracts.
CREATE OR REPLACE FUNCTION cindex_internal.where_forms_a33b674cd2f7_fingerprint(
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
CREATE OR REPLACE FUNCTION cindex_internal.where_forms_a33b674cd2f7_undo(generation_id integer, point bigint) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  UPDATE cindex_internal.where_forms_a33b674cd2f7 AS t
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
  DELETE FROM cindex_internal.where_forms_a33b674cd2f7 AS t
  WHERE t._generation = generation_id AND t._offset > point;
END $body$;

-- Deletes the rows of redacted records.
CREATE OR REPLACE FUNCTION cindex_internal.where_forms_a33b674cd2f7_erase(
  generation_id integer, records jsonb, removed OUT bigint, shown OUT bigint, oldest OUT bigint,
  audiences OUT bigint[]
) LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  WITH
  gone AS (
    DELETE FROM cindex_internal.where_forms_a33b674cd2f7 AS t
    USING jsonb_populate_recordset(NULL::cindex_internal.redactions, records) AS r
    WHERE t._generation = generation_id
      AND (t._key = cindex_internal.contract_key(r.contract_id) AND r."offset" IS NULL)
    RETURNING true AS _shown, t._offset, t._audience
  )
  SELECT count(*), count(*) FILTER (WHERE gone._shown), min(gone._offset), array_agg(DISTINCT gone._audience)
  FROM gone
  INTO removed, shown, oldest, audiences;
END $body$;

-- Deletes the rows that retention has passed.
CREATE OR REPLACE FUNCTION cindex_internal.where_forms_a33b674cd2f7_expire(
  generation_id integer, after_offset bigint, through_offset bigint, removed OUT bigint, shown OUT bigint,
  oldest OUT bigint, audiences OUT bigint[]
) LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  WITH
  gone AS (
    DELETE FROM cindex_internal.where_forms_a33b674cd2f7 AS t
    WHERE (t._generation = generation_id
      AND t._offset > after_offset
      AND t._offset <= through_offset
      AND (t._archived_at_offset IS NOT NULL OR t._divulged_only))
      AND NOT (cindex_internal.absence_at(t._absences, t._offset) IS NOT NULL)
    RETURNING true AS _shown, t._offset, t._audience
  )
  SELECT count(*), count(*) FILTER (WHERE gone._shown), min(gone._offset), array_agg(DISTINCT gone._audience)
  FROM gone
  INTO removed, shown, oldest, audiences;
END $body$;

-- Ends the contracts whose archives no window read.
CREATE OR REPLACE FUNCTION cindex_internal.where_forms_a33b674cd2f7_end(generation_id integer, endings jsonb) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
AS $body$
#variable_conflict use_variable
BEGIN
  UPDATE cindex_internal.where_forms_a33b674cd2f7 AS t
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
CREATE OR REPLACE VIEW cindex_internal.where_forms_a33b674cd2f7_all AS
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
  t._absences, t._create_kept, t.owner, t._generation, t._audience, t._key, t._tie,
  true AS _shown,
  t._archived_at_offset IS NOT NULL OR t._divulged_only AS _final
FROM cindex_internal.where_forms_a33b674cd2f7 AS t
LEFT JOIN cindex_internal.audiences AS a ON a.id = t._audience AND a.generation = t._generation;

-- The view cindex.where_forms shows one generation of this.
CREATE OR REPLACE VIEW cindex_internal.where_forms_a33b674cd2f7_rows AS
SELECT
  t._offset, t._node_id, t._effective_at, t._transaction_id, t._contract_id, t._template_fqn, t._readers,
  t._observers, t._lacks, t._archived_at_offset, t._divulged_only, t._created_at_offset, t._created_node_id,
  t._created_effective_at, t._created_transaction_id,
  t._archived_at_offset IS NULL AND NOT t._divulged_only AS _live,
  t.owner, t._generation, t._audience, t._key, t._tie
FROM cindex_internal.where_forms_a33b674cd2f7_all AS t;

CREATE OR REPLACE VIEW cindex_internal.where_forms_a33b674cd2f7_scoped AS
SELECT *
FROM cindex_internal.where_forms_a33b674cd2f7_rows
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  );

-- The rows as each archived event left them.
CREATE OR REPLACE VIEW cindex_internal.where_forms_a33b674cd2f7_archived AS
SELECT
  t._offset, t._node_id, t._effective_at, t._transaction_id, t._contract_id, t._template_fqn, t._readers,
  t._observers, t._lacks, t._archived_at_offset, t._divulged_only, t._created_at_offset, t._created_node_id,
  t._created_effective_at, t._created_transaction_id,
  t._archived_at_offset IS NULL AND NOT t._divulged_only AS _live,
  t.owner, t._generation, t._audience, t._key, t._tie
FROM cindex_internal.where_forms_a33b674cd2f7_all AS t
WHERE t._archived_at_offset IS NOT NULL;

CREATE OR REPLACE VIEW cindex_internal.where_forms_a33b674cd2f7_scoped_archived AS
SELECT *
FROM cindex_internal.where_forms_a33b674cd2f7_archived
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  );

-- The rows as each created event left them.
CREATE OR REPLACE VIEW cindex_internal.where_forms_a33b674cd2f7_created AS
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
  t.owner, t._generation, t._audience, t._key, t._tie,
  t._offset AS _stored_offset
FROM cindex_internal.where_forms_a33b674cd2f7_all AS t
WHERE t._create_kept AND (NOT t._divulged_only OR t._archived_at_offset = t._created_at_offset);

CREATE OR REPLACE VIEW cindex_internal.where_forms_a33b674cd2f7_scoped_created AS
SELECT *
FROM cindex_internal.where_forms_a33b674cd2f7_created
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  );

-- One generation of where_forms as it stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.where_forms_a33b674cd2f7_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.where_forms_a33b674cd2f7_rows LANGUAGE sql STABLE AS $body$
SELECT
  coalesce(
    (cindex_internal.absence_at(t._absences, $2) ->> 'offset')::bigint,
    CASE WHEN t._offset <= $2 THEN t._offset ELSE t._created_at_offset END
  ) AS _offset,
  coalesce(
    (cindex_internal.absence_at(t._absences, $2) ->> 'node_id')::integer,
    CASE WHEN t._offset <= $2 THEN t._node_id ELSE t._created_node_id END
  ) AS _node_id,
  coalesce(
    (cindex_internal.absence_at(t._absences, $2) ->> 'effective_at')::timestamptz,
    CASE WHEN t._offset <= $2 THEN t._effective_at ELSE t._created_effective_at END
  ) AS _effective_at,
  coalesce(
    (cindex_internal.absence_at(t._absences, $2) ->> 'transaction_id')::text,
    CASE WHEN t._offset <= $2 THEN t._transaction_id ELSE t._created_transaction_id END
  ) AS _transaction_id,
  t._contract_id, t._template_fqn, t._readers, t._observers, t._lacks,
  coalesce(
    (cindex_internal.absence_at(t._absences, $2) ->> 'offset')::bigint,
    CASE WHEN t._offset <= $2 THEN t._archived_at_offset END
  ) AS _archived_at_offset,
  t._divulged_only, t._created_at_offset, t._created_node_id, t._created_effective_at,
  t._created_transaction_id,
  coalesce(
    (cindex_internal.absence_at(t._absences, $2) ->> 'offset')::bigint,
    CASE WHEN t._offset <= $2 THEN t._archived_at_offset END
  ) IS NULL
  AND NOT t._divulged_only AS _live,
  t.owner, t._generation, t._audience, t._key, t._tie
FROM cindex_internal.where_forms_a33b674cd2f7_all AS t
WHERE cindex_internal.answerable($1, $2)
  AND t._generation = $1
  AND (t._offset <= $2 OR (t._create_kept AND t._created_at_offset <= $2))
$body$;

CREATE OR REPLACE FUNCTION cindex_internal.where_forms_a33b674cd2f7_scoped_as_of(
  generation_id integer, at_offset bigint
)
RETURNS SETOF cindex_internal.where_forms_a33b674cd2f7_rows LANGUAGE sql STABLE AS $body$
SELECT *
FROM cindex_internal.where_forms_a33b674cd2f7_as_of($1, $2)
WHERE cindex_internal.sees_row(
    _readers,
    _observers,
    (SELECT cindex_internal.scope_list('cindex.parties')),
    (SELECT cindex_internal.scope_list('cindex.observers'))
  )
$body$;
