-- The schemas, and the one routine that an upgrade needs before any other exists.
-- Nothing in the base has a catalog dependency on a PQS object.

CREATE SCHEMA IF NOT EXISTS cindex;
CREATE SCHEMA IF NOT EXISTS cindex_internal;

-- An upgrade renames the private objects of the version before to _outgoing_<oid>. This drops those that
-- nothing needs any more, and returns what PostgreSQL says depends on the others, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.drop_outgoing() RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog SET client_min_messages = warning AS $$
DECLARE
  statement text;
  dependents text;
  dropped boolean := true;
BEGIN
  WHILE dropped LOOP
    dropped := false;
    dependents := NULL;
    FOR statement IN
      SELECT o.statement FROM (
        SELECT oid, format('DROP %s %s', CASE relkind WHEN 'v' THEN 'VIEW' WHEN 'c' THEN 'TYPE' ELSE 'TABLE' END, oid::regclass) FROM pg_class
        WHERE relnamespace = 'cindex_internal'::regnamespace AND starts_with(relname, '_outgoing_')
        UNION ALL
        SELECT oid, format('DROP ROUTINE %s', oid::regprocedure) FROM pg_proc
        WHERE pronamespace = 'cindex_internal'::regnamespace AND starts_with(proname, '_outgoing_')
      ) AS o (oid, statement) ORDER BY o.oid DESC
    LOOP
      BEGIN
        EXECUTE statement;
        dropped := true;
      EXCEPTION WHEN dependent_objects_still_exist THEN
        GET STACKED DIAGNOSTICS dependents = PG_EXCEPTION_DETAIL;
      END;
    END LOOP;
  END LOOP;
  RETURN dependents;
END $$;
