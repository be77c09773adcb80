-- The revision of the open source's schema, if it is newer than any that cindex knows.
SELECT max(revision) FROM flyway_schema_history, CAST(substring(version FROM '^[0-9]{1,9}') AS integer) AS revision WHERE revision > 54
