-- Prunes of a source that leaves no mark, when they have left no hole either.

-- Stops the generations that have yet to read something up to the offset that a prune may have reached.
CREATE OR REPLACE FUNCTION cindex_internal.stop_overtaken(source_name text, reach bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM cindex_internal.lock_catalog(true);
  PERFORM cindex_internal.confirm_comparison(source_name, cindex_internal.lost_through());
  PERFORM cindex_internal.note_loss(source_name, reach);
  PERFORM cindex_internal.forget_prints(g.id, 0, reach) FROM cindex_internal.following(source_name) AS g;
  PERFORM cindex_internal.move(g.id, 'gap', cindex_internal.reason('maybe_pruned', jsonb_build_object('after', g."offset", 'through', reach)))
  FROM cindex_internal.following(source_name) AS g
  WHERE EXISTS (
    SELECT FROM transactions AS t
    WHERE t."offset" > greatest(g."offset", cindex_internal.inexact_through(g.id), (cindex_internal.definition_of(g)).start_offset - 1) AND t."offset" <= reach);
END $$;

-- Such a prune still shows in the last transaction of which a generation read a record.
-- It may then have gone on past some cursors, as far as the first record that it would have taken.
CREATE OR REPLACE FUNCTION cindex_internal.stop_if_overtaken(source_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  -- Every prune takes all exercises and archives, and only some creates.
  changed CONSTANT bigint := (
    SELECT last."offset" FROM (
      SELECT d, t.* FROM cindex_internal.following(source_name) AS g, cindex_internal.definition_of(g) AS d, LATERAL (
        SELECT p.* FROM (SELECT * FROM cindex_internal.fingerprints WHERE generation = g.id ORDER BY block DESC LIMIT 1) AS f,
          unnest(f.offsets, f.prints) AS p ("offset", print) ORDER BY 1 DESC LIMIT 1
      ) AS t ORDER BY cindex_internal.stores_creates(d), t."offset" LIMIT 1
    ) AS last
    WHERE (cindex_internal.retake_fingerprint(last.d, last."offset", last."offset")).prints IS DISTINCT FROM ARRAY[last.print]);
  reach CONSTANT bigint := CASE WHEN changed IS NOT NULL THEN cindex_internal.furthest_prune() END;
BEGIN
  IF changed <= reach THEN
    PERFORM cindex_internal.stop_overtaken(source_name, reach);
  END IF;
END $$;
