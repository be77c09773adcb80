-- Points the rest of the transaction at the source in schema $1. PQS's functions use unqualified
-- names, and obey session offsets that another user of a pooled connection may have left.
SELECT
  set_config('search_path', quote_ident($1) || ', pg_temp', true),
  set_config('pqs.session_offset_oldest', '', true),
  set_config('pqs.session_offset_latest', '', true),
  -- Under the default deadlock_timeout, so that we give way to PQS's writer and not it to us.
  set_config('lock_timeout', '500ms', true),
  -- A frozen client must not keep PQS's tables locked.
  set_config('idle_in_transaction_session_timeout', '15s', true),
  set_config('jit', 'off', true)
