-- The schemas that are named in $1, or that hold PQS's functions.
SELECT n.nspname::text, kind.own, kind.source FROM pg_catalog.pg_namespace AS n, LATERAL (
  SELECT n.nspname = ANY ($1::text[]), EXISTS (SELECT FROM pg_catalog.pg_proc WHERE pronamespace = n.oid AND proname = 'latest_checkpoint')
) AS kind (own, source)
WHERE kind.own OR kind.source ORDER BY n.nspname
