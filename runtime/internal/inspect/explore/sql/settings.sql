-- Points one transaction at the PQS in schema $1, whatever the session was left with.
SELECT
  set_config('search_path', quote_ident($1) || ', pg_temp', true),
  set_config('pqs.session_offset_oldest', '', true),
  set_config('pqs.session_offset_latest', '', true),
  -- These decide how a record is spelt.
  set_config('TimeZone', 'UTC', true),
  set_config('bytea_output', 'hex', true),
  set_config('extra_float_digits', '1', true),
  -- Under the default deadlock_timeout, so that we give way to PQS's writer.
  set_config('lock_timeout', '500ms', true),
  set_config('jit', 'off', true)
