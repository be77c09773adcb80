-- The CREATE DATABASE clause for the least C-like collation on offer. A
-- database can use ICU from PostgreSQL 15; before that it needs a system locale.
SELECT coalesce(
    (SELECT 'LOCALE_PROVIDER icu ICU_LOCALE ''en-US'''
     FROM pg_collation
     WHERE collprovider = 'i' AND current_setting('server_version_num')::integer >= 150000
     LIMIT 1),
    (SELECT format('LOCALE %L', collcollate)
     FROM pg_collation
     WHERE collprovider = 'c' AND collencoding = pg_char_to_encoding('UTF8')
     ORDER BY collname LIKE 'en\_US%' DESC, collname LIKE 'C.%', collname
     LIMIT 1),
    '')
