-- Keeps out every writer of cindex, whatever the catalog's version.
DO $$
BEGIN
  PERFORM set_config('lock_timeout', '60s', true), set_config('client_min_messages', 'warning', true);
  IF to_regclass('cindex_internal.catalog') IS NOT NULL THEN
    LOCK TABLE cindex_internal.catalog IN EXCLUSIVE MODE;
  END IF;
END $$
