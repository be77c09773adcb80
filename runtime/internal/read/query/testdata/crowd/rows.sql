-- A synthetic index of {rows} contracts, of which every other one is archived. The first half lie on one offset and node, as after
-- a seed, with ids that begin alike in threes, some of them not hexadecimal. The bank reads all.
--
--   wide       reads the first half, in 5,000 audiences
--   late       reads the second half but for a few, in 5 audiences, and observes the last rows in one more
--   few        reads one row in 500 of the second half, in 1 audience
--   scattered  reads one row in 100 of the first half, in 50 audiences
INSERT INTO {crowd} (_generation, _offset, _node_id, _contract_id, _template_fqn, _readers, _observers, _archived_at_offset,
  _divulged_only, _created_at_offset, _created_node_id, _create_kept, amount, parent)
SELECT generation, at, n % 2, contract, 'app:Main:Coin',
  CASE WHEN seeded THEN ARRAY['bank', 'p' || n % 5000] || CASE WHEN n % 100 = 0 THEN '{scattered,wide}' ELSE '{wide}' END::text[]
    WHEN n % 500 = 1 THEN '{bank,few}' WHEN n > {rows} - 200 THEN '{bank,late}' ELSE ARRAY['bank', 'late', 'q' || n % 5] END,
  CASE WHEN n % 500 <> 1 AND n > {rows} - 200 THEN '{late}' ELSE '{}' END::text[],
  CASE WHEN n % 2 = 1 THEN at END, false, at, 0, true, n * 7919 % 1000, lag(contract) OVER (ORDER BY n)
FROM cindex_internal.served, generate_series(1, {rows}) AS n, LATERAL (SELECT n <= {rows} / 2 AS seeded) AS s,
  LATERAL (SELECT CASE WHEN seeded THEN 1 ELSE n END AS at,
    CASE WHEN n % 99 = 0 THEN left(md5(n::text), 4) || 'X-' ELSE '00' END || left(md5((n / 6)::text), 6) || md5(n::text) AS contract) AS c
WHERE name = 'crowd';
