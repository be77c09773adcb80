-- Each index: the entry that it has or is moving to, and the generation that serves it. Version 1 calls a phase a role.
WITH current AS (
  SELECT g.id, g.index_name, g.definition, g.state, g.documents, p.phase
  FROM cindex_internal.generations AS g, coalesce(to_jsonb(g) ->> 'phase', to_jsonb(g) ->> 'role') AS p (phase) WHERE p.phase <> 'retired'
)
SELECT coalesce(jsonb_object_agg(s.index_name, jsonb_build_object(
  'serving', s.definition, 'documents', s.documents, 'removed', s.state = 'removed', 'entry', (
    SELECT d.plan FROM current AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
    WHERE g.index_name = s.index_name ORDER BY g.phase = 'building' DESC LIMIT 1))), jsonb_build_object())
FROM current AS s WHERE s.phase = 'serving'
