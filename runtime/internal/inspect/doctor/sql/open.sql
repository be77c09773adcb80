-- Points one transaction at the PQS in schema $1.
SELECT set_config('search_path', quote_ident($1) || ', pg_temp', true), set_config('lock_timeout', '500ms', true),
  set_config('pqs.session_offset_oldest', '', true), set_config('pqs.session_offset_latest', '', true)
