-- It waits for no row, so that it cannot deadlock with a server that is settling.
UPDATE cindex_internal.deliveries SET due_at = now() + $3::interval
WHERE id = ANY (ARRAY(SELECT id FROM cindex_internal.deliveries WHERE id = ANY ($1) AND taken_by = $2 FOR UPDATE SKIP LOCKED))
