CREATE SCHEMA wallet;
CREATE VIEW wallet.mine AS SELECT * FROM upgrade_alice.coins WHERE owner = 'alice';
CREATE VIEW wallet.balance AS SELECT total FROM upgrade_alice.balances;
CREATE VIEW wallet.earlier AS SELECT _contract_id, amount FROM upgrade_alice.coins_as_of(110);
