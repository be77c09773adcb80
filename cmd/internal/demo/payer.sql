-- The party that burned the most in the hour that starts at $1.
SELECT payer
FROM cindex.fees_per_hour
WHERE at = $1::timestamptz
ORDER BY cc DESC NULLS LAST, payer
LIMIT 1
