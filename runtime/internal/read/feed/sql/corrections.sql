-- Corrections within a scope, which is everything or two lists of parties. The caller adds which ones.
SELECT c.number, c.stage, coalesce(c.reason, ''), c."offset", c.node_id, c.contract_id, c.row_key, c.ordinal, c.transaction_id, c.effective_at, c.template_fqn, c.readers, c.masked
FROM cindex_internal.corrections AS c
WHERE c.feed = $1 AND ($2 OR CASE WHEN c.masked
  THEN cindex_internal.sees_row(c.readers, c.observers, (SELECT cindex_internal.party_digests($3)), (SELECT cindex_internal.party_digests($4)))
  ELSE cindex_internal.sees_row(c.readers, c.observers, $3, $4) END)
