-- The last transaction at or before offset $1. The seed has no id.
SELECT "offset", ix, coalesce(transaction_id, '')
FROM transactions
WHERE "offset" <= $1
ORDER BY "offset" DESC
LIMIT 1
