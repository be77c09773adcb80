-- The stable views of schema cindex.
--
-- PostgreSQL cannot take a column out of a view, nor drop a view that a user's
-- object depends on. Such a view is moved aside as a former view, and kept
-- pointing at the current rows for as long as anything depends on it.

CREATE OR REPLACE FUNCTION cindex_internal.views_of(name text) RETURNS SETOF regclass
LANGUAGE sql STABLE AS $$
  SELECT relation FROM (
    SELECT to_regclass(format('cindex.%I', $1))
    UNION ALL
    SELECT to_regclass(format('cindex_internal.%I', f.view_name)) FROM cindex_internal.former_views AS f WHERE f.name = $1
  ) AS found (relation)
  WHERE relation IS NOT NULL
$$;

-- Each column of a view, and whether the relation that is to stand behind it has the same.
CREATE OR REPLACE FUNCTION cindex_internal.compare_columns(view regclass, behind regclass)
RETURNS TABLE (number smallint, name name, type text, kept boolean, in_place boolean)
LANGUAGE sql STABLE AS $$
  SELECT v.attnum, v.attname,
    format_type(v.atttypid, NULL) || CASE WHEN v.attcollation <> 0 THEN ' COLLATE ' || v.attcollation::regcollation::text ELSE '' END,
    b.attnum IS NOT NULL, b.attnum IS NOT DISTINCT FROM v.attnum
  FROM pg_attribute AS v
  LEFT JOIN pg_attribute AS b ON (b.attrelid, b.attname, b.atttypid, b.attcollation) = (behind, v.attname, v.atttypid, v.attcollation)
  WHERE v.attrelid = view
$$;

-- Names the users' objects that read a column which would go or change type, or gives NULL.
CREATE OR REPLACE FUNCTION cindex_internal.dependents(name text, behind regclass) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog AS $$
  SELECT string_agg(DISTINCT format('%s reads column %I',
    coalesce(pg_describe_object('pg_class'::regclass, r.ev_class, 0), pg_describe_object(d.classid, d.objid, 0)), c.name), '; ')
  FROM cindex_internal.views_of($1) AS v
  CROSS JOIN cindex_internal.compare_columns(v, behind) AS c
  JOIN pg_depend AS d ON (d.refclassid, d.refobjid, d.refobjsubid, d.deptype) = ('pg_class'::regclass, v, c.number, 'n')
  LEFT JOIN pg_rewrite AS r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
  WHERE NOT c.kept
$$;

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

-- Drops the former views of a name that nothing needs any more, and points the others at origin.
CREATE OR REPLACE FUNCTION cindex_internal.tend_former_views(public_name text, behind regclass, origin text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  former text;
BEGIN
  FOR former IN SELECT f.view_name FROM cindex_internal.former_views AS f WHERE f.name = public_name LOOP
    BEGIN
      EXECUTE format('DROP VIEW IF EXISTS cindex_internal.%I', former);
      DELETE FROM cindex_internal.former_views WHERE view_name = former;
    EXCEPTION WHEN dependent_objects_still_exist THEN
      EXECUTE format('CREATE OR REPLACE VIEW cindex_internal.%I AS SELECT %s %s', former, (
        SELECT string_agg(CASE WHEN c.kept THEN quote_ident(c.name) ELSE format('NULL::%s AS %I', c.type, c.name) END, ', ' ORDER BY c.number)
        FROM cindex_internal.compare_columns(format('cindex_internal.%I', former)::regclass, behind) AS c), origin);
    END;
  END LOOP;
END $$;

-- Points cindex.<name> at one generation of a view of cindex_internal, keeping its grants.
CREATE OR REPLACE FUNCTION cindex_internal.point_view(public_name text, behind regclass, generation integer) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  existing CONSTANT regclass := to_regclass(format('cindex.%I', public_name));
  former CONSTANT text := '_former_' || existing::oid::text;
  origin CONSTANT text := format('FROM %s WHERE _generation = %s', behind, generation);
  reshaped CONSTANT boolean := cindex_internal.reshapes(public_name, behind);
BEGIN
  IF reshaped THEN
    EXECUTE format('ALTER VIEW %s RENAME TO %I', existing, former);
    EXECUTE format('ALTER VIEW %s SET SCHEMA cindex_internal', existing);
    INSERT INTO cindex_internal.former_views VALUES (former, public_name);
  END IF;
  EXECUTE format('CREATE OR REPLACE VIEW cindex.%I AS SELECT %s %s', public_name, (
    SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = behind AND attname <> '_generation'
  ), origin);
  IF reshaped THEN
    PERFORM cindex_internal.copy_grants(existing, format('cindex.%I', public_name)::regclass);
  END IF;
  PERFORM cindex_internal.tend_former_views(public_name, behind, origin);
END $$;
