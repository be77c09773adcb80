-- Indexes learn from this view which names are whole, and why the copy has stopped. Its OID tells one reading of the ledger from the next.
DROP VIEW IF EXISTS __cindex_copy;
CREATE VIEW __cindex_copy WITH (security_barrier) AS
SELECT coalesce(checkpoint -> 'whole', '[]') AS whole, checkpoint -> 'obstacle' AS obstacle FROM __cindex_source
WHERE has_table_privilege('__transactions'::regclass, 'SELECT');
GRANT SELECT ON __cindex_copy TO PUBLIC;
DELETE FROM __transactions;
DELETE FROM __contracts;
DELETE FROM __exercises;
