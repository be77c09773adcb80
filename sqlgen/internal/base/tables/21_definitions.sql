-- Reading definitions and their generations.

CREATE OR REPLACE FUNCTION cindex_internal.definition_of(g cindex_internal.generations) RETURNS cindex_internal.definitions
LANGUAGE sql STABLE AS $$ SELECT * FROM cindex_internal.definitions WHERE id = g.definition $$;

CREATE OR REPLACE FUNCTION cindex_internal.generations_of(source text) RETURNS SETOF cindex_internal.generations
LANGUAGE sql STABLE AS $$
  SELECT g.* FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
  WHERE d.source = $1
$$;

-- The definition that each index has or is moving to.
CREATE OR REPLACE FUNCTION cindex_internal.declared() RETURNS SETOF cindex_internal.definitions
LANGUAGE sql STABLE AS $$
  SELECT DISTINCT ON (g.index_name) d.* FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
  WHERE g.phase <> 'retired' AND g.state <> 'removed' ORDER BY g.index_name, g.phase = 'building' DESC
$$;

CREATE OR REPLACE FUNCTION cindex_internal.check_names(names text[]) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
  unknown CONSTANT text := (
    SELECT string_agg(to_jsonb(name)::text, ', ') FROM unnest(names) AS name
    WHERE NOT EXISTS (SELECT FROM cindex_internal.generations WHERE index_name = name));
BEGIN
  IF unknown IS NOT NULL THEN
    RAISE 'no index is named %', unknown USING ERRCODE = 'CX001', HINT = '`cindex status` lists them.';
  END IF;
END $$;

-- The qualified name of one of the objects that the compiler made for a definition or a rollup, or NULL if it has none.
CREATE OR REPLACE FUNCTION cindex_internal.object(objects jsonb, which text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT 'cindex_internal.' || quote_ident(objects ->> which) $$;

CREATE OR REPLACE FUNCTION cindex_internal.object_of(g cindex_internal.generations, which text) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT cindex_internal.object(coalesce(g.objects, d.objects), which) FROM cindex_internal.definitions AS d WHERE d.id = g.definition $$;

CREATE OR REPLACE FUNCTION cindex_internal.partition_name(g cindex_internal.generations) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT g.definition || '_g' || g.id::text $$;

-- A subquery for every row that a generation has stored, under the names that users know.
CREATE OR REPLACE FUNCTION cindex_internal.rows_of(g cindex_internal.generations) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT format('(SELECT * FROM %s WHERE _generation = %s)', cindex_internal.object_of(g, 'all'), g.id) $$;

-- Stores rows that are spelt as the view of all rows spells them. The query gives the named columns, and the others are NULL.
CREATE OR REPLACE FUNCTION cindex_internal.insert_rows(d cindex_internal.definitions, columns text[], query text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  every_column CONSTANT text := (
    SELECT string_agg(format('%s::%s AS %I',
      CASE WHEN attname = ANY (columns) THEN quote_ident(attname) ELSE 'NULL' END, format_type(atttypid, NULL), attname), ', ')
    FROM pg_attribute WHERE attrelid = cindex_internal.object(d.objects, 'all')::regclass AND attnum > 0);
BEGIN
  EXECUTE format('%s FROM (SELECT %s FROM (%s) AS spelt (%s)) AS given',
    d.plan ->> 'packing', every_column, query, (SELECT string_agg(quote_ident(name), ', ') FROM unnest(columns) AS name));
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.texts(list jsonb) RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$ SELECT ARRAY(SELECT jsonb_array_elements_text(list)) $$;

CREATE OR REPLACE FUNCTION cindex_internal.object_names(objects jsonb) RETURNS name[]
LANGUAGE sql IMMUTABLE AS $$ SELECT cindex_internal.texts(jsonb_path_query_array(objects, 'strict $.** ? (@.type() == "string")'))::name[] $$;

-- The filter's own columns, with the names that storage has for them.
CREATE OR REPLACE FUNCTION cindex_internal.columns_of(d cindex_internal.definitions)
RETURNS TABLE (name text, held text, type text, expression text, created_name text)
LANGUAGE sql IMMUTABLE AS $$
  SELECT c.name, coalesce(c.sql_name, c.name), c.type, c.expression, c.created_name
  FROM jsonb_to_recordset(d.plan -> 'columns') AS c (name text, sql_name text, type text, expression text, created_name text)
$$;

-- The next four read what the compiler says of a definition's shape.

-- The source's function that lists the contracts, exercises or transactions which its rows are about.
CREATE OR REPLACE FUNCTION cindex_internal.records_of(d cindex_internal.definitions) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT d.shape ->> 'records' $$;

-- Whether a row stays live until an archive ends it. Any other row is final once it is stored.
CREATE OR REPLACE FUNCTION cindex_internal.holds_contracts(d cindex_internal.definitions) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT d.shape ? 'ended_by' $$;

-- Whether a row records where a create stood, which squashing and seeding can move.
CREATE OR REPLACE FUNCTION cindex_internal.stores_creates(d cindex_internal.definitions) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT d.shape ? 'create_position' $$;

-- The condition that the rows n and o are of the same record.
CREATE OR REPLACE FUNCTION cindex_internal.same_row(d cindex_internal.definitions) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT string_agg(format('n.%I = o.%1$I', name), ' AND ') FROM jsonb_array_elements_text(d.shape -> 'key') AS name $$;
