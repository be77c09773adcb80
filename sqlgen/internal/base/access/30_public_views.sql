-- The views and as_of functions that users build on: those of schema cindex, and those of each party's schema.
--
-- PostgreSQL cannot take a column out of a view or put one before others, nor drop a view that a user's
-- object depends on. Such a view is moved aside as a former view, with its function, and is kept
-- pointing at the current rows for as long as anything depends on it.

-- What a public view is to show.
DO $$ BEGIN
  CREATE TYPE cindex_internal.public_view AS (
    schema_name text,
    name        text,
    -- The private view that has its columns, and which of them it shows.
    behind      regclass,
    columns     text[],
    -- Its query from FROM on, and that of its as_of function if it has one.
    current     text,
    past        text);
EXCEPTION WHEN duplicate_object THEN NULL;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.column_names(columns jsonb) RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$ SELECT ARRAY(SELECT c ->> 'sql_name' FROM jsonb_array_elements(columns) AS c) $$;

-- The view in schema cindex of one generation of a definition or a rollup. From the two equalities PostgreSQL derives a test that
-- it makes once, before it reads any row. A guard that named no column would keep it from dropping the join to audiences.
CREATE OR REPLACE FUNCTION cindex_internal.stable_view(name text, objects jsonb, columns jsonb, generation integer) RETURNS cindex_internal.public_view
LANGUAGE sql STABLE AS $$
  SELECT 'cindex', name, cindex_internal.object(objects, 'rows')::regclass, cindex_internal.column_names(columns),
    format('FROM %s WHERE _generation = %2$s AND _generation = (SELECT cindex_internal.guard_view(%2$s, %3$s))',
      cindex_internal.object(objects, 'rows'), generation, (objects ? 'gather')::text),
    'FROM ' || cindex_internal.object(objects, 'as_of') || format('(%s, $1)', generation)
$$;

-- The name of the function that stands beside a view. A long name gives way to a hash.
CREATE OR REPLACE FUNCTION cindex_internal.as_of_name(name text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
  SELECT CASE WHEN length(name) > 57 THEN left(name, 48) || '_' || left(encode(sha256(name::bytea), 'hex'), 8) ELSE name END || '_as_of'
$$;

-- A party's former views stay in its schema, since it must have no rights in ours.
CREATE OR REPLACE FUNCTION cindex_internal.former_schema(schema_name text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT CASE schema_name WHEN 'cindex' THEN 'cindex_internal' ELSE schema_name END $$;

-- The view that has a name and those that once had it, each with the name that its function has or would have.
CREATE OR REPLACE FUNCTION cindex_internal.views_of(schema_name text, name text) RETURNS TABLE (view regclass, as_of text, former text)
LANGUAGE sql STABLE AS $$
  SELECT to_regclass(format('%I.%I', v.home, v.name)), format('%I.%I', v.home, cindex_internal.as_of_name(v.name)), v.former
  FROM (
    SELECT $1, $2, NULL
    UNION ALL
    SELECT cindex_internal.former_schema($1), f.view_name, f.view_name FROM cindex_internal.former_views AS f WHERE (f.schema_name, f.name) = ($1, $2)
  ) AS v (home, name, former)
  WHERE to_regclass(format('%I.%I', v.home, v.name)) IS NOT NULL
$$;

-- Each column of a view, and whether what it is to show has the same.
CREATE OR REPLACE FUNCTION cindex_internal.compare_columns(view regclass, wanted cindex_internal.public_view)
RETURNS TABLE (number smallint, name name, type text, kept boolean, in_place boolean)
LANGUAGE sql STABLE AS $$
  SELECT v.attnum, v.attname,
    format_type(v.atttypid, NULL) || CASE WHEN v.attcollation <> 0 THEN ' COLLATE ' || v.attcollation::regcollation::text ELSE '' END,
    b.attnum IS NOT NULL, b.attnum IS NOT NULL AND array_position(wanted.columns, v.attname::text) = v.attnum
  FROM pg_attribute AS v
  LEFT JOIN pg_attribute AS b ON (b.attrelid, b.attname, b.atttypid, b.attcollation) = (wanted.behind, v.attname, v.atttypid, v.attcollation)
    AND b.attname::text = ANY (wanted.columns)
  WHERE v.attrelid = view
$$;

-- Names the users' objects that depend on one of ours in any way, or gives NULL.
CREATE OR REPLACE FUNCTION cindex_internal.users_of(catalog regclass, object oid) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog AS $$
  SELECT string_agg(DISTINCT format('%s reads %s',
    coalesce(pg_describe_object('pg_class'::regclass, r.ev_class, 0), pg_describe_object(d.classid, d.objid, 0)),
    pg_describe_object(catalog, object, 0)), '; ')
  FROM pg_depend AS d LEFT JOIN pg_rewrite AS r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
  WHERE (d.refclassid, d.refobjid, d.deptype) = (catalog, object, 'n') AND r.ev_class IS DISTINCT FROM object
$$;

-- Names the users' objects that may read a column which would go or change type, or gives NULL.
CREATE OR REPLACE FUNCTION cindex_internal.dependents(wanted cindex_internal.public_view) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog AS $$
BEGIN
  IF to_regclass(format('%I.%I', wanted.schema_name, wanted.name)) IS NULL THEN
    RETURN NULL;
  END IF;
  RETURN (
    SELECT string_agg(DISTINCT found.users, '; ')
    FROM cindex_internal.views_of(wanted.schema_name, wanted.name) AS v, cindex_internal.compare_columns(v.view, wanted) AS c, LATERAL (
      SELECT format('%s reads column %I', coalesce(pg_describe_object('pg_class'::regclass, r.ev_class, 0), pg_describe_object(d.classid, d.objid, 0)), c.name)
      FROM pg_depend AS d LEFT JOIN pg_rewrite AS r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
      WHERE (d.refclassid, d.refobjid, d.refobjsubid, d.deptype) = ('pg_class'::regclass, v.view, c.number, 'n')
      UNION ALL
      SELECT cindex_internal.users_of('pg_proc', to_regprocedure(v.as_of || '(bigint)'))
    ) AS found (users)
    WHERE NOT c.kept);
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.copy_grants(source regclass, target regclass) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  statement text;
BEGIN
  FOR statement IN
    SELECT format('GRANT %s %s ON %s TO %s %s', a.privilege_type, held.columns, target,
      CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END, CASE WHEN a.is_grantable THEN 'WITH GRANT OPTION' END)
    FROM (
      SELECT relacl, '' FROM pg_class WHERE oid = source
      UNION ALL
      SELECT s.attacl, format('(%I)', s.attname) FROM pg_attribute AS s
      JOIN pg_attribute AS t ON t.attrelid = target AND t.attname = s.attname WHERE s.attrelid = source
    ) AS held (acl, columns), aclexplode(held.acl) AS a
  LOOP
    EXECUTE statement;
  END LOOP;
END $$;

-- Gives new private objects the grants of a table that holds the same kind of data, so that a role which could read it still works.
CREATE OR REPLACE FUNCTION cindex_internal.extend_grants(holder regclass, names name[]) RETURNS void
LANGUAGE sql AS $$
  SELECT cindex_internal.copy_grants(holder, c.oid) FROM pg_class AS c
  WHERE c.relnamespace = 'cindex_internal'::regnamespace AND c.relname = ANY (names) AND c.relkind IN ('r', 'p', 'v') AND c.oid <> holder
$$;

-- Drops the views of a name, and their functions. Unless it cascades, a user's object on one makes it fail.
CREATE OR REPLACE FUNCTION cindex_internal.drop_views(schema_name text, name text, cascading boolean) RETURNS void
LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
  v record;
BEGIN
  FOR v IN SELECT x.view::text, x.as_of FROM cindex_internal.views_of(schema_name, name) AS x LOOP
    EXECUTE format('DROP FUNCTION IF EXISTS %s(bigint) %s; DROP VIEW IF EXISTS %s %2$s', v.as_of, CASE WHEN cascading THEN 'CASCADE' END, v.view);
  END LOOP;
  DELETE FROM cindex_internal.former_views AS f WHERE (f.schema_name, f.name) = ($1, $2);
END $$;

-- Creates or replaces one view, and its function if it is given one. In a party's schema both hide what the party may not see.
CREATE OR REPLACE FUNCTION cindex_internal.define_view(view text, as_of text, outputs text, wanted cindex_internal.public_view) RETURNS void
-- These settings decide what the constants in the query of a SQL view mean.
LANGUAGE plpgsql SET standard_conforming_strings = on SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' AS $$
DECLARE
  guarded CONSTANT boolean := wanted.schema_name <> 'cindex';
  hiding CONSTANT boolean := guarded AND NOT EXISTS (SELECT FROM cindex_internal.party_roles AS p WHERE p.schema_name = wanted.schema_name AND p.everything);
BEGIN
  -- A barrier lets simple comparisons through to the scan, where EXPLAIN ANALYZE would count the hidden rows that they match.
  EXECUTE format(CASE WHEN hiding THEN 'CREATE OR REPLACE VIEW %s WITH (security_barrier) AS SELECT %s %s OFFSET 0'
    ELSE 'CREATE OR REPLACE VIEW %s AS SELECT %s %s' END, view, outputs, wanted.current);
  IF as_of IS NOT NULL AND wanted.past IS NOT NULL THEN
    EXECUTE format('CREATE OR REPLACE FUNCTION %s(at_offset bigint) RETURNS SETOF %s LANGUAGE sql STABLE %s AS %L', as_of, view,
      CASE WHEN guarded THEN 'SECURITY DEFINER SET search_path = pg_catalog, pg_temp' END, format('SELECT %s %s', outputs, wanted.past));
  END IF;
END $$;

-- Drops the former views of a name that nothing needs any more, and points the others at the current rows.
CREATE OR REPLACE FUNCTION cindex_internal.update_former_views(wanted cindex_internal.public_view) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  v record;
BEGIN
  FOR v IN SELECT * FROM cindex_internal.views_of(wanted.schema_name, wanted.name) WHERE former IS NOT NULL LOOP
    BEGIN
      EXECUTE format('DROP FUNCTION IF EXISTS %s(bigint)', v.as_of);
      v.as_of := NULL;
    EXCEPTION WHEN dependent_objects_still_exist THEN NULL;
    END;
    BEGIN
      EXECUTE format('DROP VIEW %s', v.view);
      DELETE FROM cindex_internal.former_views WHERE view_name = v.former;
    EXCEPTION WHEN dependent_objects_still_exist THEN
      PERFORM cindex_internal.define_view(v.view::text, v.as_of,
        string_agg(CASE WHEN c.kept THEN quote_ident(c.name) ELSE format('NULL::%s AS %I', c.type, c.name) END, ', ' ORDER BY c.number), wanted)
      FROM cindex_internal.compare_columns(v.view, wanted) AS c;
    END;
  END LOOP;
END $$;

-- The order in which a view is to show some columns. If it has the filter's own in their order, it keeps its order and gains the
-- rest at its end. So a new reserved column leaves it the same view, with every column where a program expects it.
CREATE OR REPLACE FUNCTION cindex_internal.extended_columns(view regclass, wanted text[]) RETURNS text[]
LANGUAGE sql STABLE AS $$
  SELECT CASE WHEN had <@ wanted AND had_own = own[:cardinality(had_own)] THEN had || gained ELSE wanted END
  FROM (SELECT ARRAY(SELECT attname::text COLLATE "default" FROM pg_attribute WHERE attrelid = view ORDER BY attnum)) AS v (had), LATERAL (
    SELECT ARRAY(SELECT c FROM unnest(had) AS c WHERE NOT starts_with(c, '_')), ARRAY(SELECT c FROM unnest(wanted) AS c WHERE NOT starts_with(c, '_')),
      ARRAY(SELECT c FROM unnest(wanted) AS c WHERE c <> ALL (had))
  ) AS lists (had_own, own, gained)
$$;

-- Points a public view and its function at what they are to show, keeping the view's grants and all that is built on either.
CREATE OR REPLACE FUNCTION cindex_internal.point_view(wanted cindex_internal.public_view) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
  view CONSTANT text := format('%I.%I', wanted.schema_name, wanted.name);
  as_of CONSTANT text := format('%I.%I', wanted.schema_name, cindex_internal.as_of_name(wanted.name));
  existing CONSTANT regclass := to_regclass(view);
  former CONSTANT text := '_former_' || existing::oid::text;
  home CONSTANT text := cindex_internal.former_schema(wanted.schema_name);
  reshaped boolean;
BEGIN
  IF existing IS NOT NULL THEN
    wanted.columns := cindex_internal.extended_columns(existing, wanted.columns);
    reshaped := EXISTS (SELECT FROM cindex_internal.compare_columns(existing, wanted) AS c WHERE NOT c.in_place);
  END IF;
  IF reshaped THEN
    EXECUTE format('ALTER VIEW %s RENAME TO %I; ALTER VIEW %3$I.%2$I SET SCHEMA %4$I', view, former, wanted.schema_name, home);
    IF to_regprocedure(as_of || '(bigint)') IS NOT NULL THEN
      EXECUTE format('ALTER FUNCTION %s(bigint) RENAME TO %I; ALTER FUNCTION %3$I.%2$I SET SCHEMA %4$I',
        as_of, cindex_internal.as_of_name(former), wanted.schema_name, home);
    END IF;
    INSERT INTO cindex_internal.former_views (view_name, name, schema_name) VALUES (former, wanted.name, wanted.schema_name);
  END IF;
  PERFORM cindex_internal.define_view(view, as_of, string_agg(quote_ident(name), ', '), wanted) FROM unnest(wanted.columns) AS name;
  IF reshaped THEN
    PERFORM cindex_internal.copy_grants(existing, view::regclass);
  END IF;
  PERFORM cindex_internal.update_former_views(wanted) WHERE EXISTS (SELECT FROM cindex_internal.former_views);
END $$;
