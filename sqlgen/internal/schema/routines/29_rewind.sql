-- Undoing what was stored after a point of history.

-- Takes a generation's rows back to how they stood at an offset. What goes is set aside.
CREATE OR REPLACE FUNCTION cindex_internal.rewind_rows(g cindex_internal.generations, point bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
BEGIN
  EXECUTE format($q$
    INSERT INTO cindex_internal.set_aside
    SELECT $1, _offset, _node_id, _contract_id, to_jsonb(stored.*) FROM cindex_internal.%I AS stored WHERE _offset > $2
  $q$, cindex_internal.partition_name(g)) USING g.id, point;
  IF cindex_internal.holds_contracts(d.kind) THEN
    EXECUTE format($q$
      UPDATE cindex_internal.%I
      SET _offset = _created_at_offset, _node_id = _created_node_id, _effective_at = _created_effective_at,
        _transaction_id = _created_transaction_id, _archived_at_offset = NULL %s
      WHERE _generation = $1 AND _offset > $2 AND _create_kept AND _created_at_offset <= $2
    $q$, d.id, (
      SELECT string_agg(format(', %I = %I', c.held, c.created_name), '') FROM cindex_internal.columns_of(d) AS c
      WHERE c.created_name IS NOT NULL
    )) USING g.id, point;
  END IF;
  EXECUTE format('DELETE FROM cindex_internal.%I WHERE _generation = $1 AND _offset > $2', d.id) USING g.id, point;
  DELETE FROM cindex_internal.rejects WHERE generation = g.id AND "offset" > point;
  PERFORM cindex_internal.recount(g);
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.rewind_generation(g cindex_internal.generations, point bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF point < g.retained_through THEN
    point := cindex_internal.rewind_retention(g, point);
  END IF;
  BEGIN
    PERFORM cindex_internal.rewind_rows(g, point);
  EXCEPTION WHEN program_limit_exceeded THEN
    PERFORM cindex_internal.shed_indexes(g);
    PERFORM cindex_internal.rewind_rows(g, point);
  END;
  UPDATE cindex_internal.generations
  SET tolerated = CASE WHEN tolerated > point THEN nullif(point, -1) ELSE tolerated END,
    missing = (
      SELECT coalesce(jsonb_agg(kept.value), jsonb_build_array()) FROM jsonb_to_recordset(missing) AS m (after bigint, through bigint),
        jsonb_array_elements(cindex_internal.offset_range(m.after, least(m.through, point))) AS kept),
    state = 'backfilling', message = NULL, blocked = NULL, rewind_to = NULL
  WHERE id = g.id;
  UPDATE cindex_internal.generations
  SET "offset" = nullif(point, -1), effective_at = NULL, ix = (
    SELECT c.ix FROM cindex_internal.checkpoints AS c WHERE c.source = (cindex_internal.definition_of(g)).source AND c."offset" = point)
  WHERE id = g.id AND "offset" > point;
  PERFORM cindex_internal.set_state(id, 'gap', format(
    'PQS was reset into history that retention has removed here, and has pruned some of its own, so totals and live contracts '
    'may be wrong. Run `cindex rebuild %s`, or go on as it is with `cindex resume %1$s --accept-gap`', index_name))
  FROM cindex_internal.generations WHERE id = g.id AND spoilt AND (point < g.retained_through OR g.state = 'gap');
END $$;

-- Takes every index of the open source back to an offset, or to the beginning for -1.
CREATE OR REPLACE FUNCTION cindex_internal.rewind(source_name text, point bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  pruned CONSTANT boolean := cindex_internal.all_lost_through() IS NOT NULL OR NOT cindex_internal.marks_pruning();
  g cindex_internal.generations;
BEGIN
  DELETE FROM cindex_internal.checkpoints WHERE source = source_name AND "offset" > point;
  -- What PQS delivers again comes unredacted. The next sweep finds the rest again.
  DELETE FROM cindex_internal.redactions WHERE source = source_name AND NOT by_hand;
  UPDATE cindex_internal.sources SET resets = resets + 1, rewound_to = point WHERE name = source_name;
  INSERT INTO cindex_internal.rewinds SELECT name, resets, point FROM cindex_internal.sources WHERE name = source_name;
  UPDATE cindex_internal.holds SET through = point
  WHERE through > point AND index_name IN (SELECT x.index_name FROM cindex_internal.generations_of(source_name) AS x);
  FOR g IN SELECT * FROM cindex_internal.generations_of(source_name) WHERE role <> 'retired' ORDER BY id LOOP
    IF g.state = 'removed' THEN
      UPDATE cindex_internal.generations SET rewind_to = least(rewind_to, point) WHERE id = g.id;
      CONTINUE;
    END IF;
    PERFORM cindex_internal.rewind_generation(g, point);
  END LOOP;
  -- These scans come last, because they keep PQS's tables locked until we commit.
  FOR g IN SELECT * FROM cindex_internal.generations_of(source_name) WHERE pruned AND role <> 'retired' AND state = 'backfilling' LOOP
    IF cardinality(cindex_internal.vanished(g)) > 0 THEN
      PERFORM cindex_internal.set_state(g.id, 'gap', format(
        'PQS was reset into history that it had pruned, and will never archive some contracts that are live here. '
        'To end them, run `cindex resume %s --accept-gap`', g.index_name));
    END IF;
  END LOOP;
END $$;

-- Follows a source that cannot deliver our history again. Rows from before its own history begins are kept.
CREATE OR REPLACE FUNCTION cindex_internal.adopt_history(s cindex_internal.sources) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  reread CONSTANT boolean := cindex_internal.was_reread(s);
  lost CONSTANT bigint := cindex_internal.beyond_recall(s.name);
  seed CONSTANT bigint := (SELECT o."offset" FROM oldest_checkpoint() AS o WHERE o.ix = 0 AND reread);
  squashed CONSTANT bigint := cindex_internal.squashed_at();
  fork record;
  g cindex_internal.generations;
BEGIN
  IF latest_offset() IS NULL THEN
    RAISE 'PQS is empty, so there is nothing to follow yet' USING ERRCODE = 'CX001', HINT = 'Run this again when it has a transaction.';
  END IF;
  SELECT * INTO fork FROM cindex_internal.find_fork(s, reread);
  -- A new reading numbers its transactions afresh, so there a difference says nothing about our rows.
  PERFORM cindex_internal.rewind(s.name, greatest(fork.common, least(lost, CASE WHEN NOT reread THEN fork.parted - 1 END)));
  DELETE FROM cindex_internal.checkpoints WHERE source = s.name AND "offset" > fork.common;
  UPDATE cindex_internal.sources SET trouble = NULL, type_oid = cindex_internal.type_oid(), lost_through = NULL WHERE name = s.name;
  PERFORM cindex_internal.log_checkpoints(s.name, (SELECT l.ix FROM latest_checkpoint() AS l));
  FOR g IN
    SELECT * FROM cindex_internal.generations_of(s.name)
    WHERE lost > fork.common AND role <> 'retired' AND state <> 'removed' AND "offset" IS NOT NULL
  LOOP
    IF NOT reread THEN
      UPDATE cindex_internal.generations
      SET missing = missing || cindex_internal.offset_range(nullif(fork.common, -1), "offset") WHERE id = g.id;
    END IF;
    PERFORM cindex_internal.accept_gap(g, lost);
    -- The seed may hold contracts that we lack.
    UPDATE cindex_internal.generations SET "offset" = seed - 1 WHERE id = g.id AND "offset" >= seed;
    -- So may a squashed transaction, if the rewind took them from a later offset.
    UPDATE cindex_internal.generations SET "offset" = squashed - 1
    WHERE id = g.id AND "offset" = squashed AND (cindex_internal.definition_of(g)).kind IN ('lifecycle', 'active', 'creates');
  END LOOP;
END $$;
