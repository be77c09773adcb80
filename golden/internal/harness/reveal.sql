-- The statements that undo hide.sql. Null if nothing of this role's is hidden, or if a name has been taken since.
SELECT CASE WHEN bool_and(free) THEN string_agg(statement, '; ') END
FROM (
  SELECT format('ALTER SCHEMA %I RENAME TO %I', nspname, original), to_regnamespace(original) IS NULL
  FROM pg_namespace, substring(nspname FROM '^hidden_(.*)') AS original
  WHERE original IS NOT NULL AND nspowner = current_user::regrole
) AS step (statement, free)
