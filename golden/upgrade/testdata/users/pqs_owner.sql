CREATE SCHEMA direct;
CREATE VIEW direct.coins AS SELECT contract_id, payload FROM ledger.active('app:Main:Coin');
CREATE VIEW direct.times AS SELECT "offset", effective_at FROM ledger.transactions;
