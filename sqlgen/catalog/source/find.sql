-- The schemas that have PQS's functions: the one named $1, or for NULL all but the Scan store.
SELECT n.nspname::text AS name, has_schema_privilege(n.oid, 'USAGE') AS usable
FROM pg_catalog.pg_proc AS p JOIN pg_catalog.pg_namespace AS n ON n.oid = p.pronamespace
WHERE p.proname = 'latest_checkpoint' AND coalesce(n.nspname = $1::text, n.nspname <> 'cindex_scan')
ORDER BY 1
