-- What CASCADE would take from other schemas along with those named in $1.
WITH RECURSIVE edges AS MATERIALIZED (
  SELECT refclassid, refobjid, refobjsubid, classid, objid, objsubid FROM pg_catalog.pg_depend WHERE objid >= 16384
  UNION ALL
  -- A part takes its owner with it, as the rule of a view does.
  SELECT classid, objid, objsubid, refclassid, refobjid, refobjsubid FROM pg_catalog.pg_depend WHERE objid >= 16384 AND deptype IN ('i', 'e')
), dropped (classid, objid, objsubid) AS (
  SELECT tableoid, oid, 0 FROM pg_catalog.pg_namespace WHERE nspname = ANY ($1::text[])
  UNION
  SELECT e.classid, e.objid, e.objsubid FROM dropped AS d
  JOIN edges AS e ON (e.refclassid, e.refobjid) = (d.classid, d.objid) AND d.objsubid IN (0, e.refobjsubid)
)
SELECT format('your %s %s, which depends on cindex', o.type, o.identity)
FROM dropped AS d, pg_identify_object(d.classid, d.objid, d.objsubid) AS o, pg_identify_object_as_address(d.classid, d.objid, d.objsubid) AS a
WHERE NOT EXISTS (SELECT FROM pg_catalog.pg_depend AS p WHERE (p.classid, p.objid, p.objsubid, p.deptype) = (d.classid, d.objid, d.objsubid, 'i'))
  -- A trigger, a default or a policy has no schema, and its address begins with that of its table.
  AND coalesce(o.schema, quote_ident(a.object_names[1])) NOT IN (SELECT quote_ident(name) FROM unnest($1::text[] || 'pg_toast'::text) AS name)
  AND o.type <> 'default acl'
ORDER BY o.type COLLATE "C", o.identity COLLATE "C"
