SELECT w.subscription,
  CASE WHEN w.disabled_at IS NOT NULL THEN 'disabled' WHEN w.paused_until > now() THEN 'paused' ELSE 'enabled' END,
  p.count, (SELECT count(*) FROM cindex_internal.deliveries AS d WHERE d.subscription = w.subscription AND d.state = 'dead'),
  w.delivered, w.failed_attempts, coalesce(extract(epoch FROM now() - p.oldest), 0)::double precision
FROM cindex_internal.webhooks AS w, LATERAL (
  SELECT count(*), min(queued_at) AS oldest FROM cindex_internal.deliveries AS d WHERE d.subscription = w.subscription AND d.state = 'pending'
) AS p
WHERE w.subscription IN (SELECT name FROM cindex_internal.subscriptions WHERE settings ? 'webhook')
ORDER BY 1
