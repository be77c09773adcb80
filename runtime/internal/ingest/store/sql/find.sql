-- Every schema that looks like PQS, and whether it is a local store.
SELECT n.nspname::text, bool_or(c.relname = '__cindex_store')
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relname IN ('__cindex_store', '__watermark', '__contract_tpe') AND c.relkind = 'r'
GROUP BY 1
ORDER BY 1
