-- Replacing the generation that serves an index, without losing rows that PQS has pruned.

CREATE OR REPLACE FUNCTION cindex_internal.same_row(kind text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
  SELECT CASE kind WHEN 'exercises' THEN '(n._offset, n._node_id) = (o._offset, o._node_id)' ELSE 'n._contract_id = o._contract_id' END
$$;

-- The FROM and WHERE that find, as o, the rows of old that new could not read from PQS.
CREATE OR REPLACE FUNCTION cindex_internal.pruned_rows(old cindex_internal.generations, new cindex_internal.generations) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT format('FROM cindex_internal.%I AS o WHERE o._offset BETWEEN %s AND %s',
      cindex_internal.partition_name(old), coalesce(n.start_offset, 0), coalesce(new.tolerated, -1))
    -- A live contract is still in PQS, if we can be sure that it is live.
    || CASE WHEN cindex_internal.holds_contracts(o.kind) AND NOT o.plan ? 'skips_archives' AND old."offset" >= new.tolerated
      AND old.state <> 'gap'
      THEN ' AND (o._archived_at_offset IS NOT NULL OR o._divulged_only)' ELSE '' END
    || CASE WHEN o.kind = n.kind THEN format(
      ' AND NOT EXISTS (SELECT FROM cindex_internal.%I AS n WHERE %s AND n._node_id <> -1)'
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
    WHEN cindex_internal.rebound(n.plan ->> 'where', old, new) THEN 'a parameter of its `where` changed'
    ELSE (
      SELECT format('column %s was redefined', to_jsonb(min(nc.name)))
      FROM cindex_internal.columns_of(n) AS nc JOIN cindex_internal.columns_of(o) AS oc USING (name)
      WHERE (nc.expression, nc.type) NOT IN (SELECT c.expression, c.type FROM cindex_internal.columns_of(o) AS c)
        OR cindex_internal.rebound(nc.expression, old, new)
      HAVING count(*) > 0)
  END
  FROM cindex_internal.definition_of(old) AS o, cindex_internal.definition_of(new) AS n
$$;

-- The filter's columns in new whose expressions old has too, each with its column in old.
-- A twin is the column that keeps the create's value.
CREATE OR REPLACE FUNCTION cindex_internal.shared_columns(old cindex_internal.generations, new cindex_internal.generations)
RETURNS TABLE (target text, origin text, twin boolean)
LANGUAGE sql STABLE AS $$
  SELECT DISTINCT ON (pair.target) pair.*
  FROM cindex_internal.columns_of(cindex_internal.definition_of(new)) AS n
  JOIN cindex_internal.columns_of(cindex_internal.definition_of(old)) AS o USING (expression, type),
  LATERAL (VALUES (n.held, o.held, false), (n.created_name, coalesce(o.created_name, o.held), true)) AS pair (target, origin, twin)
  WHERE pair.target IS NOT NULL AND NOT cindex_internal.rebound(expression, old, new)
$$;

-- Squashing and seeding move the creates of live contracts. The old rows still know where they were.
CREATE OR REPLACE FUNCTION cindex_internal.restore_creates(old cindex_internal.generations, new cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  kind CONSTANT text := (cindex_internal.definition_of(new)).kind;
  prefix CONSTANT text := CASE WHEN cindex_internal.holds_contracts(kind) THEN '_created' ELSE '' END;
  created CONSTANT text := CASE prefix WHEN '' THEN '_offset' ELSE '_created_at_offset' END;
  same_record CONSTANT text := CASE prefix WHEN '' THEN 'true' ELSE 'n._archived_at_offset IS NOT DISTINCT FROM o._archived_at_offset' END;
  assignments text;
BEGIN
  IF kind IN ('exercises', 'archives') THEN
    RETURN;
  END IF;
  SELECT string_agg(format('%I = CASE WHEN %s THEN o.%I ELSE n.%1$I END', target, CASE WHEN twin THEN 'true' ELSE same_record END, origin), ', ')
  INTO assignments FROM (
    SELECT c.target, c.origin, c.twin FROM cindex_internal.shared_columns(old, new) AS c
    UNION ALL SELECT name, name, false FROM unnest(ARRAY['_offset', '_node_id', '_effective_at', '_transaction_id']) AS name
    UNION ALL SELECT prefix || name, prefix || name, true
    FROM unnest(ARRAY['_at_offset', '_node_id', '_effective_at', '_transaction_id']) AS name WHERE prefix <> ''
  ) AS pairs;
  EXECUTE format($q$
    UPDATE cindex_internal.%I AS n SET %s FROM cindex_internal.%I AS o
    WHERE n._generation = $1 AND n._contract_id = o._contract_id AND n.%4$I <= $2 AND o.%4$I < n.%4$I
  $q$, new.definition, assignments, cindex_internal.partition_name(old), created) USING new.id, new.tolerated;
END $$;

-- Copies the pruned rows and rejects of old into new. A column keeps its values
-- if its expression is one of old's, and is NULL otherwise.
CREATE OR REPLACE FUNCTION cindex_internal.carry_rows(old cindex_internal.generations, new cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  n CONSTANT cindex_internal.definitions := cindex_internal.definition_of(new);
  targets text;
  origins text;
BEGIN
  SELECT string_agg(quote_ident(target), ', '), string_agg('o.' || quote_ident(origin), ', ') INTO targets, origins FROM (
    SELECT c.name, c.name FROM jsonb_to_recordset(n.columns) AS c (name text) WHERE starts_with(c.name, '_')
    UNION ALL SELECT '_create_kept', '_create_kept' WHERE cindex_internal.holds_contracts(n.kind)
    UNION ALL SELECT c.target, c.origin FROM cindex_internal.shared_columns(old, new) AS c
  ) AS pairs (target, origin);
  -- Where new had to guess at an archive, old knows better.
  EXECUTE format('DELETE FROM cindex_internal.%I WHERE _generation = %s AND _node_id = -1 AND _contract_id IN (SELECT o._contract_id %s)',
    n.id, new.id, cindex_internal.pruned_rows(old, new));
  EXECUTE format('INSERT INTO cindex_internal.%I (_generation, %s) SELECT %s, %s %s',
    n.id, targets, new.id, origins, cindex_internal.pruned_rows(old, new));
  EXECUTE format($q$
    INSERT INTO cindex_internal.rejects
    SELECT $1, "offset", node_id, contract_id, template_fqn, event_type, readers, column_name, error
    FROM cindex_internal.rejects, LATERAL (SELECT "offset", node_id, contract_id) AS o (_offset, _node_id, _contract_id)
    WHERE generation = $2 AND "offset" BETWEEN $3 AND $4
      AND NOT EXISTS (SELECT FROM cindex_internal.%I AS n WHERE %s AND n._offset >= o._offset)
      AND NOT EXISTS (SELECT FROM cindex_internal.rejects AS n WHERE $5 AND (n.generation, n.contract_id) = ($1, o._contract_id)
        AND n.event_type = rejects.event_type)
    ON CONFLICT DO NOTHING
  $q$, cindex_internal.partition_name(new), cindex_internal.same_row(n.kind))
  USING new.id, old.id, coalesce(n.start_offset, 0), new.tolerated, n.kind <> 'exercises';
  IF old."offset" < new.tolerated OR old.state = 'gap' THEN
    PERFORM cindex_internal.repair_live_set(new, new.tolerated);
  END IF;
  PERFORM cindex_internal.recount(new);
END $$;

-- The highest offset at which a generation has a row that the open source lacks.
CREATE OR REPLACE FUNCTION cindex_internal.last_pruned_row(g cindex_internal.generations) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  exercises CONSTANT boolean := (cindex_internal.definition_of(g)).kind = 'exercises';
  highest bigint;
BEGIN
  EXECUTE format('SELECT max(o._offset) FROM cindex_internal.%I AS o WHERE NOT EXISTS (SELECT FROM %I(NULL, %s, %s) AS e WHERE %s)',
    cindex_internal.partition_name(g), CASE WHEN exercises THEN 'exercises' ELSE 'creates' END, oldest_offset(), latest_offset(),
    'e.contract_id = o._contract_id COLLATE "default"' || CASE WHEN exercises THEN ' AND e.exercised_at_offset = o._offset' ELSE '' END)
  INTO highest;
  RETURN highest;
END $$;

-- Settles what becomes of the pruned rows of old, or says why an operator must.
CREATE OR REPLACE FUNCTION cindex_internal.inherit(old cindex_internal.generations, new cindex_internal.generations) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  obstacle CONSTANT text := cindex_internal.carry_obstacle(old, new);
  alike CONSTANT boolean := obstacle IS DISTINCT FROM 'the source changed';
  lost bigint;
  unfit text;
BEGIN
  PERFORM cindex_internal.open_source((cindex_internal.definition_of(old)).source);
  -- Pruning can leave no trace at all in PQS 3.4, except that old has rows which it lacks.
  IF NOT cindex_internal.marks_pruning() THEN
    lost := greatest(cindex_internal.last_pruned_row(old), cindex_internal.unread_base(old, new));
    UPDATE cindex_internal.generations SET tolerated = lost, missing = cindex_internal.offset_range(NULL, lost)
    WHERE id = new.id AND lost > coalesce(tolerated, -1);
    SELECT * INTO new FROM cindex_internal.generations WHERE id = new.id;
  END IF;
  -- Nobody misses the archived contracts of an active index.
  EXECUTE 'SELECT count(*) ' || cindex_internal.pruned_rows(old, new)
    || CASE (cindex_internal.definition_of(old)).kind WHEN 'active' THEN ' AND o._archived_at_offset IS NULL' ELSE '' END INTO lost;
  IF lost > 0 AND obstacle IS NOT NULL AND (new.choice IS NULL OR (new.choice = 'carry-rows' AND NOT alike)) THEN
    RETURN format('PQS has pruned %s of the rows that the old version holds, and %s. Choose: %s'
      '`cindex resume %s --discard-rows` to serve without them; or restore the filter', lost, obstacle,
      CASE WHEN alike THEN format('`cindex resume %s --carry-rows` to keep them, with null in new and redefined columns; ', new.index_name) END,
      new.index_name);
  END IF;
  unfit := cindex_internal.base_obstacle(old, new);
  IF unfit IS NOT NULL AND new.choice IS NULL THEN
    RETURN format('its rollups hold totals of rows that retention has removed and PQS has pruned, and %s. Choose: '
      '`cindex resume %s --carry-rows` to keep the stored totals that still fit, and count the others from the rows that are left; '
      '`cindex resume %2$s --discard-rows` to count only what PQS still has; or restore the filter', unfit, new.index_name);
  END IF;
  IF alike AND new.tolerated IS NOT NULL AND new.choice IS DISTINCT FROM 'discard-rows' THEN
    PERFORM cindex_internal.carry_retention(old, new);
    PERFORM cindex_internal.restore_creates(old, new);
    -- Rejects of a different filter are inherited only on request, like its rows.
    IF obstacle IS NULL OR new.choice = 'carry-rows' THEN
      PERFORM cindex_internal.carry_rows(old, new);
    END IF;
    IF obstacle IS NULL AND coalesce((cindex_internal.definition_of(old)).start_offset, 0)
      <= coalesce((cindex_internal.definition_of(new)).start_offset, 0)
    THEN
      UPDATE cindex_internal.generations
      SET missing = old.missing || cindex_internal.offset_range(old."offset", new.tolerated) WHERE id = new.id;
    END IF;
  END IF;
  UPDATE cindex_internal.generations SET inherited = coalesce(new.tolerated, -1) WHERE id = new.id;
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
  WHERE n.role = 'building' AND n.state = 'live' AND n.indexed = d.revision
    AND (coalesce(n."offset" >= o."offset", true) OR (cindex_internal.definition_of(o)).source <> d.source)
$$;

-- Whether new has yet to deal with rows that only old holds.
CREATE OR REPLACE FUNCTION cindex_internal.unsettled(new cindex_internal.generations) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT coalesce(new.tolerated, -1) IS DISTINCT FROM new.inherited $$;

-- The other transactions that have a lock on an index's view.
CREATE OR REPLACE FUNCTION cindex_internal.view_users(name text) RETURNS text[]
LANGUAGE sql AS $$
  SELECT ARRAY(
    SELECT l.virtualtransaction FROM pg_locks AS l
    WHERE l.granted AND l.pid <> pg_backend_pid() AND l.relation IN (SELECT cindex_internal.views_of($1))
      AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database()))
$$;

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
      OR (NOT cindex_internal.unsettled(s.new) AND (s.new).blocked IS DISTINCT FROM cindex_internal.view_obstacle(s.new)
        AND NOT coalesce((s.new).blocked_by && cindex_internal.view_users((s.new).index_name), false))
  ) THEN
    RETURN;
  END IF;
  PERFORM cindex_internal.lock_catalog(true);
  -- All copying comes first, so that no view is locked while rows are copied.
  FOR pair IN SELECT * FROM cindex_internal.successions() AS s WHERE cindex_internal.unsettled(s.new) AND (s.new).blocked IS NULL LOOP
    CONTINUE WHEN cindex_internal.out_of_reach((cindex_internal.definition_of(pair.old)).source) IS NOT NULL;
    BEGIN
      obstacle := cindex_internal.inherit(pair.old, pair.new);
    EXCEPTION WHEN program_limit_exceeded THEN
      PERFORM cindex_internal.shed_indexes(pair.new);
      obstacle := cindex_internal.inherit(pair.old, pair.new);
    END;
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
    UPDATE cindex_internal.generations SET blocked = obstacle, blocked_by = cindex_internal.view_users(index_name)
    WHERE id = (pair.new).id;
  END LOOP;
END $$;
