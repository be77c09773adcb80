-- For this transaction only. A page never repays compilation, which cannot be interrupted either.
-- A statement that is planned once is kept from sorting: that looks cheap for the average operand, and is not for a frequent one.
-- Nor may it merge a join, which would pass over all audiences before the one that it wants.
-- A statement that reads few rows ($3) never repays starting a worker.
-- The time zone is for the queries of views.
-- The scoped views show the rows of the last two settings.
SELECT set_config('statement_timeout', $1, true), set_config('jit', 'off', true), set_config('plan_cache_mode', $2, true),
  set_config('enable_sort', sorts, true), set_config('enable_incremental_sort', sorts, true), set_config('enable_mergejoin', sorts, true),
  CASE WHEN $3 THEN set_config('max_parallel_workers_per_gather', '0', true) END,
  set_config('TimeZone', 'UTC', true), set_config('cindex.parties', $4, true), set_config('cindex.observers', $5, true)
FROM CAST($2 <> 'force_generic_plan' AS text) AS sorts
