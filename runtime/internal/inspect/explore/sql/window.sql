-- The next $3 transactions from offset $1 to $2: how many, the last offset and the first ix.
SELECT count(*), coalesce(max("offset"), 0), coalesce(min(ix), 0)
FROM (
  SELECT "offset", ix FROM transactions WHERE "offset" BETWEEN $1 AND $2 ORDER BY "offset" LIMIT $3
) AS ahead
