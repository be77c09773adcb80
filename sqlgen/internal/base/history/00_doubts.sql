-- Indexes that only a new reading of the source can mend.

-- A generation that is in doubt is not served as current, and the next look at its source starts a new one. A retired one is not taken up again.
CREATE OR REPLACE FUNCTION cindex_internal.doubt(generation_id integer) RETURNS void
LANGUAGE sql AS $$ UPDATE cindex_internal.generations SET doubted = true WHERE id = generation_id AND "offset" IS NOT NULL $$;

-- The same when the source is known to have other records from some offset on. A base that reaches there cannot be carried over.
CREATE OR REPLACE FUNCTION cindex_internal.doubt_from(g cindex_internal.generations, first_offset bigint) RETURNS void
LANGUAGE sql STRICT AS $$
  SELECT cindex_internal.doubt(g.id);
  UPDATE cindex_internal.coverage SET doubts = array_append(doubts, 'reset')
  WHERE generation = g.id AND origin = 'expired' AND offsets @> first_offset AND 'reset' <> ALL (doubts) AND cindex_internal.has_base(g)
$$;

-- The indexes whose rows or totals are in doubt, and that have no new reading under way.
-- A base that counts a redacted record is left to an operator if the source has pruned its other rows.
CREATE OR REPLACE FUNCTION cindex_internal.doubtful_indexes(source_name text, lost bigint) RETURNS SETOF text
LANGUAGE sql STABLE AS $$
  SELECT g.index_name FROM cindex_internal.generations_of(source_name) AS g LEFT JOIN cindex_internal.expiries AS e ON e.generation = g.id
  WHERE g.phase <> 'retired' AND g.state NOT IN ('removed', 'gap')
    AND (g.doubted OR 'redacted' = ANY (e.doubts) AND coalesce(e.oldest_row > lost, true) AND cindex_internal.keeps_bases(g))
    AND NOT EXISTS (SELECT FROM cindex_internal.generations AS n WHERE (n.index_name, n.phase) = (g.index_name, 'building') AND NOT n.doubted)
$$;

-- The generations of a source that have read something, and go on doing so.
CREATE OR REPLACE FUNCTION cindex_internal.following(source_name text) RETURNS SETOF cindex_internal.generations
LANGUAGE sql STABLE AS $$
  SELECT * FROM cindex_internal.generations_of(source_name) WHERE phase <> 'retired' AND state NOT IN ('removed', 'gap') AND "offset" IS NOT NULL ORDER BY id
$$;

-- A difference is acted on only if it is still there while no window can commit, and the history has held meanwhile.
CREATE OR REPLACE FUNCTION cindex_internal.confirm_comparison(source_name text, lost bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF NOT cindex_internal.history_holds(source_name) OR cindex_internal.lost_through() IS DISTINCT FROM lost THEN
    RAISE 'PQS was reset or pruned while it was compared' USING ERRCODE = 'serialization_failure';
  END IF;
END $$;
