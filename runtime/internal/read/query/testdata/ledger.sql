-- A synthetic index of {rows} rows, partitioned and indexed as a real one is. Its values are skewed as a planner
-- least expects: two owners hold most rows, one of them only late ones, and each nullable column has many nulls.
CREATE SCHEMA cindex_internal;

CREATE TABLE cindex_internal.ledger (
  _generation integer NOT NULL, _offset bigint NOT NULL, _node_id integer NOT NULL, _effective_at timestamptz,
  _contract_id text COLLATE "C" NOT NULL, _readers text[] NOT NULL,
  owner text COLLATE "C", amount numeric, tier text COLLATE "C", body jsonb
) PARTITION BY LIST (_generation);
CREATE TABLE cindex_internal.ledger_1 PARTITION OF cindex_internal.ledger FOR VALUES IN (1);
CREATE VIEW cindex_internal.ledger_rows AS SELECT * FROM cindex_internal.ledger;

INSERT INTO cindex_internal.ledger
SELECT 1, n / 2, n % 2, timestamptz '2026-01-01Z' + n * interval '1 second', repeat(md5(n::text), 4), ARRAY['bank', 'p' || n % 100],
  CASE WHEN n % 3 = 0 THEN 'whale' WHEN n % 10 = 1 THEN NULL WHEN n > {rows} / 2 THEN 'late' ELSE 'p' || n END,
  CASE WHEN n % 7 > 0 THEN (n::bigint * 7919 % 1000)::numeric(38, 10) END,
  CASE WHEN n > {rows} * 0.8 THEN 'gold' ELSE 'plain' END, jsonb_build_object('n', n::text)
FROM generate_series(1, {rows}) AS n;

CREATE INDEX ON cindex_internal.ledger_1 (_offset, _node_id, _contract_id);
CREATE INDEX ON cindex_internal.ledger_1 (owner, _offset, _node_id, _contract_id);
CREATE INDEX ON cindex_internal.ledger_1 (amount, _offset, _node_id, _contract_id);
CREATE INDEX ON cindex_internal.ledger_1 (tier, _offset, _node_id, _contract_id);
CREATE INDEX ON cindex_internal.ledger_1 (owner, amount, _offset, _node_id, _contract_id);
CREATE INDEX ON cindex_internal.ledger_1 (tier, owner, _offset, _node_id, _contract_id);
ANALYZE cindex_internal.ledger_1;

CREATE TABLE cindex_internal.relations AS
SELECT 'ledger' AS name, 'creates' AS kind, 1 AS generation, 'ledger_rows' AS view_name, '{_offset,_node_id,_contract_id}'::text[] AS key,
  {rows}::bigint AS "offset", 0 AS resets, 'a' AS revision, 'pqs' AS source,
  '{"indexes": [["owner"], ["amount"], ["tier"], ["owner", "amount"], ["tier", "owner"]]}'::jsonb AS plan,
  jsonb_agg(
    jsonb_build_object('name', attname, 'sql_name', attname, 'not_null', attnotnull,
      'type', replace(atttypid::regtype::text, 'timestamp with time zone', 'timestamptz'))
    ORDER BY attnum
  ) AS columns
FROM pg_attribute
WHERE attrelid = 'cindex_internal.ledger'::regclass AND attnum > 1;
