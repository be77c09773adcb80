-- Every routine and view of the current schema. An object can be replaced in place by one with the same signature.
SELECT p.oid, 'ROUTINE', p.proname::text, format('%I(%s)', p.proname, oidvectortypes(p.proargtypes)),
       concat_ws(' ', p.prokind, pg_get_function_arguments(p.oid), pg_get_function_result(p.oid))
FROM pg_proc p
JOIN pg_namespace n ON n.oid = p.pronamespace
WHERE n.nspname = current_schema()
UNION ALL
SELECT c.oid, 'VIEW', c.relname::text, quote_ident(c.relname),
       (SELECT coalesce(string_agg(concat_ws(' ', a.attname, a.atttypid, a.atttypmod, a.attcollation), ', ' ORDER BY a.attnum), '')
        FROM pg_attribute a WHERE a.attrelid = c.oid)
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = current_schema() AND c.relkind = 'v'
