-- The age of the oldest transaction that the slowest index lacks, as a Go duration.
SELECT coalesce((
  SELECT extract(epoch FROM clock_timestamp() - effective_at)
  FROM ledger.transactions
  WHERE "offset" > (SELECT min(g."offset") FROM cindex_internal.generations AS g)
  ORDER BY "offset"
  LIMIT 1
), 0) || 's'
