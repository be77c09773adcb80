-- A pooler makes up the process id ($1) that it gives its client.
-- Our statements rely on seeing what was committed while they waited for a lock. JIT takes longer than any of them saves by it.
SELECT pooled, current_setting('default_transaction_isolation'),
  CASE WHEN NOT pooled THEN ARRAY[set_config('default_transaction_isolation', 'read committed', false), set_config('jit', 'off', false)] END
FROM CAST(pg_backend_pid() <> $1::bigint AS boolean) AS pooled
