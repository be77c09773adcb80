-- The grants that this role lacks to read the PQS in schema $1. Its functions run with the caller's rights.
SELECT format('GRANT %s TO %I;', lacking.what, current_user)
FROM pg_catalog.pg_namespace AS n, LATERAL (
  SELECT 1, format('USAGE ON SCHEMA %I', n.nspname) WHERE NOT has_schema_privilege(n.oid, 'USAGE')
  UNION ALL
  SELECT 2, format('SELECT ON %I.%I', n.nspname, c.relname) FROM pg_catalog.pg_class AS c
  WHERE c.relnamespace = n.oid AND NOT has_table_privilege(c.oid, 'SELECT') AND c.relname IN (
    '__contracts', '__exercises', '__contract_tpe', '__exercise_tpe', '__transactions',
    '__events', '__packages', '__watermark', '__pruning_metadata', 'transactions', 'flyway_schema_history')
  UNION ALL
  -- Only volatile functions can write, so pruning, reset and redaction are left out.
  SELECT 3, format('EXECUTE ON FUNCTION %I.%I(%s)', n.nspname, p.proname, pg_get_function_identity_arguments(p.oid))
  FROM pg_catalog.pg_proc AS p
  WHERE p.pronamespace = n.oid AND p.prokind = 'f' AND p.provolatile <> 'v' AND NOT has_function_privilege(p.oid, 'EXECUTE')
) AS lacking (step, what)
WHERE n.nspname = $1
ORDER BY lacking.step, lacking.what
