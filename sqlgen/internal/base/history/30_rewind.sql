-- Undoing what was stored after a point of history.

-- Prepares a generation for a rewind below what its retention has removed, and returns the offset to
-- rewind to: the beginning if the source can deliver it all again. Otherwise the removed rows stay lost.
CREATE OR REPLACE FUNCTION cindex_internal.rewind_retention(g cindex_internal.generations, point bigint) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  e cindex_internal.expiries := cindex_internal.expiry(g.id);
  matters CONSTANT boolean := e.oldest_row IS NOT NULL
    AND (cindex_internal.holds_contracts(d) OR EXISTS (SELECT FROM cindex_internal.generation_rollups WHERE generation = g.id));
BEGIN
  IF matters THEN
    PERFORM cindex_internal.open_source(d.source);
    IF cindex_internal.inexact_through(g.id) IS NULL AND cindex_internal.all_lost_through() IS NULL THEN
      point := -1;
    END IF;
  END IF;
  IF e.oldest_row > point THEN
    PERFORM cindex_internal.clear_rollups(g, true);
    e.oldest_row := NULL;
    e.doubts := array_remove(e.doubts, 'redacted');
  END IF;
  -- The source still has the contracts that are live again.
  IF matters AND cindex_internal.holds_contracts(d) THEN
    PERFORM cindex_internal.doubt(g.id) WHERE point > -1;
  ELSIF matters AND e.oldest_row IS NOT NULL THEN
    e.doubts := array_append(array_remove(e.doubts, 'reset'), 'reset');
  END IF;
  e.through := least(e.through, point);
  PERFORM cindex_internal.set_expiry(e);
  RETURN point;
END $$;

-- Takes a generation's rows back to how they stood at an offset. What goes is set aside.
CREATE OR REPLACE FUNCTION cindex_internal.rewind_rows(g cindex_internal.generations, point bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($q$
    INSERT INTO cindex_internal.set_aside
    SELECT $1, _offset, _node_id, _contract_id, to_jsonb(stored.*) - ARRAY['_audience', '_key', '_tie'] FROM %s AS stored WHERE _offset > $2
  $q$, cindex_internal.rows_of(g)) USING g.id, point;
  EXECUTE format('SELECT %s($1, $2)', cindex_internal.object_of(g, 'undo')) USING g.id, point;
  PERFORM cindex_internal.rewind_absences(g, point) WHERE cindex_internal.holds_contracts(cindex_internal.definition_of(g));
  DELETE FROM cindex_internal.rejects WHERE generation = g.id AND "offset" > point;
  DELETE FROM cindex_internal.travellers WHERE since > point AND (cindex_internal.definition_of(g)).source = 'pqs';
  PERFORM cindex_internal.recount(g);
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.rewind_generation(g cindex_internal.generations, point bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  into_expired CONSTANT boolean := point < (SELECT greatest(through, extremes_through) FROM cindex_internal.expiry(g.id));
  undone bigint;
BEGIN
  IF into_expired THEN
    point := cindex_internal.rewind_retention(g, point);
  END IF;
  BEGIN
    PERFORM cindex_internal.rewind_rows(g, point);
  EXCEPTION WHEN program_limit_exceeded THEN
    PERFORM cindex_internal.drop_bounded_indexes(g);
    PERFORM cindex_internal.rewind_rows(g, point);
  END;
  PERFORM cindex_internal.uncover(g.id, point);
  -- Where some of these hashes are gone, the rest no longer match the source, and the generation is read again.
  undone := cindex_internal.forget_prints(g.id, point + 1, NULL);
  UPDATE cindex_internal.generations
  SET blocked = NULL, rewind_to = NULL, revived = DEFAULT,
    live_print = CASE WHEN point >= coalesce((cindex_internal.definition_of(g)).start_offset, 0) THEN (live_print - undone) & 2147483647 END,
    unprinted_through = CASE WHEN unprinted_through > point THEN point ELSE unprinted_through END
  WHERE id = g.id;
  UPDATE cindex_internal.generations
  SET "offset" = nullif(point, -1), effective_at = NULL, ix = (
    SELECT c.ix FROM cindex_internal.checkpoints AS c WHERE c.source = (cindex_internal.definition_of(g)).source AND c."offset" = point)
  WHERE id = g.id AND "offset" > point;
  -- The other causes of a gap are found again if they still hold.
  IF g.reason ->> 'code' IN ('reset_into_pruned', 'maybe_pruned') AND point >= g."offset" THEN
    RETURN;
  END IF;
  PERFORM cindex_internal.move(g.id, 'backfilling') WHERE g.state <> 'needs_parameters';
  IF 'reset' = ANY ((cindex_internal.expiry(g.id)).doubts) AND (into_expired OR g.state = 'gap') THEN
    PERFORM cindex_internal.move(g.id, 'gap', cindex_internal.reason('reset_into_expired'));
  END IF;
END $$;

-- Takes every index of the open source back to an offset, or to the beginning for -1.
CREATE OR REPLACE FUNCTION cindex_internal.rewind(source_name text, point bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  s CONSTANT cindex_internal.sources := (SELECT x FROM cindex_internal.sources AS x WHERE x.name = source_name);
  lost CONSTANT bigint := cindex_internal.lost_through();
  -- A reset lowers the mark to its own offset.
  into_pruned CONSTANT boolean := s.lost_through > point OR lost >= point AND lost IS DISTINCT FROM s.lost_through;
  g cindex_internal.generations;
  unknowable boolean;
BEGIN
  DELETE FROM cindex_internal.checkpoints WHERE source = source_name AND "offset" > point;
  PERFORM cindex_internal.forget_times(source_name, point);
  UPDATE cindex_internal.sources SET resets = resets + 1, rewound_to = point, parted_at = NULL,
    traceless_through = CASE WHEN traceless_through > point THEN nullif(point, -1) ELSE traceless_through END
  WHERE name = source_name;
  INSERT INTO cindex_internal.rewinds VALUES (source_name, cindex_internal.last_rewind() + 1, point);
  PERFORM cindex_internal.rewind_corrections(source_name, point);
  UPDATE cindex_internal.holds SET through = point
  WHERE through > point AND index_name IN (SELECT x.index_name FROM cindex_internal.generations_of(source_name) AS x);
  PERFORM cindex_internal.note_reset(source_name, point, into_pruned);
  UPDATE cindex_internal.generations SET nameless = nameless * cindex_internal.offsets(NULL, point)
  WHERE nameless IS NOT NULL AND id IN (SELECT x.id FROM cindex_internal.generations_of(source_name) AS x);
  FOR g IN SELECT * FROM cindex_internal.generations_of(source_name) WHERE phase <> 'retired' ORDER BY id LOOP
    IF g.state = 'removed' THEN
      UPDATE cindex_internal.generations SET rewind_to = least(rewind_to, point) WHERE id = g.id;
      CONTINUE;
    END IF;
    -- A contract that the source has pruned can be live again. We would miss it only if we still held its row.
    unknowable := cindex_internal.holds_contracts(cindex_internal.definition_of(g)) AND NOT cindex_internal.was_reread(s) AND point > -1 AND (
      EXISTS (SELECT FROM cindex_internal.gaps WHERE generation = g.id AND through > point)
      OR into_pruned AND ((cindex_internal.expiry(g.id)).through > point
        OR s.has_redacted));
    PERFORM cindex_internal.doubt(g.id) WHERE CASE WHEN cindex_internal.has_stays() THEN cindex_internal.uncovers_stays(g, point) END;
    PERFORM cindex_internal.rewind_generation(g, point);
    PERFORM cindex_internal.move(g.id, 'gap', cindex_internal.reason('reset_into_pruned')) WHERE unknowable AND g.state <> 'needs_parameters';
  END LOOP;
  -- This comes last, because it keeps PQS's tables locked until we commit.
  PERFORM cindex_internal.compare_soon(source_name, NULL), cindex_internal.review_redactions(source_name);
END $$;
