-- Each generation that has read anything, with a query that counts its rows and one that counts those which its source lacks.
-- Squashing and seeding keep a live contract and lose its place, so a row before the oldest offset counts too.
SELECT CASE g.phase WHEN 'serving' THEN 'index ' WHEN 'retired' THEN 'an old version of index ' ELSE 'the new version of index ' END || g.index_name,
  d.source, cindex_internal.unreachable(d.source) IS NULL, counting,
  counting || CASE records WHEN 'transactions' THEN ' WHERE NOT EXISTS (SELECT FROM transactions AS t WHERE t."offset" = o._offset)'
    ELSE format(' WHERE NOT EXISTS (SELECT FROM %I(NULL, oldest_offset(), latest_offset()) AS e'
      ' WHERE e.contract_id = o._contract_id COLLATE "default" AND o._offset >= (SELECT oldest_offset()) AND %s)', records, CASE records
        WHEN 'exercises' THEN 'e.exercised_at_offset = o._offset'
        ELSE 'o._offset IN (e.created_at_offset, e.archived_at_offset)' END) END,
  CASE WHEN cindex_internal.has_base(g) AND cindex_internal.keeps_bases(g) THEN (cindex_internal.expiry(g.id)).oldest_row END
FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition,
  format('SELECT count(*) FROM %s AS o', cindex_internal.rows_of(g)) AS counting, cindex_internal.records_of(d) AS records
WHERE d.source IS NOT NULL AND (g."offset" IS NOT NULL OR g.documents > 0)
ORDER BY g.index_name COLLATE "C", g.id
