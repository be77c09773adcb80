-- Ends the wait of the deliveries that were answered with 429.
UPDATE cindex_internal.deliveries SET due_at = now()
WHERE subscription = $1 AND due_at > now() AND taken_by IS NULL AND attempts -> -1 ->> 'status' = '429'
