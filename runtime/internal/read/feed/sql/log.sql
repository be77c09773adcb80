-- Events of a view or a rollup after a number: those for callers who read everything if $3, and those that have one of the tags $4.
-- They are of some kinds and offsets, and with $8 only the last of each row, whoever it is for. Each tag is read in order, and no further than needed.
WITH wanted AS NOT MATERIALIZED (
  SELECT * FROM cindex_internal.changes AS c
  WHERE c.feed = $1 AND c.number > $2 AND c.deleted = ANY ($5::boolean[]) AND (c.deleted OR c.document IS NOT NULL OR $8) AND c."offset" BETWEEN $6 AND $7
    AND NOT ($8 AND (
      SELECT later.number FROM cindex_internal.changes AS later
      WHERE (later.key, later.feed, later.number) > (c.key, c.feed, c.number) AND later.key <= c.key AND (later.feed = c.feed AND later.tag IS NOT DISTINCT FROM c.tag) IS TRUE
      ORDER BY later.key, later.feed, later.number LIMIT 1) IS NOT NULL)
)
SELECT number, "offset", effective_at, deleted, whole, key, tag, document FROM (
  (SELECT * FROM wanted WHERE $3 AND (whole OR $8) ORDER BY number LIMIT $9)
  UNION ALL
  SELECT c.* FROM unnest($4::bytea[]) AS t (tag), LATERAL (
    SELECT * FROM wanted AS c WHERE c.tag = ANY (ARRAY[t.tag]) AND NOT $3 ORDER BY c.tag, c.number LIMIT $9) AS c
) AS c ORDER BY number LIMIT $9
