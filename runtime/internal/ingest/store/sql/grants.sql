-- The statements that give object $3 just the grants of object $2. Both are of kind $1.
WITH objects (oid, target, columns, acl) AS (
    SELECT p.oid, 'ROUTINE ' || p.oid::regprocedure, '', coalesce(p.proacl, acldefault('f', p.proowner))
    FROM pg_proc p WHERE $1 = 'ROUTINE' AND p.oid IN ($2, $3)
    UNION ALL
    SELECT c.oid, c.oid::regclass::text, '', coalesce(c.relacl, acldefault('r', c.relowner))
    FROM pg_class c WHERE $1 = 'VIEW' AND c.oid IN ($2, $3)
    UNION ALL
    SELECT a.attrelid, NULL, format('(%I)', a.attname), a.attacl
    FROM pg_attribute a JOIN pg_attribute kept ON kept.attrelid = $3 AND kept.attname = a.attname
    WHERE $1 = 'VIEW' AND a.attrelid = $2
)
SELECT string_agg(
    CASE o.oid
        WHEN $3 THEN format('REVOKE ALL ON %s FROM %s;', successor.target, role.name)
        ELSE format('GRANT %s %s ON %s TO %s %s;', a.privilege_type, o.columns, successor.target, role.name,
                    CASE WHEN a.is_grantable THEN 'WITH GRANT OPTION' END)
    END, ' ' ORDER BY o.oid <> $3)
FROM objects o, aclexplode(o.acl) a, objects successor,
     LATERAL (SELECT CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END) role (name)
WHERE successor.oid = $3
