-- Stores a subscription, and gives its new revision if it is new or has changed.
-- $2 are the feeds of its indexes. $4 is when the server started, or NULL for a command.
INSERT INTO cindex_internal.subscriptions AS s (name, indexes, settings, claimed_at, seen_at)
VALUES ($1, ARRAY(SELECT f.index_name FROM cindex_internal.feeds AS f WHERE f.name = ANY ($2) AND f.index_name IS NOT NULL ORDER BY array_position($2, f.name)),
  $3, coalesce($4::timestamptz, now()), CASE WHEN $4 IS NOT NULL THEN now() END)
ON CONFLICT (name) DO UPDATE SET indexes = excluded.indexes, settings = excluded.settings, revision = s.revision + 1,
  claimed_at = excluded.claimed_at, seen_at = excluded.seen_at
WHERE (s.indexes, s.settings) IS DISTINCT FROM (excluded.indexes, excluded.settings)
RETURNING revision
