-- The generated functions of index $1, the refresh function first: those of the
-- version that serves, or else of the one that is being built.
SELECT p.proname::text, pg_get_functiondef(p.oid)
FROM (
  SELECT definition
  FROM cindex_internal.generations
  WHERE index_name = $1 AND role <> 'retired'
  ORDER BY role = 'serving' DESC, id DESC
  LIMIT 1
) AS g
JOIN pg_proc AS p
  ON p.pronamespace = 'cindex_internal'::regnamespace AND starts_with(p.proname, g.definition || '_')
ORDER BY p.proname <> g.definition || '_refresh', p.proname
