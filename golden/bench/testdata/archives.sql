SELECT archived_at_offset, (archive_event_id).node_id, archived_effective_at, t.transaction_id,
  contract_id, template_fqn,
  ARRAY(SELECT DISTINCT p COLLATE "C" FROM unnest(signatories || observers) AS p ORDER BY 1), coalesce(observers, '{}') {columns}
FROM archives({range})
JOIN __transactions AS t ON t.ix = archived_at_ix
WHERE redaction_id IS NULL AND ({where})
