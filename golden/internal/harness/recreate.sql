-- Drops PQS's routines, views and triggers without CASCADE, and creates them again.
DO $$
DECLARE
  statement text;
BEGIN
  FOREACH statement IN ARRAY (
    -- An object depends only on older ones, so they are dropped from the newest and created from the oldest.
    SELECT array_agg(dropping ORDER BY oid DESC) || array_agg(creating ORDER BY oid)
    FROM (
      SELECT oid, format('DROP ROUTINE %s', oid::regprocedure), pg_get_functiondef(oid)
      FROM pg_proc WHERE pronamespace = 'ledger'::regnamespace
      UNION ALL
      SELECT oid, format('DROP VIEW %s', oid::regclass), format('CREATE VIEW %s AS %s', oid::regclass, pg_get_viewdef(oid))
      FROM pg_class WHERE relnamespace = 'ledger'::regnamespace AND relkind = 'v' AND relname <> '__cindex_revisions'
      UNION ALL
      SELECT t.oid, format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass), pg_get_triggerdef(t.oid)
      FROM pg_trigger AS t JOIN pg_class AS c ON c.oid = tgrelid
      WHERE relnamespace = 'ledger'::regnamespace AND NOT tgisinternal
    ) AS object (oid, dropping, creating)
  ) LOOP
    EXECUTE statement;
  END LOOP;
END
$$;
