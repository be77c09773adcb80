-- The statement that brings index $1 to $2 rows. Each copy of its rows lies before the last, at offsets below zero.
SELECT format(
  'INSERT INTO %1$s (%2$s) SELECT %3$s FROM generate_series(1, %4$s) AS copy, %1$s ORDER BY copy DESC, _offset LIMIT %5$s',
  a.attrelid::regclass, string_agg(quote_ident(a.attname), ', '),
  string_agg(CASE
    WHEN a.attname = '_contract_id' THEN 'md5(copy || _contract_id) || substr(_contract_id, 33)'
    WHEN a.attname ~ '^_.*offset$' THEN format('%I - copy::bigint * %s', a.attname, g."offset" + 1)
    WHEN a.atttypid = 'timestamptz'::regtype THEN format('%I - copy * interval ''1 hour''', a.attname)
    ELSE quote_ident(a.attname) END, ', '),
  $2::bigint / g.documents, greatest($2::bigint - g.documents, 0))
FROM cindex_internal.generations AS g
JOIN pg_attribute AS a ON a.attrelid = cindex_internal.object_of(g, 'all')::text::regclass AND a.attnum > 0
WHERE g.index_name = $1 AND g.phase = 'serving'
GROUP BY a.attrelid, g."offset", g.documents
