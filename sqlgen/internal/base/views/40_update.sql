-- Computing the noted groups of stored views again.

-- Runs a generation's query for the groups of some notes, or with discard only deletes their rows.
-- The events are logged if the change is whole, and otherwise the log is left to catch up.
CREATE OR REPLACE FUNCTION cindex_internal.run_groups(g cindex_internal.generations, notes jsonb[], discard boolean, whole boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  f cindex_internal.feeds;
  at cindex_internal.generations;
  result record;
BEGIN
  SELECT * INTO f FROM cindex_internal.feeds WHERE generation = g.id FOR NO KEY UPDATE;
  IF FOUND AND whole THEN
    at := cindex_internal.position_of(g);
  END IF;
  EXECUTE format('SELECT * FROM %s($1, $2, $3, $4, $5, $6, $7, $8)', cindex_internal.object(g.objects, 'update')) INTO result
  USING notes, discard, discard OR g.stage = 'filled', CASE WHEN whole THEN f.name END, g.public, f.corrected, coalesce(at."offset", 0), at.effective_at;
  IF result._repeats THEN
    RAISE unique_violation;
  END IF;
  IF result._changes > 0 AND f.name IS NOT NULL THEN
    UPDATE cindex_internal.feeds SET corrected = corrected + CASE WHEN whole THEN result._changes ELSE 0 END, generation = CASE WHEN whole THEN generation END
    WHERE name = f.name;
  END IF;
  IF result._large IS NULL AND g.large_group IS NOT NULL THEN
    result._large := (SELECT g.large_group WHERE NOT EXISTS (SELECT FROM unnest(notes) AS note, jsonb_array_elements(note) AS noted WHERE noted = g.large_group));
  END IF;
  IF result._added <> 0 OR result._large IS DISTINCT FROM g.large_group THEN
    UPDATE cindex_internal.generations SET documents = documents + result._added, large_group = result._large WHERE id = g.id;
  END IF;
END $$;

-- The error that some groups give, or NULL. It changes nothing.
CREATE OR REPLACE FUNCTION cindex_internal.try_groups(g cindex_internal.generations, groups jsonb[]) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM cindex_internal.run_groups(g, ARRAY[to_jsonb(groups)], false, false);
  RAISE SQLSTATE 'CX002';
EXCEPTION
  WHEN SQLSTATE 'CX002' THEN RETURN NULL;
  WHEN transaction_rollback OR lock_not_available THEN RAISE;
  WHEN unique_violation THEN RETURN 'it gives two rows with the same key';
  WHEN OTHERS THEN RETURN SQLERRM;
END $$;

-- A group's values as an object, for a message.
CREATE OR REPLACE FUNCTION cindex_internal.spell_group(per jsonb, group_values jsonb) RETURNS text
LANGUAGE sql STABLE STRICT
RETURN (SELECT '{' || string_agg(format('%s: %s', name, group_values -> (n::integer - 1)), ', ' ORDER BY n) || '}' FROM jsonb_array_elements(per) WITH ORDINALITY AS p (name, n));

GRANT EXECUTE ON FUNCTION cindex_internal.spell_group TO PUBLIC;

-- Halts a view on one of some groups that failed together. It finds that by halving them.
CREATE OR REPLACE FUNCTION cindex_internal.halt_view(g cindex_internal.generations, groups jsonb[], error text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  WHILE cardinality(groups) > 1 LOOP
    groups := CASE WHEN cindex_internal.try_groups(g, groups[:cardinality(groups) / 2]) IS NULL THEN groups[cardinality(groups) / 2 + 1:] ELSE groups[:cardinality(groups) / 2] END;
  END LOOP;
  PERFORM cindex_internal.move(g.id, 'halted', cindex_internal.reason('group_failed', jsonb_build_object(
    'values', groups[1], 'group', cindex_internal.spell_group((cindex_internal.definition_of(g)).plan #> '{view, per}', groups[1]),
    'error', coalesce(cindex_internal.try_groups(g, groups), error), 'noted', (SELECT max(id) FROM cindex_internal.noted_groups WHERE generation = g.id))));
END $$;

-- ANALYZE ends a plan that no longer fits. This does when ANALYZE is late, after a slow step. Planning over
-- hundreds of PQS's partitions makes the next step slow too, so a session does this at most twice a minute.
CREATE OR REPLACE FUNCTION cindex_internal.plan_afresh() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  seconds CONSTANT numeric := extract(epoch FROM clock_timestamp());
BEGIN
  IF coalesce(seconds > nullif(current_setting('cindex.planned_at', true), '')::numeric + 30, true) THEN
    PERFORM set_config('cindex.planned_at', seconds::text, false);
    DISCARD PLANS;
  END IF;
END $$;

-- Computes the groups of a generation's notes up to one. A failure stops this view alone, and keeps the notes. The caller holds its row.
-- A caller that can go on without the time limit is attended. False: it failed.
CREATE OR REPLACE FUNCTION cindex_internal.update_view(g cindex_internal.generations, notes bigint[], whole boolean, attended boolean) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  taken jsonb[];
  began CONSTANT timestamptz := clock_timestamp();
BEGIN
  WITH gone AS (DELETE FROM cindex_internal.noted_groups WHERE generation = g.id AND id = ANY (notes) RETURNING groups) SELECT array_agg(groups) INTO taken FROM gone;
  PERFORM cindex_internal.run_groups(g, taken, false, whole);
  PERFORM cindex_internal.plan_afresh() WHERE clock_timestamp() > began + interval '1 second';
  RETURN true;
EXCEPTION
  WHEN transaction_rollback OR lock_not_available THEN
    RAISE;
  WHEN query_canceled THEN
    IF NOT attended OR (clock_timestamp() - statement_timestamp() >= nullif(current_setting('statement_timeout')::interval, '0')) IS NOT TRUE THEN
      RAISE;
    END IF;
    PERFORM cindex_internal.move(g.id, 'backfilling');
    RETURN false;
  WHEN OTHERS THEN
    IF (CASE WHEN SQLSTATE = '54000' THEN cindex_internal.drop_bounded_indexes(g) END) THEN
      PERFORM cindex_internal.move(g.id, 'backfilling');
    ELSE
      PERFORM cindex_internal.halt_view(g, ARRAY(SELECT DISTINCT noted FROM unnest(taken) AS note, jsonb_array_elements(note) AS noted ORDER BY 1), SQLERRM);
    END IF;
    RETURN false;
END $$;

-- Whether a view's query can run now: its inputs show one moment of the ledger, and each has what finds a group quickly.
-- Before a fill they must have every database index. Later an input that is still small may lack them.
CREATE OR REPLACE FUNCTION cindex_internal.can_update(g cindex_internal.generations) RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN cindex_internal.input_obstacle(g.id, false) IS NULL AND NOT EXISTS (
    SELECT FROM cindex_internal.view_inputs AS i JOIN cindex_internal.generations AS x ON x.id = i.input
    WHERE i.generation = g.id AND i.name IS NOT NULL AND x.state <> 'waiting'
      AND CASE g.stage WHEN 'bound' THEN coalesce(x.indexed < 0, true) ELSE x.indexed IS NULL AND x.documents > 1000 END);
END $$;

-- Brings live views and the logs of rollups in line with the rows that have changed. Whoever changes rows calls this before it commits.
-- A view's row is locked before its inputs are read, so that of two windows the second sees what the first has stored.
CREATE OR REPLACE FUNCTION cindex_internal.follow_changes(attended boolean DEFAULT false) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  next integer := 0;
  g cindex_internal.generations;
  notes bigint[];
  total bigint;
BEGIN
  LOOP
    next := (SELECT min(generation) FROM cindex_internal.noted_groups WHERE generation > next);
    EXIT WHEN next IS NULL;
    SELECT * INTO g FROM cindex_internal.generations WHERE id = next;
    CONTINUE WHEN g.objects IS NOT NULL AND (g.state <> 'live' OR g.phase = 'retired' OR g.phase = 'building' AND cindex_internal.paused(g));
    LOCK TABLE cindex_internal.catalog IN ROW SHARE MODE;
    IF g.objects IS NULL THEN
      PERFORM cindex_internal.log_totals(next);
      CONTINUE;
    END IF;
    SELECT * INTO g FROM cindex_internal.generations WHERE id = next AND state = 'live' FOR NO KEY UPDATE;
    CONTINUE WHEN NOT FOUND OR NOT cindex_internal.can_update(g);
    SELECT array_agg(id), sum(size) INTO notes, total FROM cindex_internal.noted_groups WHERE generation = next;
    IF total > 50000 THEN
      PERFORM cindex_internal.move(next, 'backfilling');
    ELSIF total > 0 THEN
      PERFORM cindex_internal.update_view(g, notes, true, attended);
    END IF;
  END LOOP;
END $$;
