-- Gives the events at ix $1, if there are any, a transaction at offset $2. It has the time of the one before it.
INSERT INTO __transactions (ix, "offset", transaction_id, effective_at)
SELECT $1::bigint, $2::bigint, 'active-contracts-' || $2, (SELECT effective_at FROM __transactions WHERE ix = $1 - 1)
WHERE EXISTS (SELECT FROM __events WHERE tx_ix = $1)
