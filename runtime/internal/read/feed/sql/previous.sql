-- For each of the entries $2 of a log, the document that its row had before, and whether the log has lost that.
-- Up to the number $3, the reader holds no earlier one. With $4 it reads everything, and otherwise the entries with the same tag.
SELECT c.number > $3 AND c.number <= f.compacted OR (NOT p.deleted AND p.document IS NULL) IS TRUE, CASE WHEN NOT p.deleted THEN p.document END
FROM cindex_internal.feeds AS f JOIN cindex_internal.changes AS c ON c.feed = f.name COLLATE "C" LEFT JOIN LATERAL (
  SELECT x.deleted, x.document FROM cindex_internal.changes AS x
  -- This spelling leaves the planner only one way: back from the entry, through those of its key.
  WHERE (x.key, x.feed, x.number) < (c.key, c.feed, c.number) AND x.key >= c.key AND (x.feed = c.feed AND CASE WHEN $4 THEN x.whole ELSE x.tag = c.tag END) IS TRUE
  ORDER BY x.key DESC, x.feed DESC, x.number DESC LIMIT 1
) AS p ON true
WHERE f.name = $1 AND c.number = ANY ($2)
ORDER BY c.number
