-- PQS does not start if schema public holds another's table. tern's is moved if the search path will still find it.
DO $move$
DECLARE
  stray_owner CONSTANT regrole := (
    SELECT relowner FROM pg_class
    WHERE (relnamespace, relname) = (to_regnamespace('public'), 'cindex_schema_version') AND pg_has_role(relowner, 'USAGE'));
BEGIN
  IF NOT starts_with(current_setting('search_path'), 'cindex_migrations,') THEN
    RETURN;
  ELSIF to_regnamespace('cindex_migrations') IS NULL THEN
    EXECUTE format('CREATE SCHEMA cindex_migrations AUTHORIZATION %s', coalesce(stray_owner::text, 'CURRENT_USER'));
  END IF;
  IF stray_owner IS NOT NULL AND to_regclass('cindex_migrations.cindex_schema_version') IS NULL THEN
    ALTER TABLE public.cindex_schema_version SET SCHEMA cindex_migrations;
  ELSIF stray_owner IS NOT NULL THEN
    DROP TABLE public.cindex_schema_version;
  END IF;
END $move$;
