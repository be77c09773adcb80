-- How many audiences the transaction's scope has, whether the generation has no others if it has at most $1, and whether the scope
-- has few enough rows to fetch and sort them all. With n of N rows, that reads n, and an ordered scan reads 100 N / n for a page
-- of 100: the two meet at the root of 100 N. Nothing is counted before there is a database index to count it in.
WITH bound (most) AS MATERIALIZED (
  SELECT coalesce(max(greatest(2000, sqrt(100 * documents))), 0)::bigint FROM cindex_internal.generations WHERE id = {generation} AND indexed IS NOT NULL
), audiences (ids) AS MATERIALIZED (SELECT ARRAY({audiences} LIMIT (TABLE bound)))
SELECT cardinality(ids),
  cardinality(ids) = (SELECT count(*) FROM (SELECT FROM cindex_internal.audiences WHERE generation = {generation} LIMIT $1::integer + 1) AS sample),
  cardinality(ids) < most AND most > (
    SELECT count(*) FROM (SELECT FROM {view} WHERE _generation = {generation} AND _audience = ANY (ids) ORDER BY _audience LIMIT most) AS sample)
FROM bound, audiences
