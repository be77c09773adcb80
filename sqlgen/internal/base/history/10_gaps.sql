-- Whether a generation needed what the open source has pruned, and going on without it.

-- Notes how far a source that leaves no mark has been pruned, for the generations that begin later.
CREATE OR REPLACE FUNCTION cindex_internal.note_loss(source_name text, through bigint) RETURNS void
LANGUAGE sql AS $$
  UPDATE cindex_internal.sources SET traceless_through = through
  WHERE name = source_name AND through > coalesce(traceless_through, -1) AND NOT cindex_internal.marks_pruning()
$$;

-- Tests whether a window can be read whole, and stops the generation if not.
-- A generation with no cursor starts from whatever there is, unless its start_offset asks for history that nobody has read.
CREATE OR REPLACE FUNCTION cindex_internal.meets_gap(
  g cindex_internal.generations, source_name text, start_offset bigint, w cindex_internal.window_span, lost bigint) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  reached CONSTANT bigint := greatest(g."offset", start_offset - 1, cindex_internal.inexact_through(g.id));
  previous_ix bigint := CASE WHEN g."offset" = reached THEN g.ix END;
BEGIN
  IF previous_ix IS NULL AND g."offset" IS NOT NULL THEN
    previous_ix := (SELECT t.ix FROM transactions AS t WHERE t."offset" = reached AND t."offset" < w.from_offset);
  END IF;
  IF g."offset" IS NULL AND (start_offset IS NULL OR (w.first_ix = 0 AND w.from_offset = start_offset)) THEN
    lost := greatest(cindex_internal.surely_whole_after(), (SELECT s.traceless_through FROM cindex_internal.sources AS s WHERE s.name = source_name));
    PERFORM cindex_internal.note_loss(source_name, lost);
    PERFORM cindex_internal.uncover(g.id, -1);
    PERFORM cindex_internal.cover(g.id, cindex_internal.offsets(NULL, lost), CASE WHEN w.first_ix = 0 AND w.from_offset = lost THEN 'seeded' ELSE 'missing' END);
    -- Pruning has taken nothing of a name that the source did not know.
    PERFORM cindex_internal.cover(g.id, x.nameless * cindex_internal.offsets(NULL, lost), 'carried', ARRAY[]::text[])
    FROM cindex_internal.generations AS x, cindex_internal.definition_of(x) AS d
    WHERE x.index_name = g.index_name AND x.nameless IS NOT NULL AND d.source = source_name AND d.names @> (cindex_internal.definition_of(g)).names;
    RETURN false;
  END IF;
  IF g."offset" IS NULL AND g.phase = 'building' AND EXISTS (
    SELECT FROM cindex_internal.generations AS old, cindex_internal.definition_of(old) AS d
    WHERE (old.index_name, old.phase, d.start_offset, d.source) = (g.index_name, 'serving', meets_gap.start_offset, source_name)
      AND greatest(old."offset", cindex_internal.inexact_through(old.id)) >= cindex_internal.all_lost_through())
  THEN
    PERFORM cindex_internal.cover(g.id, cindex_internal.offsets(start_offset - 1, cindex_internal.surely_whole_after()), 'missing');
    RETURN false;
  END IF;
  IF w.from_offset = lost + 1 AND NOT cindex_internal.marks_pruning() THEN
    lost := coalesce(cindex_internal.squashed_at(), lost);
  END IF;
  -- A mark that falls between two consecutive transactions has taken nothing.
  IF w.first_ix = previous_ix + 1 AND w.from_offset > lost THEN
    lost := NULL;
  END IF;
  IF w.size <> w.last_ix - coalesce(previous_ix, w.first_ix - 1) THEN
    -- A mark explains the holes that begin below it, however far off the next transaction is.
    lost := greatest(lost, CASE WHEN w.from_offset <= lost AND cindex_internal.marks_pruning()
      THEN cindex_internal.last_hole(lost + 1, w.to_offset, NULL)
      ELSE cindex_internal.last_hole(w.from_offset, w.to_offset, previous_ix) END);
  END IF;
  IF NOT cindex_internal.marks_pruning() THEN
    lost := greatest(lost, cindex_internal.hole_ahead(greatest(w.to_offset, reached + 1)));
  END IF;
  IF lost > reached THEN
    PERFORM cindex_internal.note_loss(source_name, lost);
    PERFORM cindex_internal.move(g.id, 'gap', cindex_internal.reason('pruned', jsonb_build_object('after', reached, 'through', lost,
      -- Squashing at the cursor can leave just what pruning the next transaction leaves, and nothing that we have read to check for a reset.
      'like_squash', w.first_ix = previous_ix + 1 AND w.from_offset = lost AND w.from_offset = oldest_offset())));
    RETURN true;
  END IF;
  RETURN false;
END $$;

-- Lets a generation read on through what is left of history up to lost. The gap can hide a reset,
-- which leaves live contracts that we never read. So one that should hold those is also read again.
CREATE OR REPLACE FUNCTION cindex_internal.accept_gap(g cindex_internal.generations, lost bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  reached CONSTANT bigint := greatest(g."offset", cindex_internal.inexact_through(g.id), d.start_offset - 1);
BEGIN
  PERFORM cindex_internal.end_vanished(g, lost), cindex_internal.forget_prints(g.id, 0, coalesce(cindex_internal.all_lost_through(), 0));
  PERFORM cindex_internal.cover(g.id, cindex_internal.offsets(reached, lost), 'missing');
  -- If it had read that far, it lacks nothing, and holds rows that the source no longer has.
  PERFORM cindex_internal.cover(g.id, cindex_internal.offsets(cindex_internal.inexact_through(g.id), lost), 'carried', ARRAY[]::text[]);
  PERFORM cindex_internal.move(g.id, 'backfilling'), cindex_internal.compare_soon(d.source, g.id);
  -- Forgetting the number makes the next window recount.
  UPDATE cindex_internal.generations SET blocked = NULL, ix = NULL, live_print = NULL WHERE id = g.id;
  PERFORM cindex_internal.doubt(g.id)
  WHERE cindex_internal.holds_contracts(d) OR cindex_internal.stores_creates(d) AND cardinality((cindex_internal.expiry(g.id)).doubts) = 0;
  PERFORM cindex_internal.recount(g);
END $$;

-- The offset up to which either kind of pruning takes nothing that an index has yet to read, or NULL.
-- Squashing rewrites the transaction after its argument, so that one must be behind every cursor too.
-- An index that waits for a name holds pruning back only if its start_offset asks for that history.
CREATE OR REPLACE FUNCTION cindex_internal.prunable_offset(source text) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog SET lock_timeout = '500ms' AS $$
DECLARE
  lowest CONSTANT bigint := (
    SELECT min(coalesce(g."offset", d.start_offset - 1, CASE WHEN g.state <> 'waiting' THEN 0 END))
    FROM cindex_internal.generations_of($1) AS g, cindex_internal.definition_of(g) AS d
    WHERE g.phase <> 'retired' AND g.state <> 'removed');
BEGIN
  PERFORM cindex_internal.open_source(source);
  IF NOT cindex_internal.history_holds(source) THEN
    RETURN NULL;
  END IF;
  RETURN (SELECT t."offset" FROM transactions AS t WHERE t."offset" <= lowest ORDER BY t."offset" DESC OFFSET 1 LIMIT 1);
EXCEPTION WHEN SQLSTATE 'CX001' OR syntax_error_or_access_rule_violation OR lock_not_available THEN
  RETURN NULL;
END $$;
