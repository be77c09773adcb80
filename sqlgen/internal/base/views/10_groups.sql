-- How the rows of a stored view's inputs fall into its groups. In these queries, per is the group.

-- For each column of per: the input's column as its view and its table have it, and whether that is a list.
CREATE OR REPLACE FUNCTION cindex_internal.group_columns(d cindex_internal.definitions, per text[], r cindex_internal.readable)
RETURNS TABLE (n bigint, name text, type text, shown text, stored text, list boolean, in_audience boolean, seed bigint)
LANGUAGE sql STABLE AS $$
  SELECT n, format('per.%I', own ->> 'name'), own ->> 'type', format(listing, quote_ident(c ->> 'sql_name')),
    format(listing, coalesce('(' || (reserved ->> 'stored') || ')', quote_ident(c ->> 'sql_name'))),
    c ->> 'type' IN ('text[]', 'jsonb'), c ->> 'type' = 'text[]' AND reserved IS NOT NULL,
    -- Lists do not count, so that views which differ only in those share a database index.
    count(*) FILTER (WHERE c ->> 'type' NOT IN ('text[]', 'jsonb')) OVER (ORDER BY n)
  FROM unnest(per) WITH ORDINALITY AS p (name, n)
  LEFT JOIN jsonb_array_elements(r.columns) AS c ON c ->> 'name' = p.name
  LEFT JOIN jsonb_array_elements(r.plan #> '{shape, columns}') AS reserved ON reserved ->> 'name' = p.name,
  LATERAL (SELECT d.columns -> (n::integer - 1), CASE
    WHEN c ->> 'type' = 'jsonb' THEN 'cindex_internal.list_of(%s)'
    WHEN c ->> 'type' = 'text[]' AND reserved IS NULL THEN 'coalesce(%s, ARRAY[NULL::text])' ELSE '%s' END) AS view_column (own, listing) ORDER BY n
$$;

-- A database index holds a hash of a group's values, which is short, and has room for null.
CREATE OR REPLACE FUNCTION cindex_internal.hash_of(value text, type text, seed bigint) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT format('coalesce(%s, 0)', format(CASE type
    WHEN 'text' THEN 'hashtextextended(%s, %s)' WHEN 'numeric' THEN 'hash_numeric_extended(%s, %s)' WHEN 'boolean' THEN 'hashint4extended(%s::integer, %s)'
    WHEN 'timestamptz' THEN $q$timestamp_hash_extended(timezone('UTC', %s), %s)$q$ ELSE 'hashint8extended(%s, %s)' END, value, seed))
$$;

-- The condition that an index's table shows a row.
CREATE OR REPLACE FUNCTION cindex_internal.shown_test(r cindex_internal.readable) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT quote_ident(r.plan #>> '{shape, ended_by}') || ' IS NULL' WHERE r.plan -> 'shape' ? 'hides_ended' $$;

-- The keys of the database indexes that find a group's rows. The lists of an audience have theirs already.
CREATE OR REPLACE FUNCTION cindex_internal.group_indexes(d cindex_internal.definitions, per text[], r cindex_internal.readable) RETURNS text[]
LANGUAGE sql STABLE AS $$
  WITH scalars (hash) AS (SELECT string_agg(cindex_internal.hash_of(stored, type, seed), ' # ') FROM cindex_internal.group_columns(d, per, r) WHERE NOT list)
  SELECT array_agg(concat(keys, ' WHERE ' || cindex_internal.shown_test(r))) FROM (
    SELECT '((' || hash || '))' FROM scalars
    UNION
    SELECT format('USING gin (cindex_internal.list_hashes(%s, %s)) WITH (fastupdate = off)', stored, coalesce(hash, '0'))
    FROM cindex_internal.group_columns(d, per, r), scalars WHERE list AND NOT in_audience
  ) AS wanted (keys) WHERE keys IS NOT NULL
$$;

-- The query for the rows of an input that are in the group, and that its party may read.
CREATE OR REPLACE FUNCTION cindex_internal.group_rows(d cindex_internal.definitions, per text[], r cindex_internal.readable) RETURNS text
LANGUAGE sql STABLE AS $$
  WITH scalars (of_row, of_group) AS (
    SELECT string_agg(cindex_internal.hash_of(shown, type, seed), ' # '), string_agg(cindex_internal.hash_of(name, type, seed), ' # ')
    FROM cindex_internal.group_columns(d, per, r) WHERE NOT list
  )
  SELECT cindex_internal.seen_rows(r, 'ARRAY[per.' || quote_ident(d.plan #>> '{view, visible_to}') || ' COLLATE "default"]', 'NULL::text[]',
    concat_ws(' AND ',
      '(' || min(of_row) || ') = (' || min(of_group) || ')',
      string_agg(CASE
        WHEN NOT in_audience THEN format('cindex_internal.list_hashes(%s, %s) @> ARRAY[%s # %s]',
          shown, coalesce(of_row, '0'), cindex_internal.hash_of(name, type, 0), coalesce(of_group, '0'))
        WHEN shown = '_readers' THEN format('cindex_internal.may_see(_readers, ARRAY[%s])', name)
        ELSE format('%s = ANY (%s)', name, shown) END, ' AND ') FILTER (WHERE list)),
    string_agg(format(CASE WHEN list THEN 'array_position(%s, %s) IS NOT NULL' ELSE '%s IS NOT DISTINCT FROM %s' END, shown, name), ' AND '))
  FROM cindex_internal.group_columns(d, per, r), scalars
$$;

-- The query for the groups of an input's rows: all of them, or those that a trigger on its table is given.
CREATE OR REPLACE FUNCTION cindex_internal.groups_in(d cindex_internal.definitions, per text[], r cindex_internal.readable, changed boolean) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT format('SELECT DISTINCT %s FROM %s AS t %s WHERE %s',
    string_agg(format(CASE type WHEN 'numeric' THEN 'trim_scale(%s)' WHEN 'text' THEN '%s COLLATE "C"' ELSE '%s::' || type END || ' AS v%s',
      CASE WHEN list THEN '_element_' || n::text ELSE value END, n), ', ' ORDER BY n),
    CASE WHEN changed THEN 'changed' ELSE cindex_internal.object(r.objects, 'rows') END,
    string_agg(format(', unnest(%s) AS _element_%s', value, n), '') FILTER (WHERE list),
    concat_ws(' AND ', CASE WHEN r.plan ? 'view' THEN 'true' ELSE '_generation = ' || r.generation::text END, CASE WHEN changed THEN cindex_internal.shown_test(r) END))
  FROM cindex_internal.group_columns(d, per, r), LATERAL (SELECT CASE WHEN changed THEN stored ELSE shown END) AS chosen (value)
$$;

-- The statement that notes the groups which a query gives. No note has more than 2,000.
CREATE OR REPLACE FUNCTION cindex_internal.noting(g cindex_internal.generations, groups text) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT format('INSERT INTO cindex_internal.noted_groups (generation, size, groups) SELECT %s, count(*), jsonb_agg(jsonb_build_array(%s)) '
    'FROM (SELECT g.*, row_number() OVER () / 2000 AS part FROM (%s) AS g (%2$s)) AS g GROUP BY part', g.id, string_agg('v' || n::text, ', '), groups)
  FROM generate_series(1, jsonb_array_length((cindex_internal.definition_of(g)).plan #> '{view, per}')) AS n
$$;

-- Gives each table that stored views read one trigger function, with a statement for each of them. Replacing
-- that takes no lock on the table, so the triggers stay once they are there. The caller holds the catalog alone.
CREATE OR REPLACE FUNCTION cindex_internal.listen() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog SET standard_conforming_strings = on AS $$
DECLARE
  t record;
  fired record;
BEGIN
  FOR t IN
    SELECT cindex_internal.object((i.r).objects, 'table') AS name, cindex_internal.object((i.r).objects, 'note') AS function,
      format('#variable_conflict use_column %sBEGIN IF EXISTS (SELECT FROM changed) THEN %s END IF; RETURN NULL; END', chr(10),
        string_agg(cindex_internal.noting(g, cindex_internal.groups_in(cindex_internal.definition_of(g), i.per, i.r, true)) || ';', chr(10) ORDER BY g.id)
          FILTER (WHERE g.stage <> 'bound' AND g.phase <> 'retired' AND g.state <> 'removed')) AS body
    FROM cindex_internal.generations AS g, cindex_internal.inputs_of(g.id) AS i WHERE g.stage IS NOT NULL GROUP BY 1, 2
  LOOP
    CONTINUE WHEN t.body = (SELECT prosrc FROM pg_proc WHERE oid = to_regproc(t.function));
    EXECUTE format('CREATE OR REPLACE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql AS %L', t.function, t.body);
    FOR fired IN
      SELECT format('_note_%s_%s', lower(event), lower(rows)) AS name, event, rows
      FROM (VALUES ('INSERT', 'NEW'), ('UPDATE', 'NEW'), ('UPDATE', 'OLD'), ('DELETE', 'OLD')) AS fired (event, rows)
      WHERE NOT EXISTS (SELECT FROM pg_trigger WHERE tgfoid = t.function::regproc)
    LOOP
      EXECUTE format('CREATE TRIGGER %I AFTER %s ON %s REFERENCING %s TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION %s(); '
        'ALTER TABLE ONLY %3$s ENABLE ALWAYS TRIGGER %1$I', fired.name, fired.event, t.name, fired.rows, t.function);
    END LOOP;
  END LOOP;
END $$;
