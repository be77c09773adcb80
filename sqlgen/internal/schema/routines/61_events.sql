-- Events are derived from rows. Stage 0 is a create, 1 an exercise and 2 an archive.

-- Gives a definition its _events view, and _heard, which holds those that meet the scope's condition.
CREATE OR REPLACE FUNCTION cindex_internal.install_events(d cindex_internal.definitions, seen text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  -- A branch with a WHERE of its own would be planned apart, and sorted whole for each page.
  branch CONSTANT text := 'SELECT %1$s AS _stage, _offset AS _stored_offset, %4$s AS _happened, _generation, %2$s FROM cindex_internal.%3$I';
  stored text;
  at_create text;
  events text;
BEGIN
  IF to_regclass(format('cindex_internal.%I', d.id || '_events')) IS NOT NULL THEN
    RETURN;
  END IF;
  SELECT string_agg(quote_ident(c.held), ', ' ORDER BY c.place),
    string_agg(format('%s AS %I', CASE c.held
      WHEN '_offset' THEN '_created_at_offset'
      WHEN '_node_id' THEN '_created_node_id'
      WHEN '_effective_at' THEN '_created_effective_at'
      WHEN '_transaction_id' THEN '_created_transaction_id'
      WHEN '_archived_at_offset' THEN 'NULL::bigint'
      ELSE quote_ident(coalesce(own.created_name, c.held)) END, c.held), ', ' ORDER BY c.place)
  INTO stored, at_create
  FROM (SELECT e.value ->> 'sql_name', e.place FROM jsonb_array_elements(d.columns) WITH ORDINALITY AS e (value, place)) AS c (held, place)
  LEFT JOIN cindex_internal.columns_of(d) AS own USING (held);
  -- A divulged contract is never seen to end, so its create is no event. One that lives
  -- within a single transaction has the same mark, and does end.
  events := CASE WHEN cindex_internal.holds_contracts(d.kind)
    THEN format(branch, 0, at_create, d.id, '_create_kept AND (NOT _divulged_only OR _archived_at_offset = _created_at_offset)')
      || ' UNION ALL ' || format(branch, 2, stored, d.id, '_archived_at_offset IS NOT NULL')
    ELSE format(branch, CASE d.kind WHEN 'creates' THEN 0 WHEN 'exercises' THEN 1 ELSE 2 END, stored, d.id, 'true') END;
  EXECUTE format('CREATE VIEW cindex_internal.%I AS SELECT * FROM (%s) AS e WHERE _happened', d.id || '_events', events);
  EXECUTE format('CREATE VIEW cindex_internal.%I AS SELECT * FROM cindex_internal.%I WHERE %s', d.id || '_heard', d.id || '_events', seen);
END $$;

-- Whether the source knows none of a served index's names, in the caller's snapshot. If so, the index lacks no record
-- so far. Its state cannot tell: that is only as new as its last try. A source that is out of reach knows no name.
CREATE OR REPLACE FUNCTION cindex_internal.names_unknown(index_name text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog SET lock_timeout = '500ms' AS $$
DECLARE
  d cindex_internal.definitions;
BEGIN
  SELECT (cindex_internal.definition_of(g)).* INTO d FROM cindex_internal.generations AS g
  WHERE g.index_name = names_unknown.index_name AND g.role = 'serving';
  PERFORM cindex_internal.open_source(d.source);
  RETURN d.names IS NOT NULL AND cardinality(cindex_internal.known_names(d.kind, d.names)) = 0;
EXCEPTION
  WHEN SQLSTATE 'CX001' OR insufficient_privilege OR undefined_table THEN
    RETURN true;
  WHEN lock_not_available THEN
    RAISE 'PQS is changing its tables' USING ERRCODE = 'serialization_failure';
END $$;
