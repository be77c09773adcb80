-- Run as a superuser in the database that has the pg_cron extension.
-- The command must be this one statement, because it commits as it goes.
SELECT cron.schedule_in_database(
  'cindex-refresh', '* * * * *', 'CALL cindex.refresh()',
  'pqs',    -- the PQS database
  'cindex'  -- the role that migrates
);
