-- Ends the subscriptions that are not among $1. Their revisions go on if they return.
UPDATE cindex_internal.subscriptions SET indexes = ARRAY[]::text[], settings = NULL, revision = revision + 1
WHERE settings IS NOT NULL AND name <> ALL ($1)
RETURNING name
