-- The same orders and fills in plain tables, twice. The view goes on those of schema rival.
CREATE SCHEMA rival;
CREATE TABLE rival.orders AS SELECT order_id, trader, price FROM cindex.order_versions;
CREATE TABLE rival.fills AS SELECT _offset AS id, order_id, quantity FROM cindex.fills;
ALTER TABLE rival.orders ADD PRIMARY KEY (order_id);
ALTER TABLE rival.fills ADD PRIMARY KEY (id);
CREATE INDEX ON rival.fills (order_id);
CREATE SCHEMA bare;
CREATE TABLE bare.fills (LIKE rival.fills INCLUDING ALL);
INSERT INTO bare.fills TABLE rival.fills;
