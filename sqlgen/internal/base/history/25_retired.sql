-- Whether a retired generation can go on from its cursor. It is erased from and doubted like any other, but it
-- is neither rewound nor compared with its source, and does not hold pruning back.

-- Notes a reset for the retired generations of a source. One into pruned history can revive contracts that nobody has any more.
CREATE OR REPLACE FUNCTION cindex_internal.note_reset(source_name text, point bigint, into_pruned boolean) RETURNS void
LANGUAGE sql AS $$
  UPDATE cindex_internal.generations
  SET rewind_to = least(rewind_to, point), restorable = restorable AND NOT coalesce(into_pruned AND "offset" > point, false)
  WHERE phase = 'retired' AND id IN (SELECT id FROM cindex_internal.generations_of(source_name))
$$;

-- Whether rewinding a retired generation, comparing it with its source and reading on from there leaves it right.
CREATE OR REPLACE FUNCTION cindex_internal.can_go_on(g cindex_internal.generations) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog SET lock_timeout = '500ms' AS $$
DECLARE
  source_name CONSTANT text := (cindex_internal.definition_of(g)).source;
  e CONSTANT cindex_internal.expiries := cindex_internal.expiry(g.id);
  point CONSTANT bigint := least(g."offset", g.rewind_to);
  lost bigint;
BEGIN
  IF NOT g.restorable OR g.doubted OR g."offset" IS NULL OR g.state IN ('gap', 'removed') OR cardinality(e.doubts) > 0 OR cindex_internal.lacks_bases(g)
    -- A rewind is automatic only through rows that were read exactly, and are all still there.
    OR point < greatest(cindex_internal.inexact_through(g.id), e.through, e.extremes_through)
  THEN
    RETURN false;
  END IF;
  PERFORM cindex_internal.open_source(source_name);
  IF NOT EXISTS (SELECT FROM transactions AS t WHERE t."offset" = point) THEN
    RETURN false;
  END IF;
  lost := greatest(-1, cindex_internal.all_lost_through(), CASE WHEN NOT cindex_internal.marks_pruning() THEN cindex_internal.furthest_prune() END);
  -- What may have changed must still be there to compare.
  RETURN lost < point AND (g.unchecked_after IS NULL OR lost <= g.unchecked_after AND g.unprinted_through IS NULL);
EXCEPTION WHEN SQLSTATE 'CX001' OR raise_exception OR syntax_error_or_access_rule_violation OR lock_not_available THEN
  RETURN false;
END $$;
