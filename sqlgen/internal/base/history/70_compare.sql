-- Comparing what generations have read with the open source itself, since its traces of a reset or a prune are incomplete.

-- Whether pruning has taken something that a generation has yet to read. Its next window reports that.
CREATE OR REPLACE FUNCTION cindex_internal.overtaken(g cindex_internal.generations, lost bigint) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  RETURN coalesce(g."offset" < lost, false) AND NOT EXISTS (SELECT FROM transactions AS t WHERE t.ix = g.ix + 1 AND t."offset" > lost);
END $$;

-- Whether the source's live contracts can be compared with a generation's.
CREATE OR REPLACE FUNCTION cindex_internal.knows_live(g cindex_internal.generations, lost bigint) RETURNS boolean
LANGUAGE sql AS $$
  SELECT cindex_internal.stores_creates(d) AND g."offset" >= coalesce(d.start_offset, 0) AND NOT cindex_internal.overtaken(g, lost)
  FROM cindex_internal.definition_of(g) AS d
$$;

-- The hash of the contracts of a generation's names that were live at its cursor, and those that are live with no payload.
CREATE OR REPLACE FUNCTION cindex_internal.live_fingerprint(g cindex_internal.generations, OUT print bigint, OUT revived text[])
LANGUAGE plpgsql AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  name text;
  part record;
BEGIN
  print := 0;
  FOREACH name IN ARRAY coalesce(cindex_internal.names_there(d.source, 'creates', d.names), ARRAY[NULL::text]) LOOP
    EXIT WHEN g."offset" < oldest_offset();
    EXECUTE format($q$
      SELECT coalesce(sum(cindex_internal.live_print(c.contract_id, false, c.created_at_ix)), 0) AS print,
        array_agg(c.contract_id) FILTER (WHERE c.redaction_id IS NOT NULL AND c.archived_at_ix IS NULL) AS revived
      FROM active(%L, %s) AS c
    $q$, name, g."offset") INTO part;
    print := (print + part.print) & 2147483647;
    revived := revived || part.revived;
  END LOOP;
  revived := cindex_internal.not_erased(d.source, CASE WHEN cindex_internal.holds_contracts(d) THEN revived END);
END $$;

-- The first of some offsets, none of them pruned, at which the source has other records than a generation read. NULL: there is none.
CREATE OR REPLACE FUNCTION cindex_internal.first_difference(g cindex_internal.generations, lowest bigint, highest bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  f cindex_internal.fingerprint;
BEGIN
  lowest := greatest(lowest, d.start_offset, g.unprinted_through + 1);
  highest := least(highest, g."offset");
  f := cindex_internal.retake_fingerprint(d, lowest, highest);
  IF NOT cindex_internal.marks_pruning() THEN
    lowest := f.first_prunable;
  END IF;
  RETURN (
    SELECT min("offset") FROM (SELECT * FROM unnest(f.offsets, f.prints) AS t ("offset", print) WHERE t."offset" >= lowest) AS there
    FULL JOIN cindex_internal.kept_prints(g.id, lowest, highest) AS here USING ("offset") WHERE here.print IS DISTINCT FROM there.print);
END $$;

-- Acts on what the source says of a generation's live contracts. Without a hash to compare, it checks the table and takes one.
CREATE OR REPLACE FUNCTION cindex_internal.settle_live(g cindex_internal.generations, source_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  lost CONSTANT bigint := cindex_internal.lost_through();
  there CONSTANT record := cindex_internal.live_fingerprint(g);
  differs CONSTANT boolean := g.live_print <> there.print;
  vanished boolean := false;
BEGIN
  -- A rewind into pruned history revives rows that neither hash counts.
  IF (differs IS NOT FALSE OR g.unchecked) AND cindex_internal.holds_contracts(cindex_internal.definition_of(g)) AND cardinality(cindex_internal.wrongly_live(g)) > 0 THEN
    PERFORM cindex_internal.end_archived(g, cindex_internal.wrongly_live(g));
    PERFORM cindex_internal.recount(g);
    vanished := cardinality(cindex_internal.vanished(g)) > 0;
    PERFORM cindex_internal.doubt(g.id) WHERE CASE WHEN cindex_internal.has_stays() AND NOT vanished THEN cardinality(cindex_internal.wrongly_live(g)) > 0 END;
  END IF;
  PERFORM cindex_internal.confirm_comparison(source_name, lost);
  IF (differs OR vanished) AND cindex_internal.overtaken(g, cindex_internal.all_lost_through()) THEN
    RETURN;
  ELSIF (CASE WHEN NOT cindex_internal.marks_pruning() AND (vanished OR differs AND NOT cindex_internal.has_last_checkpoint(source_name))
    THEN cindex_internal.overtaken(g, cindex_internal.furthest_prune()) END)
  THEN
    PERFORM cindex_internal.stop_overtaken(source_name, cindex_internal.furthest_prune());
    RETURN;
  ELSIF differs AND NOT cindex_internal.has_last_checkpoint(source_name) THEN
    UPDATE cindex_internal.sources SET parted_at = (SELECT max(c."offset") FROM cindex_internal.checkpoints AS c WHERE c.source = source_name)
    WHERE name = source_name;
    RETURN;
  ELSIF vanished THEN
    PERFORM cindex_internal.move(g.id, 'gap', cindex_internal.reason('contracts_vanished'));
  ELSIF differs THEN
    PERFORM cindex_internal.doubt(g.id);
    -- What was pruned since the last look may have held more too, for any index.
    PERFORM cindex_internal.cover(x.id, cindex_internal.offsets(s.lost_through, least(pruned, x."offset")), 'missing')
    FROM cindex_internal.sources AS s, cindex_internal.following(source_name) AS x, cindex_internal.surely_whole_after() AS pruned
    WHERE s.name = source_name AND pruned IS NOT NULL;
    -- The comparison of transactions says where, unless they are pruned.
    PERFORM cindex_internal.doubt_from(g, 0)
    WHERE cindex_internal.has_base(g) AND cindex_internal.first_difference(g, coalesce(lost + 1, 0), g."offset") IS NULL;
  END IF;
  UPDATE cindex_internal.generations SET live_print = there.print, revived = there.revived WHERE id = g.id;
END $$;

-- Compares the live contracts of every generation of a source, or only of those that have no hash of them.
CREATE OR REPLACE FUNCTION cindex_internal.compare_live(source_name text, every boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  lost CONSTANT bigint := cindex_internal.lost_through();
  suspects CONSTANT integer[] := ARRAY(
    SELECT g.id FROM cindex_internal.following(source_name) AS g
    WHERE CASE WHEN (every OR g.live_print IS NULL) AND cindex_internal.knows_live(g, lost) THEN g.live_print IS NULL OR g.unchecked
      OR NOT EXISTS (SELECT FROM cindex_internal.live_fingerprint(g) AS there WHERE (there.print, there.revived) = (g.live_print, g.revived)) END);
  suspect integer;
BEGIN
  FOREACH suspect IN ARRAY suspects LOOP
    PERFORM cindex_internal.lock_catalog(true);
    EXIT WHEN NOT cindex_internal.history_holds(source_name);
    PERFORM cindex_internal.settle_live(g, source_name) FROM cindex_internal.following(source_name) AS g
    WHERE g.id = suspect AND cindex_internal.knows_live(g, lost);
  END LOOP;
END $$;

-- Takes the hashes of one stretch of what a generation read before hashes were kept. The stretches come in order.
CREATE OR REPLACE FUNCTION cindex_internal.print_late(g cindex_internal.generations, lowest bigint, highest bigint) RETURNS void
LANGUAGE sql AS $$
  SELECT cindex_internal.forget_prints(g.id, lowest, least(highest, g.unprinted_through)) WHERE lowest <= g.unprinted_through;
  SELECT cindex_internal.keep_fingerprint(g.id, cindex_internal.retake_fingerprint(cindex_internal.definition_of(g), lowest, least(highest, g.unprinted_through)));
  UPDATE cindex_internal.generations SET unprinted_through = NULL WHERE id = g.id AND unprinted_through <= highest
$$;

-- Keeps the times of a stretch that no window has kept, as after an upgrade. It stops at the last transaction that was read.
CREATE OR REPLACE FUNCTION cindex_internal.keep_earlier_times(source_name text, lowest bigint, highest bigint, lost bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  through CONSTANT bigint := least(highest, (SELECT coalesce(max(c."offset"), -1) FROM cindex_internal.checkpoints AS c WHERE c.source = source_name));
  first_ix CONSTANT bigint := cindex_internal.ix_from(lowest);
  last_ix CONSTANT bigint := cindex_internal.ix_through(through);
BEGIN
  IF (CASE WHEN first_ix <= last_ix THEN NOT isempty(cindex_internal.untimed(source_name, first_ix, last_ix)) END) THEN
    PERFORM cindex_internal.lock_catalog(true);
    PERFORM cindex_internal.keep_times(source_name, lowest, through, first_ix, last_ix);
    PERFORM cindex_internal.confirm_comparison(source_name, lost);
  END IF;
END $$;

-- Compares one stretch of a source's history with what was read of it, if that is due. It returns the
-- offset to go on from, or NULL at the end. The stretch that begins at 0 is that of the live contracts.
CREATE OR REPLACE FUNCTION cindex_internal.compare_history(source_name text, lowest bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  lost bigint;
  stretch record;
  suspects integer[];
BEGIN
  IF NOT EXISTS (SELECT FROM cindex_internal.comparisons WHERE source = source_name AND due_at <= now() AND (lowest = 0 OR began_at IS NOT NULL))
    OR cindex_internal.unreachable(source_name) IS NOT NULL
  THEN
    RETURN NULL;
  END IF;
  PERFORM cindex_internal.open_source(source_name);
  lost := cindex_internal.lost_through();
  IF NOT cindex_internal.history_holds(source_name) THEN
    RETURN NULL;
  ELSIF lowest = 0 THEN
    PERFORM cindex_internal.review_redactions(source_name), cindex_internal.compare_live(source_name, true);
    PERFORM cindex_internal.follow_changes();
    UPDATE cindex_internal.comparisons SET began_at = now() WHERE source = source_name;
    RETURN 1;
  END IF;
  lowest := greatest(lowest, lost + 1, CASE WHEN NOT cindex_internal.marks_pruning() THEN cindex_internal.squashed_at() + 1 END);
  SELECT * INTO stretch FROM cindex_internal.stretch_from(lowest, 50000);
  PERFORM cindex_internal.keep_earlier_times(source_name, lowest, stretch.highest, lost) WHERE stretch.highest IS NOT NULL;
  suspects := ARRAY(
    SELECT g.id FROM cindex_internal.following(source_name) AS g
    WHERE CASE WHEN (NOT g.doubted OR cindex_internal.has_base(g)) AND stretch.highest IS NOT NULL
      THEN g.unprinted_through IS NOT NULL OR cindex_internal.first_difference(g, lowest, stretch.highest) IS NOT NULL END);
  IF cardinality(suspects) > 0 THEN
    PERFORM cindex_internal.lock_catalog(true);
    PERFORM cindex_internal.doubt_from(g, cindex_internal.first_difference(g, lowest, stretch.highest))
    FROM cindex_internal.following(source_name) AS g WHERE g.id = ANY (suspects);
    PERFORM cindex_internal.print_late(g, lowest, stretch.highest) FROM cindex_internal.following(source_name) AS g WHERE g.unprinted_through IS NOT NULL;
    PERFORM cindex_internal.confirm_comparison(source_name, lost);
  END IF;
  PERFORM cindex_internal.end_comparison(source_name) WHERE stretch.next IS NULL;
  RETURN stretch.next;
EXCEPTION WHEN raise_exception THEN
  RAISE 'PQS changed while it was compared: %', SQLERRM USING ERRCODE = 'serialization_failure';
END $$;
