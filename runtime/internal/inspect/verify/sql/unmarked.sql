-- How far a PQS that leaves no mark can have been pruned. Pruning takes every
-- archive and exercise up to its offset, so it ended before the first that is left.
SELECT coalesce(least(
  (SELECT min(archived_at_offset) FROM archives(NULL, $1::bigint, $2::bigint)),
  (SELECT min(exercised_at_offset) FROM exercises(NULL, $1::bigint, $2::bigint))) - 1, $2::bigint)
