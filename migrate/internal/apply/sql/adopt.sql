-- Makes the hashes in $1 those of the migrations that the database has applied.
WITH surplus AS (DELETE FROM cindex_internal.migrations WHERE number > cardinality($1::text[]))
INSERT INTO cindex_internal.migrations AS m (number, hash) SELECT number, hash FROM unnest($1::text[]) WITH ORDINALITY AS f (hash, number)
ON CONFLICT (number) DO UPDATE SET hash = excluded.hash, applied_at = excluded.applied_at WHERE m.hash <> excluded.hash
