-- Whether the parties $2 read few enough rows of generation $1 to fetch and sort them all. With n of N rows, that
-- reads n, and an ordered scan reads 100 N / n for a page of 100: the two meet at the root of 100 N.
WITH bound AS (SELECT greatest(2000, sqrt(100 * max(documents)))::bigint AS most FROM cindex_internal.generations WHERE id = $1)
SELECT count(*) < (SELECT most FROM bound)
FROM (SELECT FROM {view} WHERE _generation = $1 AND cindex_internal.may_see(_readers, $2::text::text[]) LIMIT (SELECT most FROM bound)) AS sample
