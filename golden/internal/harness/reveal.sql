-- The statements that undo hide.sql. Null if nothing of this role's is hidden, or if a name has been taken since.
SELECT CASE WHEN bool_and(free) THEN string_agg(statement, '; ') || '; DROP SCHEMA hidden_public' END
FROM (
  SELECT format('ALTER SCHEMA %I RENAME TO %I', nspname, original), to_regnamespace(original) IS NULL
  FROM pg_namespace, substring(nspname FROM '^hidden_(.*)') AS original
  WHERE original <> 'public' AND nspowner = current_user::regrole
  UNION ALL
  SELECT format('ALTER TABLE hidden_public.%I SET SCHEMA public', tablename), to_regclass(format('public.%I', tablename)) IS NULL
  FROM pg_tables
  WHERE schemaname = 'hidden_public' AND tableowner = current_user
) AS step (statement, free)
