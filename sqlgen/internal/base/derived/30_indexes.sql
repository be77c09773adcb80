-- Database indexes. They are built once a generation has caught up, which is cheaper than keeping them up while it fills.

CREATE OR REPLACE FUNCTION cindex_internal.subscribed(index_name text) RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT EXISTS (SELECT FROM cindex_internal.subscriptions AS s WHERE $1 = ANY (s.indexes)) $$;

-- A database index is named after its table and keys.
CREATE OR REPLACE FUNCTION cindex_internal.index_name_for(relation text, keys text) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT '_order_' || left(encode(sha256(convert_to(relation || ' ' || keys, 'UTF8')), 'hex'), 24) $$;

-- The database indexes that a generation should have: those that the compiler lists, one for each group column of a rollup, and those that stored views need.
-- One that a value was too long for gives way to its substitutes. own: it is on the generation's partition.
CREATE OR REPLACE FUNCTION cindex_internal.wanted_indexes(g cindex_internal.generations) RETURNS TABLE (name text, definition text, own boolean)
LANGUAGE sql STABLE AS $$
  WITH preferred (relation, keys, substitutes, own) AS (
    SELECT format('cindex_internal.%I', cindex_internal.partition_name(g)), CASE WHEN x.column = ANY (g.uniform) THEN x.unordered ELSE x.keys END, x.substitutes, true
    FROM jsonb_to_recordset((cindex_internal.definition_of(g)).plan -> 'database_indexes')
      AS x (keys text, "column" text, unordered text, substitutes text[], for_events boolean)
    WHERE x.for_events IS NOT TRUE OR cindex_internal.subscribed(g.index_name)
    UNION ALL
    SELECT cindex_internal.object(r.objects, 'table')::text, format('(%I)', c ->> 'sql_name'),
      ARRAY[format('USING %s (%I)', CASE c ->> 'type' WHEN 'text' THEN 'spgist' ELSE 'hash' END, c ->> 'sql_name')], false
    FROM cindex_internal.shown_rollups(g) AS r, jsonb_array_elements(r.columns) AS c
    WHERE c ->> 'type' <> 'jsonb' AND (r.plan -> 'group_by' ? (c ->> 'name') OR r.plan #> ARRAY['bucket', 'column'] = c -> 'name')
    UNION ALL
    SELECT coalesce(cindex_internal.object(r.objects, 'table'), format('cindex_internal.%I', cindex_internal.partition_name(g))), keys, NULL, r.id IS NULL
    FROM cindex_internal.view_inputs AS i JOIN cindex_internal.generations AS v ON v.id = i.generation
    LEFT JOIN cindex_internal.rollups AS r ON r.id = i.served, unnest(i.indexes) AS keys
    WHERE i.input = g.id AND v.phase <> 'retired' AND v.state <> 'removed'
  )
  SELECT DISTINCT chosen.name, p.relation || ' ' || k.keys, p.own FROM preferred AS p,
    unnest(CASE WHEN cindex_internal.index_name_for(p.relation, p.keys) = ANY (g.unindexed) THEN p.substitutes ELSE ARRAY[p.keys] END) AS k (keys),
    cindex_internal.index_name_for(p.relation, k.keys) AS chosen (name)
  WHERE chosen.name <> ALL (g.unindexed)
$$;

-- The database indexes that were made for a generation.
CREATE OR REPLACE FUNCTION cindex_internal.built_indexes(g cindex_internal.generations)
RETURNS TABLE (name text, valid boolean, own boolean, unbounded boolean)
LANGUAGE sql STABLE AS $$
  SELECT c.relname::text, i.indisvalid, t.name = cindex_internal.partition_name(g),
    c.relam = (SELECT oid FROM pg_am WHERE amname = 'btree') AND EXISTS (SELECT FROM pg_attribute AS a WHERE a.attrelid = c.oid AND a.atttypid IN ('text'::regtype, 'text[]'::regtype, 'numeric'::regtype) AND NOT starts_with(a.attname, '_'))
  FROM (SELECT cindex_internal.partition_name(g) UNION ALL SELECT objects ->> 'table' FROM cindex_internal.rollups WHERE definition = g.definition) AS t (name)
  JOIN pg_index AS i ON i.indrelid = to_regclass(format('cindex_internal.%I', t.name))
  JOIN pg_class AS c ON c.oid = i.indexrelid AND starts_with(c.relname, '_order_')
$$;

-- Whether a generation lacks a database index, or has one too many.
CREATE OR REPLACE FUNCTION cindex_internal.indexes_differ(g cindex_internal.generations) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT EXISTS (
    SELECT FROM cindex_internal.wanted_indexes(g) AS w FULL JOIN cindex_internal.built_indexes(g) AS b ON b.name = w.name
    WHERE NOT b.valid OR (w.name IS NULL AND b.own) OR b.name IS NULL)
$$;

-- Has the next refresh see to the generations for which that is so.
CREATE OR REPLACE FUNCTION cindex_internal.review_indexes() RETURNS void
LANGUAGE sql AS $$
  UPDATE cindex_internal.generations SET indexed = -1 WHERE id IN (
    SELECT g.id FROM cindex_internal.generations AS g
    WHERE g.phase <> 'retired' AND g.indexed >= 0 AND cindex_internal.indexes_differ(g)
    ORDER BY g.id FOR NO KEY UPDATE)
$$;

-- Whether a generation has grown tenfold since its columns were sampled. One of under 10,000 rows is not worth a sample.
CREATE OR REPLACE FUNCTION cindex_internal.outgrew_sample(g cindex_internal.generations) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT g.objects IS NULL AND g.documents >= greatest(10 * g.sampled_rows, 10000) $$;

-- Finds the indexed columns in which nine rows of ten have one value. Ledger order finds a page of that value at once, and
-- there are few rows of any other to sort. So their database indexes leave the order out, and hold each value only once.
CREATE OR REPLACE FUNCTION cindex_internal.sample_columns(INOUT g cindex_internal.generations)
LANGUAGE plpgsql AS $$
DECLARE
  c record;
  uniform boolean;
BEGIN
  g.uniform := ARRAY[]::text[];
  FOR c IN
    SELECT own.name, own.held FROM cindex_internal.definition_of(g) AS d, cindex_internal.columns_of(d) AS own
    WHERE d.plan -> 'database_indexes' @> jsonb_build_array(jsonb_build_object('column', own.name))
  LOOP
    EXECUTE format('SELECT max(n) >= 0.9 * sum(n) FROM (SELECT count(*) FROM cindex_internal.%I TABLESAMPLE SYSTEM (%s) REPEATABLE (0) GROUP BY %I) AS s (n)',
      cindex_internal.partition_name(g), 500000.0 / g.documents, c.held) INTO uniform;
    g.uniform := g.uniform || CASE WHEN uniform THEN ARRAY[c.name] END;
  END LOOP;
  UPDATE cindex_internal.generations SET uniform = g.uniform, sampled_rows = documents, indexed = CASE WHEN indexed IS NOT NULL THEN -1 END
  WHERE id = g.id RETURNING * INTO g;
END $$;

-- Whether a generation is a new version that has caught up, and cannot take over before it has its database indexes. It takes no
-- window meanwhile, so they need not be built CONCURRENTLY, which would wait for every older snapshot in the database.
-- One that shares its table with the version that serves cannot do so: the build would hold up that one's windows.
CREATE OR REPLACE FUNCTION cindex_internal.paused(g cindex_internal.generations) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT g.phase = 'building' AND g.state = 'live' AND g.indexed IS DISTINCT FROM (cindex_internal.definition_of(g)).revision
    AND (g.objects IS NOT NULL OR NOT EXISTS (SELECT FROM cindex_internal.generations AS old WHERE (old.definition, old.phase) = (g.definition, 'serving')))
$$;

-- So that one gets its database indexes while it is empty, and takes over without waiting for any that it comes to lack.
-- It gets the substitutes that the old one has too, in case it meets the same long value.
CREATE OR REPLACE FUNCTION cindex_internal.index_while_empty(g cindex_internal.generations, old cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  like_old cindex_internal.generations;
  w record;
BEGIN
  UPDATE cindex_internal.generations SET uniform = old.uniform, indexed = -1 WHERE id = g.id RETURNING * INTO g;
  like_old := g;
  like_old.unindexed := ARRAY(
    SELECT cindex_internal.index_name_for(format('cindex_internal.%I', cindex_internal.partition_name(g)), keys)
    FROM jsonb_array_elements((cindex_internal.definition_of(g)).plan -> 'database_indexes') AS x, unnest(ARRAY[x ->> 'keys', x ->> 'unordered']) AS keys
    WHERE cindex_internal.index_name_for(format('cindex_internal.%I', cindex_internal.partition_name(old)), keys) = ANY (old.unindexed));
  FOR w IN SELECT * FROM cindex_internal.wanted_indexes(g) WHERE own UNION SELECT * FROM cindex_internal.wanted_indexes(like_old) WHERE own LOOP
    EXECUTE format('CREATE INDEX %I ON %s', w.name, w.definition);
  END LOOP;
END $$;

-- Those that are paused, the others, or with NULL both.
CREATE OR REPLACE FUNCTION cindex_internal.awaiting_indexes(names text[], paused boolean) RETURNS SETOF cindex_internal.generations
LANGUAGE sql STABLE AS $$
  SELECT g.* FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
  WHERE g.phase <> 'retired' AND g.state = 'live' AND (g.indexed IS DISTINCT FROM d.revision OR cindex_internal.outgrew_sample(g))
    AND coalesce(g.index_name = ANY ($1), true) AND coalesce(cindex_internal.paused(g) = $2, true)
$$;

-- The process of each transaction that has been keeping a concurrent build or drop of a database index waiting for over a second.
CREATE OR REPLACE VIEW cindex_internal.build_blockers AS
WITH locks AS MATERIALIZED (SELECT * FROM pg_locks)
SELECT DISTINCT blocker.pid FROM locks AS waiting
JOIN locks AS blocker ON blocker.virtualxid = waiting.virtualxid AND blocker.granted
JOIN locks AS held ON held.pid = waiting.pid AND held.mode = 'ShareUpdateExclusiveLock'
JOIN pg_database AS d ON d.oid = held.database AND d.datname = current_database()
JOIN pg_class AS c ON c.oid = held.relation JOIN pg_namespace AS n ON n.oid = c.relnamespace AND n.nspname = 'cindex_internal'
WHERE waiting.waitstart < clock_timestamp() - interval '1 second';

-- Ends the building of a generation's database indexes. A small sample of its rows serves until autovacuum takes a full one.
CREATE OR REPLACE FUNCTION cindex_internal.finish_indexes(g cindex_internal.generations) RETURNS void
LANGUAGE plpgsql SET default_statistics_target = 10 AS $$
BEGIN
  IF cindex_internal.object_of(g, 'table') IS NOT NULL THEN
    EXECUTE format('ANALYZE (SKIP_LOCKED) cindex_internal.audiences, cindex_internal.%I', cindex_internal.partition_name(g));
  END IF;
  UPDATE cindex_internal.generations SET indexed = (cindex_internal.definition_of(g)).revision WHERE id = g.id AND NOT cindex_internal.indexes_differ(g);
END $$;

-- The next statements that bring a generation's database indexes in line with its filter, in any order. With
-- CONCURRENTLY they do not hold up windows, but must run one at a time. Neither form of CREATE INDEX holds up readers.
-- A DROP that waited for one would, so the kinds come apart: drops of failed builds, then builds, then the other drops.
CREATE OR REPLACE FUNCTION cindex_internal.index_steps(g cindex_internal.generations, concurrent boolean) RETURNS TABLE (name text, statement text)
LANGUAGE plpgsql AS $$
DECLARE
  mode text;
BEGIN
  IF cindex_internal.outgrew_sample(g) THEN
    g := cindex_internal.sample_columns(g);
  END IF;
  mode := CASE WHEN concurrent AND NOT cindex_internal.paused(g) THEN 'CONCURRENTLY' END;
  RETURN QUERY SELECT coalesce(w.name, b.name), CASE
      WHEN b.name IS NULL THEN format('CREATE INDEX %s IF NOT EXISTS %I ON %s', mode, w.name, w.definition)
      ELSE format('DROP INDEX %s IF EXISTS cindex_internal.%I', mode, b.name) END
  FROM cindex_internal.wanted_indexes(g) AS w FULL JOIN cindex_internal.built_indexes(g) AS b ON b.name = w.name
  WHERE NOT b.valid OR (w.name IS NULL AND b.own) OR b.name IS NULL
  ORDER BY CASE WHEN NOT b.valid THEN 1 WHEN b.name IS NULL THEN 2 ELSE 3 END FETCH FIRST 1 ROW WITH TIES;
  IF NOT FOUND THEN
    PERFORM cindex_internal.finish_indexes(g);
    -- It catches up by itself, so as not to hold back the indexes that are live.
    PERFORM cindex_internal.move(g.id, 'backfilling') FROM cindex_internal.generations AS old
    WHERE cindex_internal.paused(g) AND (old.index_name, old.phase) = (g.index_name, 'serving') AND old."offset" > g."offset";
  END IF;
END $$;

-- The steps of the first generation that has any.
CREATE OR REPLACE FUNCTION cindex_internal.next_indexes(names text[], concurrent boolean, paused boolean DEFAULT NULL)
RETURNS TABLE (generation integer, name text, statement text)
LANGUAGE plpgsql AS $$
DECLARE
  g cindex_internal.generations;
BEGIN
  PERFORM cindex_internal.lock_catalog(false);
  FOR g IN SELECT * FROM cindex_internal.awaiting_indexes(names, paused) ORDER BY id LOOP
    RETURN QUERY SELECT g.id, s.* FROM cindex_internal.index_steps(g, concurrent) AS s;
    EXIT WHEN FOUND;
  END LOOP;
END $$;

-- Has substitutes built for a database index whose column holds a value that is too long for it.
CREATE OR REPLACE FUNCTION cindex_internal.skip_index(generation integer, name text) RETURNS void
LANGUAGE sql AS $$ UPDATE cindex_internal.generations SET unindexed = unindexed || name WHERE id = generation $$;

CREATE OR REPLACE FUNCTION cindex_internal.take_index_step(generation integer, name text, statement text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE statement;
EXCEPTION WHEN program_limit_exceeded THEN
  PERFORM cindex_internal.skip_index(generation, name);
END $$;

-- The first of next_indexes, from SQL alone. False: there was nothing left to do.
CREATE OR REPLACE FUNCTION cindex_internal.build_index(names text[]) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '500ms' AS $$
DECLARE
  -- Nothing is built concurrently for a paused generation, so it needs no lock.
  only_paused CONSTANT boolean := nullif(NOT cindex_internal.try_lock_builder(), false);
BEGIN
  PERFORM cindex_internal.take_index_step(s.generation, s.name, s.statement)
  FROM (SELECT * FROM cindex_internal.next_indexes(names, false, only_paused) LIMIT 1) AS s;
  RETURN FOUND;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.drop_relation(kind text, relation regclass) RETURNS void
LANGUAGE plpgsql AS $$ BEGIN EXECUTE format('DROP %s %s', kind, relation); END $$;

-- A long value must not stop an index. This drops the database indexes that can refuse one, to be
-- built again, or substituted, once the generation has caught up. False: there were none.
CREATE OR REPLACE FUNCTION cindex_internal.drop_bounded_indexes(g cindex_internal.generations) RETURNS boolean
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
