-- What users have made inside the schemas named in $1. $2 has the qualified names of the base's objects.
WITH public_names (schema_name, name) AS (
  SELECT 'cindex', name FROM cindex_internal.served
  UNION ALL SELECT p.schema_name, v.name FROM cindex_internal.party_views AS v JOIN cindex_internal.party_roles AS p USING (role_name)
  UNION ALL SELECT cindex_internal.former_schema(schema_name), view_name FROM cindex_internal.former_views
), ours (name) AS (
  SELECT unnest($2::text[] || 'cindex_migrations.cindex_schema_version'::text)
  UNION ALL SELECT 'cindex.offset_at' UNION ALL SELECT schema_name || '.offset_at' FROM cindex_internal.party_roles
  UNION ALL SELECT schema_name || '.' || unnest(ARRAY[name, cindex_internal.as_of_name(name)]) FROM public_names
  UNION ALL SELECT 'cindex_internal.' || cindex_internal.partition_name(g) FROM cindex_internal.generations AS g
  UNION ALL SELECT 'cindex_internal.' || unnest(cindex_internal.object_names(objects)) FROM cindex_internal.definitions
  UNION ALL SELECT 'cindex_internal.' || unnest(cindex_internal.object_names(objects)) FROM cindex_internal.rollups
  UNION ALL SELECT 'cindex_internal.' || unnest(cindex_internal.object_names(objects)) FROM cindex_internal.generations
), objects (classid, objid, namespace, name) AS (
  SELECT tableoid, oid, relnamespace, relname FROM pg_catalog.pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'c')
  UNION ALL SELECT tableoid, oid, pronamespace, proname FROM pg_catalog.pg_proc
  UNION ALL SELECT tableoid, oid, typnamespace, typname FROM pg_catalog.pg_type WHERE typtype IN ('d', 'e', 'r')
  UNION ALL
  SELECT tableoid, oid, relnamespace, relname FROM pg_catalog.pg_class AS c
  WHERE relkind = 'S' AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE (classid, objid) = (c.tableoid, c.oid) AND deptype IN ('a', 'i'))
  UNION ALL
  -- A trigger is a user's if its function is, and no name of ours is empty.
  SELECT t.tableoid, t.oid, c.relnamespace, '' FROM pg_catalog.pg_trigger AS t
  JOIN pg_catalog.pg_class AS c ON c.oid = t.tgrelid JOIN pg_catalog.pg_proc AS p ON p.oid = t.tgfoid
  WHERE NOT t.tgisinternal AND t.tgparentid = 0 AND p.pronamespace <> 'cindex_internal'::regnamespace
)
SELECT format('your %s %s', o.type, o.identity)
FROM (
  SELECT x.classid, x.objid FROM objects AS x JOIN pg_catalog.pg_namespace AS n ON n.oid = x.namespace
  WHERE n.nspname = ANY ($1::text[]) AND n.nspname <> 'cindex_scan' AND (n.nspname || '.' || x.name) COLLATE "C" NOT IN (SELECT name COLLATE "C" FROM ours)
  OFFSET 0
) AS x, pg_identify_object(x.classid, x.objid, 0) AS o
ORDER BY o.identity COLLATE "C"
