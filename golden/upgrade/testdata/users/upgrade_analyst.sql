CREATE SCHEMA reports;
CREATE VIEW reports.everything AS SELECT * FROM cindex.coins;
CREATE VIEW reports.large AS SELECT _contract_id, amount FROM reports.everything WHERE amount > 10;
CREATE VIEW reports.totals AS SELECT * FROM cindex.balances;
CREATE VIEW reports.skipped AS SELECT * FROM cindex._rejects;
CREATE VIEW reports.indexes AS SELECT name, source, documents FROM cindex._status;
-- The filter is about to lose another column and gain one in front.
CREATE VIEW reports.owners AS SELECT _contract_id, owner FROM cindex.changed;

CREATE FUNCTION reports.since(at bigint) RETURNS SETOF cindex.coins
LANGUAGE sql STABLE AS 'SELECT * FROM cindex.coins WHERE _offset > at';
CREATE FUNCTION reports.spent_since(at bigint) RETURNS TABLE (owner text, amount numeric)
BEGIN ATOMIC
  SELECT c.owner, c.amount FROM cindex.coins AS c WHERE c._archived_at_offset > at;
END;
