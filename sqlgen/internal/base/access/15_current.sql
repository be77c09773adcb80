-- Whether an index is served as current. Status, the server and the public views all decide it here.

-- Why this database does not follow its primary. NULL: it does, or it is the primary.
-- It runs as its owner so that a role can read cindex._status with no rights in this schema.
CREATE OR REPLACE FUNCTION cindex_internal.replica_obstacle() RETURNS jsonb
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT pg_is_in_recovery() THEN
    RETURN NULL;
  ELSIF pg_is_wal_replay_paused() THEN
    RETURN cindex_internal.reason('replica_paused');
  ELSIF NOT EXISTS (SELECT FROM pg_stat_wal_receiver) THEN
    RETURN cindex_internal.reason('replica_disconnected');
  END IF;
  RETURN NULL;
END $$;

-- The state of each generation, leaving out what a view reads. An obstacle, which stops every index of a source, hides its own.
CREATE OR REPLACE VIEW cindex_internal.own_states AS
SELECT g.id, g.index_name, g.phase, o.obstacle,
  CASE
    WHEN o.obstacle IS NULL THEN g.state
    WHEN o.obstacle ->> 'code' IN ('unreadable', 'unknown_schema', 'copy_stopped', 'replica_paused', 'replica_disconnected') THEN 'failed'
    WHEN o.obstacle ->> 'code' IN ('doubted', 'unchecked') THEN 'backfilling'
    WHEN o.obstacle ->> 'code' = 'revived' THEN 'gap'
    ELSE 'diverged'
  END AS state,
  -- A source has no record of a name that it does not know, so an index that has only such names is right to be empty.
  o.obstacle IS NULL AND (g.state = 'live' OR g.state = 'waiting' AND g.reason ->> 'code' = 'names_unknown' AND g."offset" IS NULL) AS current,
  d.source, g."offset"
FROM cindex_internal.generations AS g
JOIN cindex_internal.definitions AS d ON d.id = g.definition
LEFT JOIN cindex_internal.sources AS s ON s.name = d.source,
LATERAL (SELECT CASE WHEN g.state <> 'removed' THEN coalesce(
  cindex_internal.replica_obstacle(), s.reason, CASE
    WHEN g.state <> 'live' THEN NULL
    WHEN g.doubted THEN cindex_internal.reason('doubted')
    WHEN g.unchecked THEN cindex_internal.reason('unchecked')
    WHEN cardinality(g.revived) > 0 THEN cindex_internal.reason('revived', jsonb_build_object('names', g.revived)) END) END) AS o (obstacle);

-- Whether a stored view has groups that it has yet to compute.
CREATE OR REPLACE FUNCTION cindex_internal.has_notes(generation_id integer) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE SET enable_seqscan = off AS $$
BEGIN
  RETURN EXISTS (SELECT FROM cindex_internal.noted_groups WHERE generation = generation_id AND rollup IS NULL);
END $$;

-- Why a view's inputs do not show one moment of the ledger, or NULL. If it is served, they must be too.
CREATE OR REPLACE FUNCTION cindex_internal.input_obstacle(generation_id integer, is_served boolean) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  e record;
  before record;
  code text;
BEGIN
  SELECT NULL::text AS source, NULL::bigint AS "offset" INTO before;
  FOR e IN
    SELECT s.*, i.served IN (SELECT id FROM cindex_internal.rollups) AS totals
    FROM cindex_internal.view_inputs AS i JOIN cindex_internal.own_states AS s ON s.id = i.input
    WHERE i.generation = generation_id ORDER BY s.current, s.source, s.id
  LOOP
    code := CASE
      WHEN e.phase = 'retired' THEN 'input_replaced'
      WHEN NOT e.current OR e.totals AND cindex_internal.totals_doubted(e.id) OR e.source IS NULL AND cindex_internal.has_notes(e.id) THEN 'input_stopped'
      WHEN e.phase = 'building' AND is_served THEN 'input_building'
      WHEN e.source = before.source AND e."offset" <> before."offset" THEN 'inputs_apart' END;
    IF code IS NOT NULL THEN
      RETURN cindex_internal.reason(code, jsonb_build_object('name', e.index_name, 'state', CASE
        WHEN e.phase = 'retired' OR e.state = 'removed' OR e.current AND e.totals AND code = 'input_stopped' THEN 'waiting'
        WHEN e.current THEN 'backfilling' ELSE e.state END));
    ELSIF e."offset" IS NOT NULL THEN
      SELECT e.source, e."offset" INTO before;
    END IF;
  END LOOP;
  RETURN NULL;
END $$;

-- That, or else that the view has yet to follow them. It runs as its owner, for the readers of cindex._status.
CREATE OR REPLACE FUNCTION cindex_internal.view_stop(generation_id integer, phase text, state text) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN coalesce(cindex_internal.input_obstacle(generation_id, phase = 'serving'), CASE WHEN state = 'live' AND cindex_internal.has_notes(generation_id)
    THEN cindex_internal.reason('groups_noted', jsonb_build_object('state', 'backfilling')) END);
END $$;

-- The state of each generation as users see it. A view is stopped when an input is.
CREATE OR REPLACE VIEW cindex_internal.effective_states AS
SELECT e.id, e.index_name, e.phase, coalesce(e.obstacle, v.stop) AS obstacle, coalesce(v.stop ->> 'state', e.state) AS state, e.current AND v.stop IS NULL AS current
FROM cindex_internal.own_states AS e, LATERAL (
  SELECT CASE WHEN e.source IS NULL AND e.state IN ('live', 'backfilling') THEN cindex_internal.view_stop(e.id, e.phase, e.state) END OFFSET 0) AS v (stop);

-- The name of an index whose totals a view reads, and which may count a redacted record, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.redacted_input(generation_id integer) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT min(g.index_name) FROM cindex_internal.view_inputs AS i JOIN cindex_internal.generations AS g ON g.id = i.input
  WHERE i.generation = generation_id AND i.served <> g.definition AND cindex_internal.counts_redacted(g.id)
$$;

-- Raises unless a generation's rows, or the totals of its rollups, may be served. The message is for any caller, so it gives
-- no reason: one can quote a record. The views of the version before call this during an upgrade, so its signature never changes.
CREATE OR REPLACE FUNCTION cindex_internal.require_current(generation_id integer, totals boolean, allow_stale boolean) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  g cindex_internal.effective_states;
BEGIN
  SELECT * INTO g FROM cindex_internal.effective_states WHERE id = generation_id;
  IF totals THEN
    IF cindex_internal.counts_redacted(generation_id) THEN
      RAISE 'the rollups of index % may count a redacted record, and are not served until it is rebuilt', g.index_name USING ERRCODE = 'CX006';
    ELSIF allow_stale IS NOT TRUE AND EXISTS (SELECT FROM cindex_internal.undone_bases WHERE generation = generation_id) THEN
      RAISE 'the rollups of index % are not current: they may count rows that a reset of PQS undid', g.index_name
        USING ERRCODE = 'CX006', HINT = 'To read them as they stand, SET cindex.allow_stale = on.';
    END IF;
  END IF;
  IF g.current AND g.phase = 'serving' THEN
    RETURN true;
  ELSIF cindex_internal.redacted_input(generation_id) IS NOT NULL THEN
    RAISE 'view % may count a redacted record, and is not served until index % is rebuilt', g.index_name, cindex_internal.redacted_input(generation_id)
      USING ERRCODE = 'CX006';
  ELSIF allow_stale THEN
    RETURN true;
  -- A snapshot from just before a swap meets the new view. It has all the rows unless the swap carried some over.
  ELSIF g.current AND g.phase = 'building' AND cindex_internal.inexact_through(generation_id) IS NULL AND NOT EXISTS (
    SELECT FROM cindex_internal.view_inputs AS i JOIN cindex_internal.generations AS x ON x.id = i.input
    WHERE i.generation = generation_id AND x.phase = 'building' AND cindex_internal.inexact_through(x.id) IS NOT NULL)
  THEN
    RETURN true;
  END IF;
  RAISE '% is not current: %', coalesce('index ' || g.index_name, 'the index'),
    CASE g.phase
      WHEN 'serving' THEN 'its state is ' || g.state
      WHEN 'retired' THEN 'a new version has taken over, and the next refresh points this view at it'
      ELSE 'a new version has taken over since this transaction began'
    END
    USING ERRCODE = 'CX006', HINT = 'To read it as it stands, SET cindex.allow_stale = on.';
END $$;

-- Raises if the totals of a generation's rollups may count what they should not, whatever offset they are asked for.
-- It also raises where a base has the least or greatest value of a later row, or rows were carried over without some of their columns.
CREATE OR REPLACE FUNCTION cindex_internal.sound_totals(generation_id integer, at_offset bigint) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  known_from CONSTANT bigint := (
    SELECT max(greatest(c.extremes_through, CASE WHEN cardinality(c.lacks) > 0 THEN upper(c.offsets) - 1 END)) FROM cindex_internal.coverage AS c WHERE c.generation = generation_id);
BEGIN
  IF at_offset < known_from THEN
    RAISE 'the totals cannot be read as of offset %: PQS has pruned what they were before offset %', at_offset, known_from USING ERRCODE = 'CX003';
  END IF;
  RETURN CASE WHEN cindex_internal.totals_doubted(generation_id) THEN cindex_internal.require_current(generation_id, true, false) ELSE true END;
END $$;

-- require_current for a public view, whose reader needs no rights in this schema. It gives the generation back.
CREATE OR REPLACE FUNCTION cindex_internal.guard_view(generation_id integer, totals boolean) RETURNS integer
LANGUAGE sql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN CASE WHEN cindex_internal.require_current(generation_id, totals, nullif(current_setting('cindex.allow_stale', true), '')::boolean)
  THEN generation_id END;

GRANT EXECUTE ON FUNCTION cindex_internal.guard_view TO PUBLIC;
