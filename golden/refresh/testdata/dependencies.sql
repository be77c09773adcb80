-- The objects outside PQS's schema that depend on an object inside it. Rules,
-- triggers and defaults have no schema, so the address of their table stands in.
WITH dependency AS (
  SELECT pg_describe_object(classid, objid, objsubid) AS dependent,
         coalesce((pg_identify_object(classid, objid, 0)).schema,
                  (pg_identify_object_as_address(classid, objid, 0)).object_names[1]) AS home,
         coalesce((pg_identify_object(refclassid, refobjid, 0)).schema,
                  (pg_identify_object(refclassid, refobjid, 0)).identity) AS target_home
  FROM pg_depend
  WHERE classid <> 0
)
SELECT DISTINCT dependent FROM dependency
WHERE target_home = 'ledger' AND home NOT IN ('ledger', 'pg_toast')
ORDER BY dependent
