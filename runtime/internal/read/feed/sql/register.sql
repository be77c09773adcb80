-- Stores a subscription, and gives its new revision if it is new or has changed. $4 is when the server started, or NULL for a command.
INSERT INTO cindex_internal.subscriptions AS s (name, indexes, settings, claimed_at, seen_at)
VALUES ($1, $2, $3, coalesce($4::timestamptz, now()), CASE WHEN $4 IS NOT NULL THEN now() END)
ON CONFLICT (name) DO UPDATE SET indexes = excluded.indexes, settings = excluded.settings, revision = s.revision + 1,
  claimed_at = excluded.claimed_at, seen_at = excluded.seen_at
WHERE s.settings IS DISTINCT FROM excluded.settings
RETURNING revision
