-- The rows of index paths, in one partition for each time that it is built.
CREATE TABLE IF NOT EXISTS cindex_internal.paths_32d08f21757d (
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
  nested jsonb,
  quoted_key jsonb,
  first jsonb,
  last jsonb,
  absent jsonb,
  whole jsonb,
  version text COLLATE "C",
  signatory jsonb,
  UNIQUE (_contract_id, _generation)
) PARTITION BY LIST (_generation);

-- The view cindex.paths shows one generation of this.
CREATE OR REPLACE VIEW cindex_internal.paths_32d08f21757d_rows AS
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
  nested,
  quoted_key,
  first,
  last,
  absent,
  whole,
  version,
  signatory,
  _generation
FROM cindex_internal.paths_32d08f21757d;

-- Stores the records of paths from from_offset to to_offset, up to the first transaction
-- with a record that halts the index or needs gojq.
CREATE OR REPLACE FUNCTION cindex_internal.paths_32d08f21757d_refresh(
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
  -- where: .template_fqn == "app:Main:Iou"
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
        ARRAY (SELECT DISTINCT party COLLATE "C" FROM unnest(e.signatories || e.observers) AS party ORDER BY 1) AS _readers,
        coalesce(e.observers, '{}') AS _observers,
        NULL::bigint AS _archived_at_offset,
        coalesce(e.divulged_only, false) AS _divulged_only,
        e.created_at_offset AS _created_at_offset,
        (e.create_event_id).node_id AS _created_node_id,
        e.created_effective_at AS _created_effective_at,
        transaction_ids ->> e.created_at_ix::text AS _created_transaction_id,
        e.archived_at_offset AS _archive_offset,
        (e.archive_event_id).node_id AS _archive_node_id,
        e.archived_effective_at AS _archive_effective_at,
        transaction_ids ->> e.archived_at_ix::text AS _archive_transaction_id,
        e.archived_at_offset AS _archive_archived_at_offset,
        'created' AS _event_type,
        e.package_version,
        e.payload #> '{}' AS payload,
        e.signatories,
        e.template_fqn
      FROM creates('app:Main:Iou', from_offset, to_offset) AS e
      WHERE (from_offset IS NULL OR (e.created_at_offset >= from_offset AND e.created_at_offset <= to_offset))
        AND e.redaction_id IS NULL
        AND e.template_fqn = 'app:Main:Iou'
        AND NOT EXISTS (
          SELECT
          FROM cindex_internal.redactions AS erased
          WHERE erased.contract_id = e.contract_id AND erased."offset" IS NULL
        )
      UNION ALL
      SELECT
        e.archived_at_offset AS _offset,
        (e.archive_event_id).node_id AS _node_id,
        e.archived_effective_at AS _effective_at,
        transaction_ids ->> e.archived_at_ix::text AS _transaction_id,
        e.contract_id COLLATE "C" AS _contract_id,
        e.template_fqn COLLATE "C" AS _template_fqn,
        ARRAY (SELECT DISTINCT party COLLATE "C" FROM unnest(e.signatories || e.observers) AS party ORDER BY 1) AS _readers,
        coalesce(e.observers, '{}') AS _observers,
        e.archived_at_offset AS _archived_at_offset,
        coalesce(e.divulged_only, false) AS _divulged_only,
        e.created_at_offset AS _created_at_offset,
        (e.create_event_id).node_id AS _created_node_id,
        e.created_effective_at AS _created_effective_at,
        transaction_ids ->> e.created_at_ix::text AS _created_transaction_id,
        e.archived_at_offset AS _archive_offset,
        (e.archive_event_id).node_id AS _archive_node_id,
        e.archived_effective_at AS _archive_effective_at,
        transaction_ids ->> e.archived_at_ix::text AS _archive_transaction_id,
        e.archived_at_offset AS _archive_archived_at_offset,
        'archived' AS _event_type,
        e.package_version,
        e.payload #> '{}' AS payload,
        e.signatories,
        e.template_fqn
      FROM archives('app:Main:Iou', from_offset, to_offset) AS e
      WHERE (from_offset IS NULL
        OR (e.archived_at_offset >= from_offset AND e.archived_at_offset <= to_offset))
        AND e.redaction_id IS NULL
        AND e.template_fqn = 'app:Main:Iou'
        AND ((transaction_ids ? e.created_at_ix::text) IS NOT TRUE
        AND NOT EXISTS (
          SELECT
          FROM cindex_internal.redactions AS erased
          WHERE erased.contract_id = e.contract_id AND erased."offset" IS NULL
        ))
    ) AS events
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
      r._archive_offset,
      r._archive_node_id,
      r._archive_effective_at,
      r._archive_transaction_id,
      r._archive_archived_at_offset,
      r._event_type,
      -- nested = .payload.terms.unit
      nullif(step_1.unit, 'null') AS nested,
      -- quoted_key = .payload.meta["example.org/note"]
      nullif(step_1.note, 'null') AS quoted_key,
      -- first = .payload.tags[0]
      nullif(step_2.element[1], 'null') AS first,
      -- last = .payload.tags[-1]
      nullif(step_2.element_2[1], 'null') AS last,
      -- absent = .payload.no.such.key
      nullif(step_1.key, 'null') AS absent,
      -- whole = .payload.terms
      nullif(step_1.terms, 'null') AS whole,
      -- version = .package_version
      r.package_version AS version,
      -- signatory = .signatories[0]
      nullif(step_1.element[1], 'null') AS signatory,
      -- The first thing that failed, if anything did.
      CASE
        WHEN step_1.unit IS NULL THEN cindex_internal.jq_failure(
          'nested',
          cindex_internal.jq_get_error(r.payload, 'terms', 'unit')
        )
        WHEN step_1.note IS NULL THEN cindex_internal.jq_failure(
          'quoted_key',
          cindex_internal.jq_get_error(r.payload, 'meta', 'example.org/note')
        )
        WHEN step_2.element[1] IS NULL THEN cindex_internal.jq_failure(
          'first',
          CASE
            WHEN step_1.tags IS NULL THEN cindex_internal.jq_get_error(r.payload, 'tags')
            ELSE step_2.element
          END
        )
        WHEN step_2.element_2[1] IS NULL THEN cindex_internal.jq_failure(
          'last',
          CASE
            WHEN step_1.tags IS NULL THEN cindex_internal.jq_get_error(r.payload, 'tags')
            ELSE step_2.element_2
          END
        )
        WHEN step_1.key IS NULL THEN cindex_internal.jq_failure(
          'absent',
          cindex_internal.jq_get_error(r.payload, 'no', 'such', 'key')
        )
        WHEN step_1.terms IS NULL THEN cindex_internal.jq_failure(
          'whole',
          cindex_internal.jq_get_error(r.payload, 'terms')
        )
        WHEN step_1.element[1] IS NULL THEN cindex_internal.jq_failure('signatory', step_1.element)
        ELSE NULL::jsonb
      END AS _failure
    FROM records AS r
    CROSS JOIN LATERAL (
      SELECT
        cindex_internal.jq_field(r.payload, 'terms', 'unit') AS unit,
        cindex_internal.jq_field(r.payload, 'meta', 'example.org/note') AS note,
        cindex_internal.jq_field(r.payload, 'tags') AS tags,
        cindex_internal.jq_field(r.payload, 'no', 'such', 'key') AS key,
        cindex_internal.jq_field(r.payload, 'terms') AS terms,
        cindex_internal.jq_nth(coalesce(to_jsonb(r.signatories), 'null'), '0'::jsonb) AS element
      OFFSET 0
    ) AS step_1
    CROSS JOIN LATERAL (
      SELECT
        cindex_internal.jq_nth(step_1.tags, '0'::jsonb) AS element,
        cindex_internal.jq_nth(step_1.tags, '-1'::jsonb) AS element_2
      OFFSET 0
    ) AS step_2
    WHERE r.template_fqn = 'app:Main:Iou'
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
  noted_archives AS (
    INSERT INTO cindex_internal.problems (
      generation, "offset", node_id, contract_id, template_fqn, event_type, readers, failure
    )
    SELECT
      generation_id AS generation,
      d._archive_offset AS "offset",
      d._archive_node_id AS node_id,
      d._contract_id AS contract_id,
      d._template_fqn AS template_fqn,
      'archived' AS event_type,
      d._readers AS readers,
      d._failure AS failure
    FROM documents AS d
    WHERE d._failure IS NOT NULL
      AND NOT (d._failure ? 'deferred')
      AND d._archived_at_offset IS NULL
      AND d._archive_offset <= to_offset
  ),
  stored AS (
    INSERT INTO cindex_internal.paths_32d08f21757d AS t (
      _generation, _offset, _node_id, _effective_at, _transaction_id, _contract_id, _template_fqn, _readers,
      _observers, _archived_at_offset, _divulged_only, _created_at_offset, _created_node_id,
      _created_effective_at, _created_transaction_id, nested, quoted_key, first, last, absent, whole, version,
      signatory, _create_kept
    )
    SELECT DISTINCT ON (d._contract_id)
      generation_id AS _generation,
      CASE WHEN d._archive_offset < (TABLE stop) THEN d._archive_offset ELSE d._offset END AS _offset,
      CASE WHEN d._archive_offset < (TABLE stop) THEN d._archive_node_id ELSE d._node_id END AS _node_id,
      CASE WHEN d._archive_offset < (TABLE stop) THEN d._archive_effective_at ELSE d._effective_at END AS _effective_at,
      CASE WHEN d._archive_offset < (TABLE stop) THEN d._archive_transaction_id ELSE d._transaction_id END AS _transaction_id,
      d._contract_id,
      d._template_fqn,
      d._readers,
      d._observers,
      CASE
        WHEN d._archive_offset < (TABLE stop) THEN d._archive_archived_at_offset
        ELSE d._archived_at_offset
      END AS _archived_at_offset,
      d._divulged_only,
      d._created_at_offset,
      d._created_node_id,
      d._created_effective_at,
      d._created_transaction_id,
      d.nested,
      d.quoted_key,
      d.first,
      d.last,
      d.absent,
      d.whole,
      d.version,
      d.signatory,
      d._archived_at_offset IS NULL AS _create_kept
    FROM documents AS d
    WHERE d._failure IS NULL AND d._offset < (TABLE stop)
    ORDER BY d._contract_id, d._archived_at_offset
    ON CONFLICT (_contract_id, _generation) DO UPDATE
    SET
      _offset = excluded._offset,
      _node_id = excluded._node_id,
      _effective_at = excluded._effective_at,
      _transaction_id = excluded._transaction_id,
      _archived_at_offset = excluded._archived_at_offset
    WHERE excluded._archived_at_offset IS NOT NULL
    RETURNING
      NOT t._create_kept OR t._created_at_offset >= from_offset AS is_new,
      CASE WHEN NOT t._create_kept THEN t._contract_id END AS orphan,
      t._effective_at
  )
  SELECT
    (TABLE stop),
    count(*) FILTER (WHERE is_new),
    array_agg(orphan) FILTER (WHERE orphan IS NOT NULL),
    max(_effective_at)
  FROM stored
  INTO stop_offset, added, orphans, matched_at;
END $body$;

-- One generation of paths as it stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.paths_32d08f21757d_as_of(generation_id integer, at_offset bigint)
RETURNS SETOF cindex_internal.paths_32d08f21757d_rows LANGUAGE sql STABLE AS $body$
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
  t.nested,
  t.quoted_key,
  t.first,
  t.last,
  t.absent,
  t.whole,
  t.version,
  t.signatory,
  t._generation
FROM cindex_internal.paths_32d08f21757d AS t
WHERE cindex_internal.answerable($1, $2)
  AND t._generation = $1
  AND (t._offset <= $2 OR (t._create_kept AND t._created_at_offset <= $2))
$body$;
