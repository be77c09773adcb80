-- Ends the subscriptions that are not among $1. Their revisions go on if they return. $2 is when the server started, or NULL for a command.
UPDATE cindex_internal.subscriptions SET indexes = ARRAY[]::text[], settings = NULL, revision = revision + 1,
  claimed_at = coalesce($2::timestamptz, now()), seen_at = now()
WHERE settings IS NOT NULL AND name <> ALL ($1)
RETURNING name
