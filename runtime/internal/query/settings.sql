-- For this transaction only. A page never repays compilation, which cannot be interrupted either.
-- A seek, planned once, is kept from sorting: that looks cheap for the average operand, and is not for a frequent one.
SELECT set_config('statement_timeout', $1, true), set_config('jit', 'off', true), set_config('plan_cache_mode', $2, true),
  set_config('enable_sort', sorts, true), set_config('enable_incremental_sort', sorts, true)
FROM CAST($2 <> 'force_generic_plan' AS text) AS sorts
