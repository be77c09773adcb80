-- $1: the caller sees everything. $2: the parties that it reads as.
SELECT id, subscription, event_id, kind, "offset", nullif(contract_id, ''), state, replay, queued_at,
  CASE WHEN taken_by IS NULL THEN due_at END, attempts
FROM cindex_internal.deliveries
WHERE ($1 OR readers && $2) AND id <= $3 AND id >= $4 AND $5 IN ('', subscription) AND $6 IN ('', state)
ORDER BY id DESC LIMIT $7
