-- One statement, so that no event is between the cursor and the queue.
SELECT w.queued_through, w.dead_in_a_row, p.count, p.oldest
FROM cindex_internal.webhooks AS w, LATERAL (
  SELECT count(*), min(d."offset") AS oldest FROM cindex_internal.deliveries AS d WHERE d.subscription = w.subscription AND d.state = 'pending'
) AS p
WHERE w.subscription = $1
