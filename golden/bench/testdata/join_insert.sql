-- The statement with which index $1 stores the rows of the query $2. The columns that it lacks are invented, or null.
SELECT format($q$%s FROM (
    SELECT %s FROM (
      SELECT *, %s AS _generation, 0 AS _node_id, md5(_offset::text) AS _contract_id, now() AS _effective_at, 'tx' AS _transaction_id,
        'synthetic-exchange:Exchange.Book:Order' AS _template_fqn, ARRAY['alice'] AS _readers, ARRAY[]::text[] AS _observers
      FROM (%s) AS q) AS q) AS given$q$,
  plan ->> 'packing',
  (SELECT string_agg(format('%s::%s AS %I', CASE
     WHEN $2 ~ ('\m' || attname || '\M') OR attname ~ '^_(generation|node_id|contract_id|effective_at|transaction_id|template_fqn|readers|observers)$' THEN quote_ident(attname)
     ELSE 'NULL' END, format_type(atttypid, NULL), attname), ', ')
   FROM pg_attribute WHERE attrelid = cindex_internal.object(objects, 'all')::regclass AND attnum > 0),
  generation, $2::text)
FROM cindex_internal.serving WHERE name = $1
