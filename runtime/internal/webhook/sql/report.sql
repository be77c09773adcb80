-- Notes how long ago a server found nothing left to queue, if it ever has, and what keeps it from the events.
UPDATE cindex_internal.webhooks SET caught_up_at = greatest(caught_up_at, now() - $3::interval), obstacle = nullif($4, '')
WHERE subscription = $1 AND cindex_internal.in_force($1, $2)
