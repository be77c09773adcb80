-- For this transaction only. A page never repays compilation, which cannot be interrupted either.
SELECT set_config('statement_timeout', $1, true), set_config('jit', 'off', true)
