-- The offsets that PQS holds, and whether it marks its pruning, as 3.4 does not.
SELECT oldest_offset(), latest_offset(), to_regprocedure('pruned_offset()') IS NOT NULL
