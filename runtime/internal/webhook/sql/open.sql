-- Fixes where a new webhook starts. A change to the subscription gives a disabled one another chance.
INSERT INTO cindex_internal.webhooks AS w (subscription, revision, queued_through)
SELECT name, revision, $2 FROM cindex_internal.subscriptions WHERE name = $1
ON CONFLICT (subscription) DO UPDATE SET revision = excluded.revision, disabled_at = NULL, paused_until = NULL, dead_in_a_row = 0
WHERE w.revision <> excluded.revision
