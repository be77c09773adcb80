-- The generated functions of index $1, the refresh function first: those of the
-- version that serves, or else of the one that is being built.
SELECT p.proname::text, pg_get_functiondef(p.oid)
FROM (
  SELECT d.objects || coalesce(g.objects, '{}') AS objects
  FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
  WHERE g.index_name = $1 AND g.phase <> 'retired'
  ORDER BY g.phase = 'serving' DESC, g.id DESC
  LIMIT 1
) AS d
JOIN pg_proc AS p ON p.pronamespace = 'cindex_internal'::regnamespace AND p.proname = ANY (cindex_internal.object_names(d.objects))
ORDER BY p.proname <> d.objects ->> 'refresh', p.proname
