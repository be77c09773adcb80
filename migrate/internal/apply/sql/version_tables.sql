-- Those of the tables named in $1 that exist, and that do not go with schema cindex_migrations.
SELECT DISTINCT format('%I.%I', n.nspname, c.relname) FROM unnest($1::text[]) AS name
JOIN pg_catalog.pg_class AS c ON c.oid = to_regclass(name) JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
WHERE n.nspname <> 'cindex_migrations'
