-- The CREATE DATABASE clause for a collation other than C. PostgreSQL 14 cannot
-- give a database an ICU collation, so it takes the best locale of the system.
SELECT clause
FROM (
  SELECT 0, 'LOCALE_PROVIDER icu ICU_LOCALE ''en-US'''
  WHERE current_setting('server_version_num')::integer >= 150000
    AND EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i')
  UNION ALL
  SELECT CASE WHEN collname LIKE 'en%' THEN 1 WHEN collname LIKE 'C.%' THEN 3 ELSE 2 END,
         'LOCALE ' || quote_literal(collcollate)
  FROM pg_collation
  WHERE collprovider = 'c' AND pg_encoding_to_char(collencoding) = 'UTF8' AND collcollate <> 'C'
) AS candidate (rank, clause)
ORDER BY rank, clause
LIMIT 1
