-- The schemas that hold a PQS, or only the one named $1.
SELECT n.nspname::text, has_schema_privilege(n.oid, 'USAGE')
FROM pg_catalog.pg_proc AS p JOIN pg_catalog.pg_namespace AS n ON n.oid = p.pronamespace
WHERE p.proname = 'latest_checkpoint' AND $1::text IN ('', n.nspname::text) AND (n.nspname <> 'cindex_scan' OR $1 <> '')
ORDER BY 1
