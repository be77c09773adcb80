-- The definitions whose objects were made for another base, each with the rollups that it keeps and no longer declares.
SELECT jsonb_build_object('index', d.plan, 'earlier_rollups', (
  SELECT jsonb_agg(r.plan ORDER BY r.id) FROM cindex_internal.rollups AS r
  WHERE r.definition = d.id AND r.id NOT IN (SELECT cindex_internal.declared_rollups(d))))
FROM cindex_internal.definitions AS d WHERE d.outdated ORDER BY d.id
