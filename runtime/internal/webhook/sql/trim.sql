-- Keeps the newest $3 deliveries of a state.
DELETE FROM cindex_internal.deliveries
WHERE subscription = $1 AND state = $2 AND id <= (
  SELECT id FROM cindex_internal.deliveries WHERE subscription = $1 AND state = $2 ORDER BY id DESC OFFSET $3 LIMIT 1)
