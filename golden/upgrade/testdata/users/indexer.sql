GRANT USAGE ON SCHEMA cindex TO upgrade_analyst;
GRANT SELECT ON cindex.coins, cindex.changed, cindex.balances, cindex._rejects, cindex._status TO upgrade_analyst;
GRANT SELECT ON cindex.fees_per_hour TO upgrade_analyst WITH GRANT OPTION;
GRANT SELECT (payer, fee) ON cindex.payments TO upgrade_analyst;

CREATE SCHEMA own;
CREATE VIEW own.coins_then AS SELECT * FROM cindex.coins_as_of(110);
CREATE FUNCTION own.total_at(at bigint) RETURNS TABLE (total numeric)
BEGIN ATOMIC
  SELECT sum(amount) FROM cindex.holdings_as_of(at);
END;
