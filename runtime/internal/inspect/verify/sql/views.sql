-- The views that serve, or those of them named in $1, each with the reason why it cannot be compared now, and whether it should be empty.
SELECT s.name, s.generation, s."offset", CASE
  WHEN s.state <> 'live' THEN 'not verified: its state is ' || s.state
  WHEN cindex_internal.has_notes(s.generation) THEN 'not verified: it has yet to follow its inputs'
  WHEN cindex_internal.is_overdue(g) THEN 'not verified: it has rows that the next refresh computes again'
  WHEN NOT s.objects ? 'table' AND NOT e.current THEN 'not verified: an input is not current'
  ELSE '' END, s.plan -> 'view' ? 'expects_empty'
FROM cindex_internal.serving AS s JOIN cindex_internal.effective_states AS e ON e.id = s.generation
JOIN cindex_internal.generations AS g ON g.id = s.generation
WHERE s.source IS NULL AND coalesce(s.name = ANY ($1::text[]), true)
ORDER BY s.name COLLATE "C"
