-- Keeps the newest $2 refusals of unknown callers ($1) or of known ones, so that the first cannot push out the second.
DELETE FROM cindex_internal.audit
WHERE action = 'refused' AND (actor = '') = $1 AND id <= (
  SELECT id FROM cindex_internal.audit
  WHERE action = 'refused' AND (actor = '') = $1
  ORDER BY id DESC OFFSET $2 LIMIT 1)
