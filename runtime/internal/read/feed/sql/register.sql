-- Stores a subscription, and gives its new revision if it is new or has changed.
INSERT INTO cindex_internal.subscriptions AS s (name, indexes, settings) VALUES ($1, $2, $3)
ON CONFLICT (name) DO UPDATE SET indexes = excluded.indexes, settings = excluded.settings, revision = s.revision + 1
WHERE s.settings IS DISTINCT FROM excluded.settings
RETURNING revision
