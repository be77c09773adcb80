-- For this transaction only. A page never repays compilation, which cannot be interrupted either.
-- $2 is true when the statement only seeks in one database index. It is then planned once, and kept from sorting, which
-- looks cheap for the average operand and is not for a frequent one. Any other is planned for its operands each time.
SELECT set_config('statement_timeout', $1, true), set_config('jit', 'off', true),
  set_config('plan_cache_mode', CASE WHEN $2 THEN 'force_generic_plan' ELSE 'force_custom_plan' END, true),
  set_config('enable_sort', (NOT $2)::text, true), set_config('enable_incremental_sort', (NOT $2)::text, true)
