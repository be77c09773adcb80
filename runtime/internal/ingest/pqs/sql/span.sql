-- The next $3 transactions from number $1 up to number $2: how many, their first and last numbers and offsets.
SELECT count(*), coalesce(min(ix), 0), coalesce(max(ix), 0), coalesce(min("offset"), 0), coalesce(max("offset"), 0) FROM (
  SELECT ix, "offset" FROM transactions
  WHERE "offset" >= (SELECT "offset" FROM transactions WHERE ix >= $1 ORDER BY ix LIMIT 1) ORDER BY "offset" LIMIT $3
) AS ahead WHERE ix <= $2
