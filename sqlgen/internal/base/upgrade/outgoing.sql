-- Moves the private objects of the installed base aside, so that this one can give their names other
-- arguments, results and columns. Public views go on reading them until a later file points them elsewhere.
DO $outgoing$
DECLARE
  statement text;
  users text;
BEGIN
  IF EXISTS (SELECT FROM cindex_internal.catalog AS c WHERE to_jsonb(c) ->> 'digest' = '{digest}') THEN
    RETURN;
  END IF;
  SELECT string_agg(DISTINCT pg_describe_object('pg_class'::regclass, dependent.oid, 0), ', ') INTO users
  FROM pg_class AS private
  JOIN pg_depend AS d ON (d.classid, d.refclassid, d.refobjid) = ('pg_rewrite'::regclass, 'pg_class'::regclass, private.oid)
  JOIN pg_rewrite AS r ON r.oid = d.objid JOIN pg_class AS dependent ON dependent.oid = r.ev_class JOIN pg_namespace AS n ON n.oid = dependent.relnamespace
  WHERE private.relnamespace = 'cindex_internal'::regnamespace AND private.relkind = 'v' AND NOT starts_with(private.relname, '_former_')
    AND n.nspname NOT IN ('cindex', 'cindex_internal') AND n.nspname NOT IN (SELECT schema_name FROM cindex_internal.party_roles);
  IF users IS NOT NULL THEN
    RAISE 'the upgrade replaces the views of cindex_internal, and these of yours read one: %', users
      USING HINT = 'Build them on schema cindex, and migrate again. Nothing has changed.';
  END IF;
  -- An as_of function finds what it reads by name. Binding its body now keeps it working once the names have changed.
  FOR statement IN
    SELECT regexp_replace(pg_get_functiondef(p.oid), 'AS ([$]functionx*[$])(.*)\1', 'BEGIN ATOMIC \2; END')
    FROM pg_proc AS p JOIN pg_namespace AS n ON n.oid = p.pronamespace JOIN pg_language AS l ON l.oid = p.prolang AND l.lanname = 'sql'
    WHERE p.proname ~ '_as_of$' AND p.prosrc ~ 'FROM cindex_internal[.]' AND pg_has_role(p.proowner, 'USAGE')
      AND (n.nspname IN ('cindex', 'cindex_internal') OR n.nspname IN (SELECT schema_name FROM cindex_internal.party_roles))
  LOOP
    EXECUTE statement;
  END LOOP;
  FOR statement IN
    -- The public views that this file defines again must let go of the tables' columns first.
    SELECT format('CREATE OR REPLACE VIEW %s AS SELECT %s WHERE false', c.oid::regclass, string_agg(
      format('NULL::%s %s AS %I', format_type(a.atttypid, NULL), 'COLLATE ' || nullif(a.attcollation, 0)::regcollation::text, a.attname), ', ' ORDER BY a.attnum))
    FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace JOIN pg_attribute AS a ON a.attrelid = c.oid
    WHERE c.relkind = 'v' AND c.relname IN ('_status', '_rejects')
      AND (n.nspname = 'cindex' OR n.nspname IN (SELECT schema_name FROM cindex_internal.party_roles))
    GROUP BY c.oid
    UNION ALL
    SELECT format('DROP TRIGGER %I ON %s', t.tgname, t.tgrelid::regclass) FROM pg_trigger AS t JOIN pg_proc AS p ON p.oid = t.tgfoid
    WHERE p.pronamespace = 'cindex_internal'::regnamespace
    UNION ALL
    SELECT format('ALTER %s cindex_internal.%I RENAME TO %I', CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'TYPE' END, relname, '_outgoing_' || oid::text)
    FROM pg_class WHERE relnamespace = 'cindex_internal'::regnamespace AND relkind IN ('v', 'c') AND NOT starts_with(relname, '_former_')
  LOOP
    EXECUTE statement;
  END LOOP;
  -- A function that a database index is built on never changes, and stays. So does the one that as_of calls, which is replaced in place.
  FOR statement IN
    SELECT format('ALTER ROUTINE %s RENAME TO %I', p.oid::regprocedure, '_outgoing_' || p.oid::text) FROM pg_proc AS p
    WHERE p.pronamespace = 'cindex_internal'::regnamespace AND NOT starts_with(p.proname, '_former_') AND p.proname <> 'answerable' AND NOT EXISTS (
      SELECT FROM pg_depend AS d JOIN pg_index AS i ON (d.classid, d.objid) = ('pg_class'::regclass, i.indexrelid)
      WHERE (d.refclassid, d.refobjid) = ('pg_proc'::regclass, p.oid))
  LOOP
    EXECUTE statement;
  END LOOP;
END $outgoing$;
