SELECT current_user::text, current_database()::text, current_setting('server_version_num')::integer / 10000,
  current_setting('server_encoding'), pg_is_in_recovery(), current_setting('transaction_read_only')::boolean,
  EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = 'cindex_internal')
