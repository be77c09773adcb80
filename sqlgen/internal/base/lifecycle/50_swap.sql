-- Replacing the generation that serves an index, without losing rows that PQS has pruned.

-- Settles what becomes of the pruned rows of old, or returns the reason why an operator must.
CREATE OR REPLACE FUNCTION cindex_internal.carry_over(old cindex_internal.generations, new cindex_internal.generations) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
  obstacle CONSTANT jsonb := cindex_internal.carry_obstacle(old, new);
  alike CONSTANT boolean := obstacle ->> 'code' IS DISTINCT FROM 'source_changed';
  lost bigint;
  before_oldest bigint;
  unfit jsonb;
BEGIN
  PERFORM cindex_internal.open_source((cindex_internal.definition_of(old)).source);
  -- Pruning can leave no trace at all in PQS 3.4, except that old has rows which it lacks.
  IF NOT cindex_internal.marks_pruning() THEN
    lost := greatest(cindex_internal.last_pruned_row(old), cindex_internal.unread_base(old, new));
  END IF;
  -- Nor does a source that was made again, and began later without a seed.
  EXECUTE format('SELECT $1 - 1 WHERE $2 < $1 OR EXISTS (SELECT FROM cindex_internal.%I WHERE _offset < $1)', cindex_internal.partition_name(old))
  INTO before_oldest USING oldest_offset(), (cindex_internal.expiry(old.id)).oldest_row;
  lost := greatest(lost, CASE WHEN cindex_internal.inexact_through(new.id) IS NULL THEN before_oldest END);
  PERFORM cindex_internal.cover(new.id, cindex_internal.offsets(NULL, lost), 'missing') WHERE lost > coalesce(cindex_internal.inexact_through(new.id), -1);
  EXECUTE format('SELECT count(*) %s AND o._shown', cindex_internal.pruned_rows(old, new)) INTO lost;
  IF lost > 0 AND obstacle IS NOT NULL AND (new.choice IS NULL OR (new.choice = 'carry-rows' AND NOT alike)) THEN
    RETURN cindex_internal.reason('pruned_rows', jsonb_build_object('rows', lost, 'cause', obstacle));
  END IF;
  unfit := CASE WHEN obstacle IS NOT NULL AND new.choice IS NULL THEN cindex_internal.owed_obstacle(old, new) END;
  IF unfit IS NOT NULL THEN
    RETURN unfit;
  END IF;
  unfit := cindex_internal.base_obstacle(old, new);
  IF unfit IS NOT NULL AND new.choice IS NULL THEN
    RETURN cindex_internal.reason('pruned_totals', jsonb_build_object('cause', unfit));
  END IF;
  IF alike AND cindex_internal.inexact_through(new.id) IS NOT NULL AND new.choice IS DISTINCT FROM 'discard-rows' THEN
    PERFORM cindex_internal.carry_retention(old, new);
    PERFORM cindex_internal.restore_creates(old, new);
    -- Rejects of a different filter are carried only on request, like its rows.
    IF obstacle IS NULL OR new.choice = 'carry-rows' THEN
      PERFORM cindex_internal.carry_rows(old, new);
    -- Only rows that the index hides are left here. Their events may be owed.
    ELSIF cindex_internal.records_obstacle(old, new) IS NULL AND (cindex_internal.definition_of(new)).shape ? 'hides_ended' THEN
      PERFORM cindex_internal.carry_rows(old, new);
    END IF;
    IF obstacle IS NULL AND coalesce((cindex_internal.definition_of(old)).start_offset, 0) <= coalesce((cindex_internal.definition_of(new)).start_offset, 0) THEN
      PERFORM cindex_internal.carry_coverage(old, new);
    END IF;
  END IF;
  UPDATE cindex_internal.generations SET carried_through = coalesce(cindex_internal.inexact_through(id), -1) WHERE id = new.id;
  RETURN NULL;
END $$;

-- The generations that have caught up with the ones that they are to replace.
CREATE OR REPLACE FUNCTION cindex_internal.ready_swaps()
RETURNS TABLE (old cindex_internal.generations, new cindex_internal.generations)
LANGUAGE sql STABLE AS $$
  SELECT o, n FROM cindex_internal.generations AS n
  JOIN cindex_internal.generations AS o ON o.index_name = n.index_name AND o.phase = 'serving'
  JOIN cindex_internal.definitions AS d ON d.id = n.definition
  JOIN cindex_internal.sources AS s ON s.name = d.source AND s.reason IS NULL
  WHERE n.phase = 'building' AND n.state = 'live' AND NOT cindex_internal.paused(n) AND NOT (n.unchecked OR o.unchecked)
    AND (coalesce(n."offset" >= o."offset", true) OR (cindex_internal.definition_of(o)).source <> d.source)
$$;

-- Whether new has yet to deal with rows that only old holds.
CREATE OR REPLACE FUNCTION cindex_internal.awaits_carry(new cindex_internal.generations) RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT coalesce(cindex_internal.inexact_through(new.id), -1) IS DISTINCT FROM new.carried_through $$;

-- The other transactions that have a lock on an index's view.
CREATE OR REPLACE FUNCTION cindex_internal.view_users(name text) RETURNS text[]
LANGUAGE sql AS $$
  SELECT ARRAY(
    SELECT l.virtualtransaction FROM pg_locks AS l
    WHERE l.granted AND l.pid <> pg_backend_pid() AND l.relation IN (SELECT v.view FROM cindex_internal.views_of('cindex', $1) AS v)
      AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database()))
$$;

-- The generations that can take over now.
CREATE OR REPLACE FUNCTION cindex_internal.swappable() RETURNS integer[]
LANGUAGE sql STABLE AS $$
  SELECT cindex_internal.without_waiting(ARRAY(
    SELECT (s.new).id FROM cindex_internal.ready_swaps() AS s WHERE NOT cindex_internal.awaits_carry(s.new) AND (s.new).blocked IS NULL))
$$;

-- Whether a generation is blocked for a reason that may have gone, and by no transaction that is still open.
CREATE OR REPLACE FUNCTION cindex_internal.may_be_free(new cindex_internal.generations, obstacle jsonb) RETURNS boolean
LANGUAGE sql AS $$
  SELECT new.blocked IS DISTINCT FROM obstacle AND NOT EXISTS (SELECT FROM pg_locks WHERE cardinality(new.blocked_by) > 0 AND virtualtransaction = ANY (new.blocked_by))
$$;

-- Has some generations take over, all or none. If a reader is in the way, the corrections that were logged for them are taken back.
CREATE OR REPLACE FUNCTION cindex_internal.take_over(together integer[], feeds_before cindex_internal.feeds[]) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '500ms' AS $$
DECLARE
  names CONSTANT text[] := ARRAY(SELECT index_name FROM cindex_internal.generations WHERE id = ANY (together));
  g cindex_internal.generations;
BEGIN
  FOR g IN SELECT * FROM cindex_internal.generations WHERE id = ANY (together) ORDER BY id LOOP
    PERFORM cindex_internal.publish(g);
  END LOOP;
EXCEPTION WHEN lock_not_available THEN
  PERFORM cindex_internal.unlog_swap(f) FROM unnest(feeds_before) AS f WHERE f.index_name = ANY (names);
  UPDATE cindex_internal.generations SET blocked = cindex_internal.reason('view_in_use'), blocked_by = ARRAY(SELECT unnest(cindex_internal.view_users(name)) FROM unnest(names) AS name)
  WHERE id = ANY (together);
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.swap_ready() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  pair record;
  obstacle jsonb;
  feeds_before cindex_internal.feeds[];
  ready integer[];
BEGIN
  IF NOT EXISTS (SELECT FROM cindex_internal.generations WHERE phase = 'building' AND (state = 'live' OR objects IS NOT NULL)) THEN
    RETURN;
  END IF;
  UPDATE cindex_internal.generations AS g SET blocked = NULL WHERE blocked ->> 'code' = 'events_owed' AND NOT EXISTS (
    SELECT FROM cindex_internal.current_holds AS h
    WHERE (h.subscription, h.index_name) = (g.blocked ->> 'subscription', g.index_name) AND h.through < (g.blocked ->> 'through')::bigint);
  -- A swap that is blocked for a reason that still holds takes no lock.
  IF NOT EXISTS (
    SELECT FROM cindex_internal.ready_swaps() AS s
    WHERE CASE WHEN cindex_internal.awaits_carry(s.new) THEN (s.new).blocked IS NULL
      ELSE cindex_internal.may_be_free(s.new, cindex_internal.swap_obstacle(s.old, s.new)) END
    UNION ALL
    SELECT FROM cindex_internal.generations AS g
    WHERE CASE WHEN g.objects IS NOT NULL AND g.phase = 'building' THEN cindex_internal.may_be_free(g, cindex_internal.view_obstacle(g)) END
  ) AND cardinality(cindex_internal.swappable()) = 0 THEN
    RETURN;
  END IF;
  PERFORM cindex_internal.lock_catalog(true);
  -- All copying and comparing comes first, so that no view is locked meanwhile.
  FOR pair IN SELECT * FROM cindex_internal.ready_swaps() AS s WHERE cindex_internal.awaits_carry(s.new) AND (s.new).blocked IS NULL LOOP
    CONTINUE WHEN cindex_internal.unreachable((cindex_internal.definition_of(pair.old)).source) IS NOT NULL;
    BEGIN
      obstacle := cindex_internal.carry_over(pair.old, pair.new);
    EXCEPTION WHEN program_limit_exceeded THEN
      PERFORM cindex_internal.drop_bounded_indexes(pair.new);
      obstacle := cindex_internal.carry_over(pair.old, pair.new);
    END;
    UPDATE cindex_internal.generations SET blocked = obstacle WHERE id = (pair.new).id;
    PERFORM cindex_internal.finish_indexes(pair.new) WHERE (pair.new).indexed = -1;
  END LOOP;
  PERFORM cindex_internal.note_stale();
  PERFORM cindex_internal.follow_changes();
  UPDATE cindex_internal.generations AS g SET blocked = found.obstacle, blocked_by = CASE WHEN found.obstacle IS NOT NULL THEN cindex_internal.view_users(g.index_name) END
  FROM (
    SELECT (s.new).id, cindex_internal.swap_obstacle(s.old, s.new) FROM cindex_internal.ready_swaps() AS s WHERE NOT cindex_internal.awaits_carry(s.new)
    UNION ALL
    SELECT v.id, cindex_internal.view_obstacle(v) FROM cindex_internal.generations AS v WHERE v.objects IS NOT NULL AND v.phase = 'building'
  ) AS found (id, obstacle) WHERE g.id = found.id;
  feeds_before := ARRAY(SELECT f FROM cindex_internal.feeds AS f);
  ready := cindex_internal.swappable();
  PERFORM cindex_internal.log_swap(s.old, s.new) FROM cindex_internal.ready_swaps() AS s WHERE (s.new).id = ANY (ready);
  FOR pair IN
    SELECT array_agg(n.id) AS together FROM cindex_internal.generations AS n WHERE n.id = ANY (ready)
    GROUP BY CASE WHEN n.objects IS NULL AND NOT EXISTS (SELECT FROM cindex_internal.awaited_views(n) UNION ALL SELECT FROM cindex_internal.view_inputs WHERE input = n.id) THEN n.id END
  LOOP
    PERFORM cindex_internal.take_over(pair.together, feeds_before);
  END LOOP;
END $$;
