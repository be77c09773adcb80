-- A create also tells of its archive, so a backfill writes each contract once.
SELECT coalesce(archived_at_offset, created_at_offset), (coalesce(archive_event_id, create_event_id)).node_id,
  coalesce(archived_effective_at, created_effective_at), coalesce(archived.transaction_id, created.transaction_id),
  contract_id, template_fqn,
  ARRAY(SELECT DISTINCT p COLLATE "C" FROM unnest(signatories || observers) AS p ORDER BY 1), coalesce(observers, '{}'),
  archived_at_offset, divulged_only,
  created_at_offset, (create_event_id).node_id, created_effective_at, created.transaction_id, true {columns}
FROM creates({range})
JOIN __transactions AS created ON created.ix = created_at_ix
LEFT JOIN __transactions AS archived ON archived.ix = archived_at_ix
WHERE redaction_id IS NULL AND ({where})
