-- The grants that this role lacks to create cindex's schemas, and tern's version table where the tern program first puts it.
SELECT format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)
WHERE NOT has_database_privilege(current_database(), 'CREATE')
UNION ALL
SELECT format('GRANT %s ON SCHEMA public TO %I;', privilege, current_user)
FROM pg_catalog.pg_namespace AS n, unnest(ARRAY['USAGE', 'CREATE']) AS privilege
WHERE n.nspname = 'public' AND NOT has_schema_privilege(n.oid, privilege)
