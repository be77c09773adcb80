-- Handing the rows that PQS has pruned on to the next generation.

-- The FROM and WHERE that find, as o, the rows of old that new could not read from PQS. A contract whose archive is lost
-- can stand anywhere. So can one that PQS pruned before a reset lowered its mark.
CREATE OR REPLACE FUNCTION cindex_internal.pruned_rows(old cindex_internal.generations, new cindex_internal.generations) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT format('FROM %s AS o WHERE (o._offset BETWEEN %s AND %s OR o._node_id = -1%s)', cindex_internal.rows_of(old), coalesce(n.start_offset, 0), coalesce(lost, -1),
      CASE WHEN cindex_internal.holds_contracts(o) THEN format(
        ' OR CASE WHEN o._final AND o._created_at_offset BETWEEN %s AND %s THEN NOT EXISTS (SELECT FROM lookup_contract(o._contract_id COLLATE "default")) END',
        coalesce(n.start_offset, 0), coalesce(lost, -1)) END)
    -- A live contract is still in PQS, if we can be sure that it is live.
    || CASE WHEN cindex_internal.holds_contracts(o) AND old."offset" >= lost AND old.state <> 'gap' THEN ' AND o._final' ELSE '' END
    || CASE WHEN o.shape -> 'name' = n.shape -> 'name' THEN format(
      ' AND NOT EXISTS (SELECT FROM %s AS n WHERE %s AND n._node_id <> -1)'
      ' AND NOT EXISTS (SELECT FROM (SELECT "offset", node_id, contract_id FROM cindex_internal.rejects WHERE generation = %s)'
      ' AS n (_offset, _node_id, _contract_id) WHERE %2$s)',
      cindex_internal.rows_of(new), cindex_internal.same_row(n), new.id) ELSE '' END
  FROM cindex_internal.definition_of(old) AS o, cindex_internal.definition_of(new) AS n, cindex_internal.inexact_through(new.id) AS lost
$$;

-- The reason why old's rows cannot stand in new as they are, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.carry_obstacle(old cindex_internal.generations, new cindex_internal.generations) RETURNS jsonb
LANGUAGE sql STABLE AS $$
  SELECT CASE
    WHEN (o.shape -> 'name', o.source) <> (n.shape -> 'name', n.source) THEN cindex_internal.reason('source_changed')
    -- Other items have other numbers, so they are as unlike as the rows of another source.
    WHEN o.plan ->> 'each' IS DISTINCT FROM n.plan ->> 'each' OR cindex_internal.parameter_changed(n.plan ->> 'each', old, new)
      THEN cindex_internal.reason('source_changed', jsonb_build_object('key', 'each'))
    WHEN o.plan ->> 'where' <> n.plan ->> 'where' THEN cindex_internal.reason('where_changed')
    WHEN o.plan ? 'witnesses' <> n.plan ? 'witnesses' THEN cindex_internal.reason('readers_changed')
    WHEN cindex_internal.parameter_changed(n.plan ->> 'where', old, new) THEN cindex_internal.reason('where_parameter_changed')
    ELSE (
      SELECT cindex_internal.reason('column_redefined', jsonb_build_object('column', min(nc.name)))
      FROM cindex_internal.columns_of(n) AS nc JOIN cindex_internal.columns_of(o) AS oc USING (name)
      WHERE (nc.expression, nc.type) NOT IN (SELECT c.expression, c.type FROM cindex_internal.columns_of(o) AS c)
        OR cindex_internal.parameter_changed(nc.expression, old, new)
      HAVING count(*) > 0)
  END
  FROM cindex_internal.definition_of(old) AS o, cindex_internal.definition_of(new) AS n
$$;

-- The filter's columns in new whose expressions old has too, each with its column in old.
-- of_create marks a column that keeps the create's value.
CREATE OR REPLACE FUNCTION cindex_internal.shared_columns(old cindex_internal.generations, new cindex_internal.generations)
RETURNS TABLE (target text, origin text, of_create boolean)
LANGUAGE sql STABLE AS $$
  SELECT DISTINCT ON (pair.target) pair.*
  FROM cindex_internal.columns_of(cindex_internal.definition_of(new)) AS n
  JOIN cindex_internal.columns_of(cindex_internal.definition_of(old)) AS o USING (expression, type),
  LATERAL (VALUES (n.held, o.held, false), (n.created_name, coalesce(o.created_name, o.held), true)) AS pair (target, origin, of_create)
  WHERE pair.target IS NOT NULL AND NOT cindex_internal.parameter_changed(expression, old, new)
$$;

-- Squashing and seeding move the creates of live contracts, and pruning takes the first stays of those that have moved. The old rows still know where they were.
CREATE OR REPLACE FUNCTION cindex_internal.restore_creates(old cindex_internal.generations, new cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(new);
  created CONSTANT text[] := cindex_internal.texts(d.shape -> 'create_position');
  ended CONSTANT text := d.shape ->> 'ended_by';
  assignments text;
BEGIN
  IF NOT cindex_internal.stores_creates(d) THEN
    RETURN;
  END IF;
  UPDATE cindex_internal.rejects AS n SET "offset" = o."offset", node_id = o.node_id FROM cindex_internal.rejects AS o
  WHERE (n.generation, o.generation, n.event_type, o.event_type) = (new.id, old.id, 'created', 'created')
    AND (n.contract_id, n.template_fqn) = (o.contract_id, o.template_fqn) AND o."offset" < n."offset" AND n."offset" <= cindex_internal.inexact_through(new.id)
    AND NOT EXISTS (
      SELECT FROM cindex_internal.rejects AS taken WHERE (taken.generation, taken."offset", taken.node_id, taken.contract_id) = (new.id, o."offset", o.node_id, o.contract_id));
  -- A contract can have ended in old and be live in new, if a reset undid its archive.
  SELECT string_agg(format('%I = CASE WHEN o._lacks IS NOT NULL AND o.%I IS NULL THEN n.%1$I %3$s END', target, origin, CASE
    WHEN of_create OR ended IS NULL THEN format('ELSE o.%I', origin)
    ELSE format('WHEN n.%1$I IS NULL THEN o.%2$I WHEN n.%1$I = o.%1$I THEN o.%3$I ELSE n.%4$I', ended, at_create, origin, target) END), ', ')
  INTO assignments FROM (
    SELECT s.target, s.origin, s.of_create, coalesce(o.created_name, s.origin)
    FROM cindex_internal.shared_columns(old, new) AS s LEFT JOIN cindex_internal.columns_of(cindex_internal.definition_of(old)) AS o ON o.held = s.origin
    UNION SELECT name, name, name = ANY (created), at_create FROM unnest(cindex_internal.texts(d.shape -> 'position') || created, created || created) AS p (name, at_create)
  ) AS pairs (target, origin, of_create, at_create);
  IF ended IS NOT NULL THEN
    assignments := assignments || $q$, _absences = CASE WHEN o._absences IS NULL THEN n._absences ELSE nullif(coalesce(cindex_internal.with_steps(
      cindex_internal.absences_through(o._absences, n._created_at_offset - 1), '[]', 0, n._created_at_offset, NULL), '[]') || coalesce(n._absences, '[]'), '[]') END$q$;
  END IF;
  EXECUTE format('UPDATE %s AS n SET %s FROM cindex_internal.%I AS o WHERE n._generation = $1 AND n._key = o._key AND (n.%4$I <= $2 OR %7$s) '
    'AND (o.%4$I < n.%4$I OR o.%4$I = n.%4$I AND n.%5$I IS NULL) AND %6$s',
    cindex_internal.object(d.objects, 'table'), assignments, cindex_internal.partition_name(old), created[1], created[3],
    concat_ws(' AND ', 'true', CASE WHEN ended IS NOT NULL THEN 'o._create_kept >= n._create_kept AND (n._divulged_only OR o._divulged_only IS NOT TRUE)' END, CASE WHEN d.shape ? 'items' THEN 'o._item = n._item' END),
    CASE WHEN cindex_internal.has_stays() THEN format('o.%1$I <= $2 AND NOT EXISTS (SELECT FROM __contracts(NULL) AS s '
      'WHERE s.activated_at_ix = (SELECT t.ix FROM transactions AS t WHERE t."offset" = o.%1$I) AND cindex_internal.contract_key(s.contract_id) = o._key OFFSET 0)', created[1]) ELSE 'false' END)
  USING new.id, cindex_internal.inexact_through(new.id);
END $$;

-- The expression for the columns of new that a row o of old has no values for.
CREATE OR REPLACE FUNCTION cindex_internal.lacking_columns(old cindex_internal.generations, new cindex_internal.generations) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT format('nullif(ARRAY(SELECT c.held FROM unnest(%L::text[], %L::text[]) AS c (held, origin) '
    'WHERE c.origin = %L OR c.origin = ANY (o._lacks)), ARRAY[]::text[])', array_agg(own.held), array_agg(coalesce(s.origin, '')), '')
  FROM cindex_internal.columns_of(cindex_internal.definition_of(new)) AS own LEFT JOIN cindex_internal.shared_columns(old, new) AS s ON s.target = own.held
$$;

-- Copies the pruned rows and rejects of old into new. A column keeps its values
-- if its expression is one of old's, and is NULL otherwise.
CREATE OR REPLACE FUNCTION cindex_internal.carry_rows(old cindex_internal.generations, new cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  n CONSTANT cindex_internal.definitions := cindex_internal.definition_of(new);
  lost CONSTANT bigint := cindex_internal.inexact_through(new.id);
  targets text[];
  origins text;
BEGIN
  SELECT array_agg(target), string_agg(CASE target WHEN '_lacks' THEN cindex_internal.lacking_columns(old, new) ELSE 'o.' || quote_ident(origin) END, ', ')
  INTO targets, origins FROM (
    SELECT c ->> 'name', c ->> 'name' FROM jsonb_array_elements(n.shape -> 'columns') AS c
    UNION ALL SELECT c.target, c.origin FROM cindex_internal.shared_columns(old, new) AS c
  ) AS pairs (target, origin);
  IF cindex_internal.holds_contracts(n) THEN
    -- Where new had to guess at an archive, old knows better.
    EXECUTE format('DELETE FROM %s WHERE _generation = %s AND _node_id = -1 AND _key IN (SELECT o._key %s)',
      cindex_internal.object(n.objects, 'table'), new.id, cindex_internal.pruned_rows(old, new));
  END IF;
  PERFORM cindex_internal.insert_rows(n, array_append(targets, '_generation'), format('SELECT %s, %s %s', origins, new.id, cindex_internal.pruned_rows(old, new)));
  EXECUTE format($q$
    INSERT INTO cindex_internal.rejects
    SELECT $1, "offset", node_id, contract_id, template_fqn, event_type, readers, column_name, error
    FROM cindex_internal.rejects, LATERAL (SELECT "offset", node_id, contract_id) AS o (_offset, _node_id, _contract_id)
    WHERE generation = $2 AND "offset" BETWEEN $3 AND $4
      AND NOT EXISTS (SELECT FROM %s AS n WHERE %s AND n._offset >= o._offset)
      AND NOT EXISTS (SELECT FROM cindex_internal.rejects AS n WHERE $5 AND (n.generation, n.contract_id) = ($1, o._contract_id)
        AND n.event_type = rejects.event_type)
    ON CONFLICT DO NOTHING
  $q$, cindex_internal.rows_of(new), cindex_internal.same_row(n))
  USING new.id, old.id, coalesce(n.start_offset, 0), lost, cindex_internal.records_of(n) = 'creates';
  IF old."offset" < lost OR old.state = 'gap' THEN
    PERFORM cindex_internal.end_vanished(new, lost);
  END IF;
  PERFORM cindex_internal.recount(new);
END $$;

-- The columns that some rows of a generation lack, within a range of offsets.
CREATE OR REPLACE FUNCTION cindex_internal.lacked_in(g cindex_internal.generations, span int8range) RETURNS SETOF text
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY EXECUTE format('SELECT DISTINCT unnest(_lacks) FROM cindex_internal.%I WHERE _offset >= $1 AND _offset < $2', cindex_internal.partition_name(g))
  USING lower(span), upper(span);
END $$;

-- Says of new that it has every pruned row that old had, with the columns that those came without, and old's gaps.
CREATE OR REPLACE FUNCTION cindex_internal.carry_coverage(old cindex_internal.generations, new cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  lost CONSTANT bigint := cindex_internal.inexact_through(new.id);
  -- A gap of old's can reach up to the next transaction, and the contracts that ended in it stand at its end.
  pruned CONSTANT int8range := cindex_internal.offsets(NULL, greatest(lost, (
    SELECT max(through) FROM cindex_internal.gaps
    WHERE generation = old.id AND through < (SELECT t."offset" FROM transactions AS t WHERE t."offset" > lost ORDER BY t."offset" LIMIT 1))));
  c cindex_internal.coverage;
BEGIN
  PERFORM cindex_internal.uncover(new.id, -1);
  FOR c IN SELECT * FROM cindex_internal.coverage WHERE generation = old.id AND origin <> 'expired' LOOP
    PERFORM cindex_internal.cover(new.id, c.offsets * pruned, CASE c.origin WHEN 'exact' THEN 'carried' ELSE c.origin END,
      -- The rows that retention has removed are still in the bases, without what they lacked.
      CASE WHEN c.origin IN ('exact', 'carried') THEN ARRAY(
        SELECT cindex_internal.lacked_in(new, c.offsets * pruned)
        UNION SELECT s.target FROM cindex_internal.shared_columns(old, new) AS s WHERE s.origin = ANY (c.lacks) AND NOT s.of_create) END);
  END LOOP;
  PERFORM cindex_internal.cover(new.id, cindex_internal.offsets(old."offset", lost), 'missing');
END $$;

-- The highest offset at which a generation has a row that the open source lacks.
CREATE OR REPLACE FUNCTION cindex_internal.last_pruned_row(g cindex_internal.generations) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  records CONSTANT text := cindex_internal.records_of(cindex_internal.definition_of(g));
  highest bigint;
BEGIN
  IF records = 'transactions' THEN
    EXECUTE format('SELECT max(o._offset) FROM %s AS o WHERE NOT EXISTS (SELECT FROM transactions AS t WHERE t."offset" = o._offset)', cindex_internal.rows_of(g)) INTO highest;
    RETURN highest;
  END IF;
  EXECUTE format('SELECT max(o._offset) FROM %s AS o WHERE NOT EXISTS (SELECT FROM %I(NULL, %s, %s) AS e WHERE %s)',
    cindex_internal.rows_of(g), records, oldest_offset(), latest_offset(),
    'e.contract_id = o._contract_id COLLATE "default"' || CASE records WHEN 'exercises' THEN ' AND e.exercised_at_offset = o._offset' ELSE '' END)
  INTO highest;
  RETURN highest;
END $$;
