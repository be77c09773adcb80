-- Each webhook that is stored, or that retention waits for although no server has stored it.
WITH known AS (
  SELECT name, indexes, seen_at, settings ->> 'start' = 'now' AS from_now FROM cindex_internal.subscriptions WHERE settings ? 'webhook'
  UNION ALL
  SELECT subscription, array_agg(index_name), NULL, false FROM cindex_internal.current_holds
  WHERE ends_at IS NULL AND subscription NOT IN (SELECT name FROM cindex_internal.subscriptions WHERE settings ? 'webhook')
  GROUP BY subscription
)
SELECT k.name, q.pending, q.dead, coalesce(w.delivered, 0), coalesce(w.failed_attempts, 0),
  coalesce(extract(epoch FROM now() - q.oldest), 0)::double precision, q.first_offset,
  w.queued_through, k.from_now, coalesce(extract(epoch FROM now() - w.caught_up_at), 0)::double precision,
  (SELECT jsonb_object_agg(f.name, jsonb_build_object('through', s."offset", 'corrected', f.corrected))
   FROM cindex_internal.served AS s JOIN cindex_internal.feeds AS f ON f.index_name = s.name WHERE s.name = ANY (k.indexes) AND s."offset" IS NOT NULL),
  cindex_internal.is_recent(k.seen_at), w.disabled_at IS NOT NULL, coalesce(w.paused_until > now(), false),
  coalesce((SELECT format('the filter of index %s was removed', min(s.name)) FROM cindex_internal.served AS s
    WHERE s.name = ANY (k.indexes) AND s.state = 'removed' HAVING count(*) > 0), w.obstacle),
  (SELECT jsonb_build_object('id', d.id, 'failures', d.failures,
     'answer', coalesce('HTTP ' || (d.attempts -> -1 ->> 'status'), d.attempts -> -1 ->> 'error'))
   FROM cindex_internal.deliveries AS d
   WHERE d.subscription = w.subscription AND d.due_at IS NOT NULL AND d.failures > 0
     AND (d.failures >= 5 OR (d.attempts -> 0 ->> 'at')::timestamptz < now() - interval '1 minute')
   ORDER BY d.id + 0 LIMIT 1)
FROM known AS k
LEFT JOIN cindex_internal.webhooks AS w ON w.subscription = k.name, LATERAL (
  SELECT count(*) FILTER (WHERE state = 'pending') AS pending, count(*) FILTER (WHERE state = 'dead') AS dead,
    min(queued_at) FILTER (WHERE state = 'pending') AS oldest, min("offset") FILTER (WHERE state = 'pending') AS first_offset
  FROM cindex_internal.deliveries AS d WHERE d.subscription = w.subscription AND d.state IN ('pending', 'dead')
) AS q
ORDER BY k.name COLLATE "C"
