-- Whether the session with process id $1, which had begun by $2 on a server started at $3, may be at work.
-- Behind a pooler ($4) it may be any session of ours whose statement has been running for a while.
-- Another replica behind the same address knows nothing of it.
SELECT pg_is_in_recovery() AND pg_postmaster_start_time() <> $3::timestamptz OR EXISTS (
  SELECT FROM pg_stat_activity
  WHERE wait_event_type IS DISTINCT FROM 'Client' AND pid <> pg_backend_pid() AND CASE
    WHEN $4::boolean THEN (usename, datname) = (session_user, current_database()) AND coalesce(least(xact_start, query_start) < now() - interval '2 seconds', true)
    ELSE pid = $1::bigint AND coalesce(backend_start <= $2::timestamptz, true) AND pg_postmaster_start_time() = $3::timestamptz END)
