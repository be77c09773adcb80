-- One statement, so that no event is between the cursor and the queue.
SELECT w.queued_through,
  (SELECT min(d."offset") FROM cindex_internal.deliveries AS d WHERE d.subscription = w.subscription AND d.state IN ('pending', 'dead'))
FROM cindex_internal.webhooks AS w
WHERE w.subscription = $1
