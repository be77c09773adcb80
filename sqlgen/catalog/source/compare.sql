-- What the open source now has in place of the transaction that was read at offset $1 with number $2. A reset reuses
-- the numbers, so the caller compares the id too. NULL or no row: it has none of that number, which is what pruning leaves.
SELECT CASE WHEN t.ix = $2 THEN t."offset" = $1 WHEN t."offset" <= $1 THEN false END AS in_place, t.transaction_id
FROM transactions AS t WHERE t.ix >= $2 ORDER BY t.ix LIMIT 1
