-- What readers of events are told of records that are about to be erased. Those are given as erase takes them.

-- The condition that a row of a generation is one of those records.
CREATE OR REPLACE FUNCTION cindex_internal.among_records(g cindex_internal.generations, records jsonb) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT CASE WHEN exercises
    THEN format('_offset = ANY (%L::bigint[]) AND concat(_offset, %L, _node_id, %2$L, _contract_id) = ANY (%L::text[])',
      array_agg(r."offset"), ':', array_agg(concat(r."offset", ':', r.node_id, ':', r.contract_id)))
    ELSE format('_key = ANY (%L)', array_agg(cindex_internal.contract_key(r.contract_id))) END
  FROM jsonb_to_recordset(records) AS r (contract_id text, "offset" bigint, node_id integer),
    LATERAL (SELECT cindex_internal.records_of(cindex_internal.definition_of(g)) = 'exercises') AS kind (exercises)
  WHERE (r."offset" IS NOT NULL) = exercises AND cindex_internal.records_of(cindex_internal.definition_of(g)) <> 'transactions' GROUP BY exercises
$$;

-- The archives that the source has, and a generation has yet to read, of the live contracts for which a condition holds.
CREATE OR REPLACE FUNCTION cindex_internal.unread_archives(g cindex_internal.generations, condition text) RETURNS cindex_internal.event[]
LANGUAGE plpgsql SET search_path = pg_catalog SET lock_timeout = '500ms' AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  creates cindex_internal.event[];
BEGIN
  EXECUTE format('SELECT ARRAY(SELECT e::cindex_internal.event FROM (%s) AS e WHERE e.contract_id IN (SELECT _contract_id FROM %s AS t WHERE NOT _final AND %s))',
    cindex_internal.events_of(g, condition), cindex_internal.rows_of(g), condition) INTO creates;
  IF cardinality(creates) = 0 THEN
    RETURN NULL;
  END IF;
  PERFORM cindex_internal.open_source(d.source);
  RETURN ARRAY(
    SELECT (e.row_key, 2, c.archived_at_offset, (c.archive_event_id).node_id, e.contract_id, t.transaction_id, c.archived_effective_at,
      e.template_fqn, e.readers, e.observers, e.ordinal, e.hashes)::cindex_internal.event
    FROM unnest(creates) AS e, LATERAL (SELECT * FROM lookup_contract(e.contract_id COLLATE "default") LIMIT 1) AS c
    JOIN transactions AS t ON t."offset" = c.archived_at_offset WHERE c.archived_at_offset > g."offset");
EXCEPTION WHEN SQLSTATE 'CX001' OR insufficient_privilege OR undefined_table THEN
  -- Erasing must not wait for a source that is gone. Those rows are retracted.
  RETURN NULL;
END $$;

-- Logs the end of the rows, and leaves only digests of the records' parties in the log.
CREATE OR REPLACE FUNCTION cindex_internal.log_erasure(g cindex_internal.generations, records jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  condition CONSTANT text := cindex_internal.among_records(g, records);
BEGIN
  IF condition IS NOT NULL AND g."offset" IS NOT NULL THEN
    PERFORM cindex_internal.log_changes(g,
      format('%s UNION ALL SELECT * FROM unnest(%L::cindex_internal.event[])', cindex_internal.events_of(g, condition), cindex_internal.unread_archives(g, condition)),
      NULL, 'redacted', NULL);
  END IF;
  UPDATE cindex_internal.corrections AS c
  SET masked = true, readers = cindex_internal.party_digests(readers), observers = cindex_internal.party_digests(observers)
  FROM jsonb_to_recordset(records) AS r (contract_id text, "offset" bigint, node_id integer),
    coalesce(r."offset"::text || ':' || r.node_id::text, r.contract_id) AS erased (row_key)
  -- The range has the keys of a record's items too.
  WHERE NOT masked AND c.row_key >= erased.row_key AND c.row_key < erased.row_key || '$'
    AND c.row_key = erased.row_key || CASE WHEN c.ordinal > 0 THEN '#' || c.ordinal::text ELSE '' END;
END $$;
