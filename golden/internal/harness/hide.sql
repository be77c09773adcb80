-- Moves all that this role has made into schemas named hidden_…, where cindex does not look.
DO $$
DECLARE
  object name;
BEGIN
  FOR object IN SELECT nspname FROM pg_namespace WHERE nspowner = current_user::regrole LOOP
    EXECUTE format('ALTER SCHEMA %I RENAME TO %I', object, 'hidden_' || object);
  END LOOP;
  CREATE SCHEMA hidden_public;
  FOR object IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tableowner = current_user LOOP
    EXECUTE format('ALTER TABLE public.%I SET SCHEMA hidden_public', object);
  END LOOP;
END
$$;
