SELECT exercised_at_offset, (exercise_event_id).node_id, exercised_effective_at, t.transaction_id,
  contract_id, template_fqn,
  ARRAY(SELECT DISTINCT p COLLATE "C"
        FROM unnest(witnesses || controllers || signatories || CASE WHEN consuming THEN observers END) AS p ORDER BY 1),
  coalesce(observers, '{}') {columns}
FROM exercises({range})
JOIN __transactions AS t ON t.ix = exercised_at_ix
WHERE redaction_id IS NULL AND ({where})
