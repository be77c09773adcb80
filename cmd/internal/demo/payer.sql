-- The party that has burned the most since $1.
SELECT payer
FROM cindex.fees_burned
WHERE at > $1::timestamptz
  AND burned > 0
GROUP BY payer
ORDER BY sum(burned) DESC, payer
LIMIT 1
