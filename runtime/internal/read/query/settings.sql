-- For this transaction only. A page never repays compilation, which cannot be interrupted either.
-- A seek, planned once, is kept from sorting: that looks cheap for the average operand, and is not for a frequent one.
-- The few rows of a narrow scope ($3) are sorted, and never repay starting a worker.
-- The scoped views show the rows of the last two settings.
SELECT set_config('statement_timeout', $1, true), set_config('jit', 'off', true), set_config('plan_cache_mode', $2, true),
  set_config('enable_sort', sorts, true), set_config('enable_incremental_sort', sorts, true),
  CASE WHEN $3 THEN set_config('max_parallel_workers_per_gather', '0', true) END,
  set_config('cindex.parties', $4, true), set_config('cindex.observers', $5, true)
FROM CAST($2 <> 'force_generic_plan' OR $3 AS text) AS sorts
