-- Database indexes. They are built once a generation has caught up, which is cheaper than keeping them up while it fills.

-- The database indexes that a generation should have. Each ends in the order of its rows, so that a page is one scan.
CREATE OR REPLACE FUNCTION cindex_internal.wanted_indexes(g cindex_internal.generations) RETURNS TABLE (name text, definition text)
LANGUAGE sql STABLE AS $$
  WITH wanted (relation, columns, condition) AS (
    SELECT cindex_internal.partition_name(g), (
        SELECT string_agg(quote_ident(coalesce(c.held, k.name)), ', ' ORDER BY k.place)
        FROM (SELECT e.name, min(e.place) FROM jsonb_array_elements_text(x.columns || to_jsonb(cindex_internal.row_order(d.kind)))
          WITH ORDINALITY AS e (name, place) GROUP BY e.name) AS k (name, place)
        LEFT JOIN cindex_internal.columns_of(d) AS c USING (name)),
      x.condition
    FROM cindex_internal.definition_of(g) AS d, LATERAL (
      SELECT jsonb_build_array(), ''
      UNION SELECT declared.columns, CASE d.kind WHEN 'active' THEN ' WHERE _archived_at_offset IS NULL' ELSE '' END
      FROM jsonb_array_elements(coalesce(d.plan -> 'indexes', jsonb_build_array()) || jsonb_build_array(jsonb_build_array())) AS declared (columns)
    ) AS x (columns, condition)
    UNION
    SELECT r.id, quote_ident(c ->> 'sql_name'), '' FROM cindex_internal.shown_rollups(g) AS r, jsonb_array_elements(r.columns) AS c
    WHERE c ->> 'type' <> 'jsonb' AND (r.plan -> 'group_by' ? (c ->> 'name') OR r.plan #> ARRAY['bucket', 'column'] = c -> 'name')
  ), spelt (definition) AS (
    SELECT format('cindex_internal.%I (%s)%s', relation, columns, condition) FROM wanted
    UNION ALL
    -- This finds the rows of a party that reads few. Every search reads the whole pending list, so that is kept short.
    SELECT format('cindex_internal.%I USING gin (_readers COLLATE "C") WITH (gin_pending_list_limit = 64)%s',
      cindex_internal.partition_name(g), CASE d.kind WHEN 'active' THEN ' WHERE _archived_at_offset IS NULL' END)
    FROM cindex_internal.definition_of(g) AS d WHERE d.source <> 'scan'
    UNION ALL
    -- These put the creates and the archives of a subscribed index in order.
    SELECT format('cindex_internal.%I %s', cindex_internal.partition_name(g), e.events)
    FROM cindex_internal.definition_of(g) AS d, (VALUES
      ('(_created_at_offset, _created_node_id, _contract_id)'),
      ('(_offset, _node_id, _contract_id) WHERE _archived_at_offset IS NOT NULL')) AS e (events)
    WHERE cindex_internal.holds_contracts(d.kind) AND cindex_internal.subscribed(g.index_name)
  )
  SELECT '_order_' || left(encode(sha256(convert_to(definition, 'UTF8')), 'hex'), 24), definition FROM spelt
$$;

-- The database indexes that were made for a generation.
CREATE OR REPLACE FUNCTION cindex_internal.built_indexes(g cindex_internal.generations)
RETURNS TABLE (name text, valid boolean, own boolean, unbounded boolean)
LANGUAGE sql STABLE AS $$
  SELECT c.relname::text, i.indisvalid, t.name = cindex_internal.partition_name(g),
    EXISTS (SELECT FROM pg_attribute AS a WHERE a.attrelid = c.oid AND a.atttypid IN ('text'::regtype, 'numeric'::regtype) AND a.attname !~ '^_(?!readers)')
  FROM (SELECT cindex_internal.partition_name(g) UNION ALL SELECT id FROM cindex_internal.rollups WHERE definition = g.definition) AS t (name)
  JOIN pg_index AS i ON i.indrelid = format('cindex_internal.%I', t.name)::regclass
  JOIN pg_class AS c ON c.oid = i.indexrelid AND starts_with(c.relname, '_order_')
$$;

CREATE OR REPLACE FUNCTION cindex_internal.awaiting_indexes(names text[]) RETURNS SETOF cindex_internal.generations
LANGUAGE sql STABLE AS $$
  SELECT g.* FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
  WHERE g.role <> 'retired' AND g.state = 'live' AND g.indexed IS DISTINCT FROM d.revision AND coalesce(g.index_name = ANY ($1), true)
$$;

-- The next statements that bring a generation's database indexes in line with its filter, in any order. With
-- CONCURRENTLY they do not hold up windows, but must run one at a time. Neither form of CREATE INDEX holds up readers.
-- A DROP that waited for one would, so the kinds come apart: drops of failed builds, then builds, then the other drops.
CREATE OR REPLACE FUNCTION cindex_internal.next_indexes(names text[], concurrent boolean)
RETURNS TABLE (generation integer, name text, statement text)
LANGUAGE plpgsql SET default_statistics_target = 10 AS $$
DECLARE
  mode CONSTANT text := CASE WHEN concurrent THEN 'CONCURRENTLY' END;
  g cindex_internal.generations;
BEGIN
  PERFORM cindex_internal.lock_catalog(false);
  FOR g IN SELECT * FROM cindex_internal.awaiting_indexes(names) ORDER BY id LOOP
    RETURN QUERY SELECT g.id, coalesce(w.name, b.name), CASE
        WHEN b.name IS NULL THEN format('CREATE INDEX %s IF NOT EXISTS %I ON %s', mode, w.name, w.definition)
        ELSE format('DROP INDEX %s IF EXISTS cindex_internal.%I', mode, b.name) END
    FROM cindex_internal.wanted_indexes(g) AS w FULL JOIN cindex_internal.built_indexes(g) AS b ON b.name = w.name
    WHERE NOT b.valid OR (w.name IS NULL AND b.own) OR (b.name IS NULL AND w.name <> ALL (g.unindexed))
    ORDER BY CASE WHEN NOT b.valid THEN 1 WHEN b.name IS NULL THEN 2 ELSE 3 END FETCH FIRST 1 ROW WITH TIES;
    IF FOUND THEN
      RETURN;
    END IF;
    -- A small sample serves until autovacuum takes a full one.
    EXECUTE format('ANALYZE cindex_internal.%I', cindex_internal.partition_name(g));
    UPDATE cindex_internal.generations SET indexed = (cindex_internal.definition_of(g)).revision WHERE id = g.id;
  END LOOP;
END $$;

-- Gives up on a database index whose column holds a value that is too long for it.
CREATE OR REPLACE FUNCTION cindex_internal.forgo_index(generation integer, name text) RETURNS void
LANGUAGE sql AS $$ UPDATE cindex_internal.generations SET unindexed = unindexed || name WHERE id = generation $$;

-- A long value must not stop an index. This drops the database indexes that can refuse one, to be
-- built again if they can be once the generation has caught up. False: there were none.
CREATE OR REPLACE FUNCTION cindex_internal.shed_indexes(g cindex_internal.generations) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM cindex_internal.drop_relation('INDEX', format('cindex_internal.%I', b.name)::regclass)
  FROM cindex_internal.built_indexes(g) AS b WHERE b.unbounded;
  IF NOT FOUND THEN
    RETURN false;
  END IF;
  UPDATE cindex_internal.generations SET indexed = -1 WHERE definition = g.definition AND indexed IS NOT NULL;
  RETURN true;
END $$;

-- The first of next_indexes, from SQL alone. False: there was nothing left to do.
CREATE OR REPLACE FUNCTION cindex_internal.build_index(names text[]) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '500ms' AS $$
DECLARE
  step record;
BEGIN
  IF NOT pg_try_advisory_xact_lock(1667853924, 2) THEN
    RETURN false;
  END IF;
  SELECT * INTO step FROM cindex_internal.next_indexes(names, false) LIMIT 1;
  BEGIN
    EXECUTE coalesce(step.statement, '');
  EXCEPTION WHEN program_limit_exceeded THEN
    PERFORM cindex_internal.forgo_index(step.generation, step.name);
  END;
  RETURN step.statement IS NOT NULL;
END $$;
