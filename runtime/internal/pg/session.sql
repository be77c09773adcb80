-- A pooler makes up the process id ($1) that it gives its client.
-- Our statements rely on seeing what was committed while they waited for a lock. JIT takes longer than any of them saves by it.
-- With the keepalives, the server frees the locks of a client that has vanished in half a minute, not in two hours.
SELECT pooled, current_setting('default_transaction_isolation'), pg_postmaster_start_time(), now(),
  CASE WHEN NOT pooled THEN ARRAY[
    set_config('default_transaction_isolation', 'read committed', false), set_config('jit', 'off', false),
    set_config('tcp_keepalives_idle', '15', false), set_config('tcp_keepalives_interval', '5', false), set_config('tcp_keepalives_count', '3', false)] END
FROM CAST(pg_backend_pid() <> $1::bigint AS boolean) AS pooled
