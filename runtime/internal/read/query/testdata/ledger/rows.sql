-- A synthetic index of {rows} rows. Its values are skewed as a planner least expects: two
-- owners hold most rows, one of them only late ones, and each nullable column has many nulls.
INSERT INTO {ledger} (_generation, _offset, _node_id, _effective_at, _contract_id, _template_fqn, _readers, _observers, owner, amount, tier, body)
SELECT generation, n / 2, n % 2, timestamptz '2026-01-01Z' + n * interval '1 second', repeat(md5(n::text), 4), 'app:Main:Coin', ARRAY['bank', 'p' || n % 100], '{}',
  CASE WHEN n % 3 = 0 THEN 'whale' WHEN n % 10 = 1 THEN NULL WHEN n > {rows} / 2 THEN 'late' ELSE 'p' || n END,
  CASE WHEN n % 7 > 0 THEN (n::bigint * 7919 % 1000)::numeric(38, 10) END,
  CASE WHEN n > {rows} * 0.8 THEN 'gold' ELSE 'plain' END, jsonb_build_object('n', n::text)
FROM cindex_internal.served, generate_series(1, {rows}) AS n WHERE name = 'ledger';
