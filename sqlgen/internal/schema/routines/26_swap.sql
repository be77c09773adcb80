-- Replacing the generation that serves an index, without losing rows that PQS has pruned.

CREATE OR REPLACE FUNCTION cindex_internal.same_row(kind text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
  SELECT CASE kind WHEN 'exercises' THEN '(n._offset, n._node_id) = (o._offset, o._node_id)' ELSE 'n._contract_id = o._contract_id' END
$$;

-- The FROM and WHERE that find, as o, the rows of old that new could not read from PQS.
CREATE OR REPLACE FUNCTION cindex_internal.pruned_rows(old cindex_internal.generations, new cindex_internal.generations) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT format('FROM cindex_internal.%I AS o WHERE o._offset BETWEEN %s AND %s',
      cindex_internal.partition_name(old), coalesce(n.start_offset, 0), new.tolerated)
    -- A live contract is still in PQS, if we can be sure that it is live.
    || CASE WHEN cindex_internal.holds_contracts(o.kind) AND NOT o.plan ? 'skips_archives' AND old."offset" >= new.tolerated
      THEN ' AND (o._archived_at_offset IS NOT NULL OR o._divulged_only)' ELSE '' END
    || CASE WHEN o.kind = n.kind THEN format(
      ' AND NOT EXISTS (SELECT FROM cindex_internal.%I AS n WHERE %s)'
      ' AND NOT EXISTS (SELECT FROM (SELECT "offset", node_id, contract_id FROM cindex_internal.rejects WHERE generation = %s)'
      ' AS n (_offset, _node_id, _contract_id) WHERE %2$s)',
      cindex_internal.partition_name(new), cindex_internal.same_row(n.kind), new.id) ELSE '' END
  FROM cindex_internal.definition_of(old) AS o, cindex_internal.definition_of(new) AS n
$$;

-- What keeps old's rows from standing in new as they are, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.carry_obstacle(old cindex_internal.generations, new cindex_internal.generations) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT CASE
    WHEN (o.kind, o.source) <> (n.kind, n.source) THEN 'the source changed'
    WHEN o.plan ->> 'where' <> n.plan ->> 'where' THEN '`where` changed'
    ELSE (
      SELECT format('column %s was redefined', to_jsonb(min(nc.name)))
      FROM cindex_internal.columns_of(n) AS nc JOIN cindex_internal.columns_of(o) AS oc USING (name)
      WHERE (nc.expression, nc.type) NOT IN (SELECT c.expression, c.type FROM cindex_internal.columns_of(o) AS c)
      HAVING count(*) > 0)
  END
  FROM cindex_internal.definition_of(old) AS o, cindex_internal.definition_of(new) AS n
$$;

-- Squashing and seeding move the creates of live contracts. The old rows still know where they were.
CREATE OR REPLACE FUNCTION cindex_internal.restore_creates(old cindex_internal.generations, new cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  kind CONSTANT text := (cindex_internal.definition_of(new)).kind;
  statement CONSTANT text := $q$
    UPDATE cindex_internal.%I AS n SET (%s) = (%s) FROM cindex_internal.%I AS o
    WHERE n._generation = $1 AND n._contract_id = o._contract_id AND %s$q$;
BEGIN
  IF cindex_internal.holds_contracts(kind) THEN
    EXECUTE format(statement, new.definition,
      '_created_at_offset, _created_node_id, _created_effective_at, _created_transaction_id',
      'o._created_at_offset, o._created_node_id, o._created_effective_at, o._created_transaction_id',
      cindex_internal.partition_name(old), 'n._created_at_offset <= $2 AND o._created_at_offset < n._created_at_offset')
    USING new.id, new.tolerated;
  END IF;
  IF kind <> 'exercises' THEN
    EXECUTE format(statement, new.definition,
      '_offset, _node_id, _effective_at, _transaction_id', 'o._offset, o._node_id, o._effective_at, o._transaction_id',
      cindex_internal.partition_name(old), 'n._offset <= $2 AND o._offset < n._offset'
        || CASE WHEN cindex_internal.holds_contracts(kind) THEN ' AND n._archived_at_offset IS NULL' ELSE '' END)
    USING new.id, new.tolerated;
  END IF;
END $$;

-- Copies the pruned rows of old into new. A column keeps its values if its expression is one of old's, and is NULL otherwise.
CREATE OR REPLACE FUNCTION cindex_internal.carry_rows(old cindex_internal.generations, new cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  o CONSTANT cindex_internal.definitions := cindex_internal.definition_of(old);
  n CONSTANT cindex_internal.definitions := cindex_internal.definition_of(new);
  targets text;
  origins text;
BEGIN
  WITH matched AS (
    SELECT DISTINCT ON (nc.held) nc.held, nc.created_name, oc.held AS old_held, coalesce(oc.created_name, oc.held) AS old_created
    FROM cindex_internal.columns_of(n) AS nc JOIN cindex_internal.columns_of(o) AS oc USING (expression, type)
  ), pairs (target, origin) AS (
    SELECT c.name, c.name FROM jsonb_to_recordset(n.columns) AS c (name text) WHERE starts_with(c.name, '_')
    UNION ALL SELECT '_create_kept', '_create_kept' WHERE cindex_internal.holds_contracts(n.kind)
    UNION ALL SELECT held, old_held FROM matched
    UNION ALL SELECT created_name, old_created FROM matched WHERE created_name IS NOT NULL
  )
  SELECT string_agg(quote_ident(target), ', '), string_agg('o.' || quote_ident(origin), ', ') INTO targets, origins FROM pairs;
  EXECUTE format('INSERT INTO cindex_internal.%I (_generation, %s) SELECT %s, %s %s',
    n.id, targets, new.id, origins, cindex_internal.pruned_rows(old, new));
  IF old."offset" < new.tolerated THEN
    PERFORM cindex_internal.open_source(n.source);
    PERFORM cindex_internal.repair_live_set(new, new.tolerated);
  END IF;
  PERFORM cindex_internal.recount(new);
END $$;

-- Settles what becomes of the pruned rows of old, or says why an operator must.
CREATE OR REPLACE FUNCTION cindex_internal.inherit(old cindex_internal.generations, new cindex_internal.generations) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  obstacle CONSTANT text := cindex_internal.carry_obstacle(old, new);
  alike CONSTANT boolean := obstacle IS DISTINCT FROM 'the source changed';
  lost bigint;
BEGIN
  EXECUTE 'SELECT count(*) ' || cindex_internal.pruned_rows(old, new) INTO lost;
  IF lost > 0 AND obstacle IS NOT NULL AND (new.choice IS NULL OR (new.choice = 'carry-rows' AND NOT alike)) THEN
    RETURN format('PQS has pruned %s of the rows that the old version holds, and %s. Choose: %s'
      '`cindex resume %s --discard-rows` to serve without them; or restore the filter', lost, obstacle,
      CASE WHEN alike THEN format('`cindex resume %s --carry-rows` to keep them, with null in new and redefined columns; ', new.index_name) END,
      new.index_name);
  END IF;
  IF alike AND new.choice IS DISTINCT FROM 'discard-rows' THEN
    PERFORM cindex_internal.restore_creates(old, new);
    PERFORM cindex_internal.carry_rows(old, new);
    IF obstacle IS NULL AND coalesce((cindex_internal.definition_of(old)).start_offset, 0)
      <= coalesce((cindex_internal.definition_of(new)).start_offset, 0)
    THEN
      UPDATE cindex_internal.generations
      SET missing = old.missing || cindex_internal.offset_range(old."offset", new.tolerated) WHERE id = new.id;
    END IF;
  END IF;
  UPDATE cindex_internal.generations SET inherited = new.tolerated WHERE id = new.id;
  RETURN NULL;
END $$;

-- The generations that have caught up with the ones that they are to replace.
CREATE OR REPLACE FUNCTION cindex_internal.successions()
RETURNS TABLE (old cindex_internal.generations, new cindex_internal.generations)
LANGUAGE sql STABLE AS $$
  SELECT o, n FROM cindex_internal.generations AS n
  JOIN cindex_internal.generations AS o ON o.index_name = n.index_name AND o.role = 'serving'
  JOIN cindex_internal.definitions AS d ON d.id = n.definition
  JOIN cindex_internal.sources AS s ON s.name = d.source AND s.trouble IS NULL
  WHERE n.role = 'building' AND n.state = 'live'
    AND (coalesce(n."offset" >= o."offset", true) OR (cindex_internal.definition_of(o)).source <> d.source)
$$;

-- Whether new has yet to deal with rows that only old holds.
CREATE OR REPLACE FUNCTION cindex_internal.unsettled(new cindex_internal.generations) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT new.tolerated IS NOT NULL AND new.tolerated IS DISTINCT FROM new.inherited $$;

CREATE OR REPLACE FUNCTION cindex_internal.swap_ready() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  pair record;
  obstacle text;
BEGIN
  -- A swap that is blocked for a reason that still holds takes no lock.
  IF NOT EXISTS (
    SELECT FROM cindex_internal.successions() AS s
    WHERE (s.new).blocked IS NULL
      OR (NOT cindex_internal.unsettled(s.new) AND (s.new).blocked IS DISTINCT FROM cindex_internal.view_obstacle(s.new))
  ) THEN
    RETURN;
  END IF;
  PERFORM cindex_internal.lock_catalog(true);
  -- All copying comes first, so that no view is locked while rows are copied.
  FOR pair IN SELECT * FROM cindex_internal.successions() AS s WHERE cindex_internal.unsettled(s.new) AND (s.new).blocked IS NULL LOOP
    obstacle := cindex_internal.inherit(pair.old, pair.new);
    UPDATE cindex_internal.generations SET blocked = obstacle WHERE id = (pair.new).id;
  END LOOP;
  PERFORM set_config('lock_timeout', '500ms', true);
  FOR pair IN SELECT * FROM cindex_internal.successions() AS s WHERE NOT cindex_internal.unsettled(s.new) LOOP
    obstacle := cindex_internal.view_obstacle(pair.new);
    BEGIN
      IF obstacle IS NULL THEN
        PERFORM cindex_internal.publish(pair.new);
      END IF;
    EXCEPTION WHEN lock_not_available THEN
      obstacle := 'a long query or an open transaction is using the view; the next refresh tries again';
    END;
    UPDATE cindex_internal.generations SET blocked = obstacle WHERE id = (pair.new).id;
  END LOOP;
END $$;
