-- Indexes that only a new reading of the source can mend.

-- A generation that is in doubt is not served as current, and the next look at its source starts a new one.
CREATE OR REPLACE FUNCTION cindex_internal.doubt(generation_id integer) RETURNS void
LANGUAGE sql AS $$ UPDATE cindex_internal.generations SET doubted = true WHERE id = generation_id AND "offset" IS NOT NULL AND phase <> 'retired' $$;

-- The indexes whose rows or totals are in doubt, and that have no new reading under way.
-- A base that counts a redacted record is left to an operator if the source has pruned its other rows.
CREATE OR REPLACE FUNCTION cindex_internal.doubtful_indexes(source_name text, lost bigint) RETURNS SETOF text
LANGUAGE sql STABLE AS $$
  SELECT g.index_name FROM cindex_internal.generations_of(source_name) AS g LEFT JOIN cindex_internal.expiries AS e ON e.generation = g.id
  WHERE g.phase <> 'retired' AND g.state NOT IN ('removed', 'gap')
    AND (g.doubted OR 'redacted' = ANY (e.doubts) AND coalesce(e.oldest_row > lost, true) AND cindex_internal.keeps_bases(g))
    AND NOT EXISTS (SELECT FROM cindex_internal.generations AS n WHERE (n.index_name, n.phase) = (g.index_name, 'building') AND NOT n.doubted)
$$;
