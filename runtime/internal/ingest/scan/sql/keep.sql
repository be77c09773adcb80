-- Records that the names in $1, and no others, are kept after offset $2, where the store ends.
WITH needs AS (
  SELECT * FROM jsonb_to_recordset($1) AS n (choice boolean, name text)
), dropped AS (
  DELETE FROM cindex_internal.scan_kept WHERE (choice, name) NOT IN (TABLE needs)
), uncommitted AS (
  DELETE FROM cindex_internal.scan_unrendered WHERE "offset" > $2::bigint
)
INSERT INTO cindex_internal.scan_kept AS k
-- A template that was kept among all others has been so for as long.
SELECT n.choice, n.name,
  least($2, (SELECT every.after FROM cindex_internal.scan_kept AS every WHERE every.choice = n.choice AND every.name = '*'
    AND NOT cindex_internal.names_interface(n.name)))
FROM needs AS n
ON CONFLICT (choice, name) DO UPDATE SET after = least(k.after, excluded.after)
