-- The schemas that hold a PQS, or only the one named $1, with the features that tell its version.
SELECT n.nspname::text, bool_or(p.proname = 'pruned_offset'),
  bool_or(p.proname = 'latest_offset' AND p.prorettype = 'bigint'::regtype)
    AND EXISTS (SELECT FROM pg_catalog.pg_class AS c WHERE c.relnamespace = n.oid AND c.relname = 'transactions')
    AND EXISTS (
      SELECT FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_attribute AS a ON a.attrelid = c.oid
      WHERE c.relnamespace = n.oid AND c.relname = 'contract' AND a.attname = 'divulged_only')
FROM pg_catalog.pg_namespace AS n JOIN pg_catalog.pg_proc AS p ON p.pronamespace = n.oid
WHERE n.nspname IN (SELECT name FROM ({find}) AS found)
GROUP BY n.oid, n.nspname
ORDER BY 1
