-- Counts only the deliveries whose turn has come: any number can wait behind those.
SELECT w.queued_through, w.dead_in_a_row,
  (SELECT count(*) FROM cindex_internal.deliveries AS d WHERE d.subscription = w.subscription AND d.due_at IS NOT NULL)
FROM cindex_internal.webhooks AS w
WHERE w.subscription = $1
