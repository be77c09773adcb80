-- One page, with the offsets and the count that go with it. Being one statement, it reads one snapshot.
-- It gives no row when the index, or another that it reads, is no longer at the revision that the page was written for,
-- or when the scope has more audiences than it merges. It gives one row with a null "found" when the page is empty.
-- It raises when one of those indexes is not current.
{with}
SELECT head."offset", head.history_from, head.resets, (head.standing).state, (head.standing).at, (head.standing).rejected{also_rejected}, {count}, page.found, {cells}
FROM (
  SELECT "offset", {history_from} AS history_from, resets, cindex_internal.standing(generation, {everything}) AS standing
  FROM {served}
  WHERE name = $1::text AND revision = $2::text AND {targets}
  LIMIT 1
) AS head
LEFT JOIN ({page}) AS page ON true
ORDER BY {order}
LIMIT {limit}
