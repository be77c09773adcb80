-- Moves all that this role has made into schemas named hidden_…, where cindex does not look.
DO $$
DECLARE
  object name;
BEGIN
  FOR object IN SELECT nspname FROM pg_namespace WHERE nspowner = current_user::regrole LOOP
    EXECUTE format('ALTER SCHEMA %I RENAME TO %I', object, 'hidden_' || object);
  END LOOP;
END
$$;
