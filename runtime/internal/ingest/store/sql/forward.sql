-- The statement that makes object $2, of kind $1, read its own columns from whatever is named $3.
SELECT format('CREATE OR REPLACE VIEW %s AS SELECT %s FROM %I',
              a.attrelid::regclass, string_agg(quote_ident(a.attname), ', ' ORDER BY a.attnum), $3::text)
FROM pg_attribute a
WHERE $1 = 'VIEW' AND a.attrelid = $2
GROUP BY a.attrelid
UNION ALL
SELECT format('CREATE OR REPLACE FUNCTION %I(%s) RETURNS %s LANGUAGE sql %s AS %L',
              p.proname, pg_get_function_arguments(p.oid), pg_get_function_result(p.oid),
              CASE p.provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' END,
              format('SELECT %s FROM %I(%s)', coalesce(declared.columns, composite.columns, '*'), $3::text,
                     (SELECT string_agg('$' || n, ', ' ORDER BY n) FROM generate_series(1, p.pronargs) n)))
FROM pg_proc p,
     LATERAL (SELECT string_agg(quote_ident(a.name), ', ' ORDER BY a.n)
              FROM unnest(p.proargnames, p.proargmodes) WITH ORDINALITY a (name, mode, n)
              WHERE a.mode IN ('o', 'b', 't')) declared (columns),
     LATERAL (SELECT string_agg(quote_ident(a.attname), ', ' ORDER BY a.attnum)
              FROM pg_type t JOIN pg_attribute a ON a.attrelid = t.typrelid
              WHERE t.oid = p.prorettype AND a.attnum > 0 AND NOT a.attisdropped) composite (columns)
WHERE $1 = 'ROUTINE' AND p.oid = $2
