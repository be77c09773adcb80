-- The statement that brings index $1 to $2 rows. Each copy of its rows lies before the last, at offsets below zero.
SELECT format('SELECT cindex_internal.insert_rows(d, %L, %L) FROM cindex_internal.definitions AS d WHERE d.id = %L', array_agg(a.attname), format(
  'SELECT %s FROM generate_series(1, %s) AS copy, %s ORDER BY copy DESC, t._offset LIMIT %s',
  string_agg(CASE
    WHEN a.attname = '_contract_id' THEN 'md5(copy || _contract_id) || substr(_contract_id, 33)'
    WHEN a.attname ~ '^_.*offset$' THEN format('%I - copy::bigint * %s', a.attname, g."offset" + 1)
    WHEN a.atttypid = 'timestamptz'::regtype THEN format('%I - copy * interval ''1 hour''', a.attname)
    ELSE quote_ident(a.attname) END, ', '),
  $2::bigint / g.documents, a.attrelid::regclass::text || ' AS t', greatest($2::bigint - g.documents, 0)), g.definition)
FROM cindex_internal.generations AS g
JOIN pg_attribute AS a ON a.attrelid = cindex_internal.object_of(g, 'all')::text::regclass AND a.attnum > 0
WHERE g.index_name = $1 AND g.phase = 'serving'
GROUP BY a.attrelid, g."offset", g.documents, g.definition
