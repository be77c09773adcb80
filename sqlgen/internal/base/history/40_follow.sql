-- Following a source whose history has changed.

-- Brings our history in line with the open source's, if that loses nothing.
-- Otherwise it returns the reason why not.
CREATE OR REPLACE FUNCTION cindex_internal.follow_history(source_name text) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
  s cindex_internal.sources;
  head bigint;
  fork record;
BEGIN
  IF cindex_internal.history_holds(source_name) THEN
    RETURN NULL;
  END IF;
  PERFORM cindex_internal.lock_catalog(true);
  IF cindex_internal.history_holds(source_name) THEN
    RETURN NULL;
  END IF;
  SELECT * INTO s FROM cindex_internal.sources WHERE name = source_name;
  head := (SELECT max(c."offset") FROM cindex_internal.checkpoints AS c WHERE c.source = source_name);
  IF source_name = 'scan' AND cindex_internal.was_reread(s) AND coalesce(latest_offset() < head, true) THEN
    RETURN cindex_internal.reason('scan_rereading', jsonb_build_object('offset', head));
  ELSIF latest_offset() IS NULL THEN
    UPDATE cindex_internal.sources SET type_oid = NULL WHERE name = source_name AND type_oid IS NOT NULL;
    RETURN cindex_internal.reason('emptied', jsonb_build_object('offset', head));
  END IF;
  SELECT * INTO fork FROM cindex_internal.find_fork(s, cindex_internal.was_reread(s));
  IF cindex_internal.undeliverable_through(source_name) > fork.common THEN
    RETURN cindex_internal.reason('history_lost', jsonb_build_object('offset', cindex_internal.undeliverable_through(source_name)));
  ELSIF cindex_internal.was_reread(s) AND latest_offset() < head THEN
    RETURN cindex_internal.reason('rereading', jsonb_build_object('offset', head));
  END IF;
  PERFORM cindex_internal.rewind(source_name, fork.common);
  RETURN NULL;
END $$;

-- Forgets what held only for the reading that the source has replaced.
CREATE OR REPLACE FUNCTION cindex_internal.forget_reading(source_name text) RETURNS void
LANGUAGE sql AS $$
  UPDATE cindex_internal.generations SET known_names = DEFAULT, nameless = NULL WHERE id IN (SELECT id FROM cindex_internal.generations_of(source_name));
  UPDATE cindex_internal.sources SET traceless_through = NULL WHERE name = source_name;
  SELECT cindex_internal.review_redactions(source_name)
$$;

-- Follows a source that cannot deliver our history again. Rows from before a new reading begins are kept.
CREATE OR REPLACE FUNCTION cindex_internal.adopt_history(s cindex_internal.sources) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  reread CONSTANT boolean := cindex_internal.was_reread(s);
  lost CONSTANT bigint := cindex_internal.undeliverable_through(s.name);
  fork record;
  g cindex_internal.generations;
BEGIN
  IF latest_offset() IS NULL THEN
    RAISE 'PQS is empty, so there is nothing to follow yet' USING ERRCODE = 'CX001', HINT = 'Run this again when it has a transaction.';
  END IF;
  SELECT * INTO fork FROM cindex_internal.find_fork(s, reread);
  -- A new reading numbers its transactions afresh, so there a difference says nothing about our rows.
  -- After a reset, any row since the last common point may have been undone, and is set aside.
  PERFORM cindex_internal.rewind(s.name, greatest(fork.common, CASE WHEN reread THEN lost END));
  DELETE FROM cindex_internal.checkpoints WHERE source = s.name AND "offset" > fork.common;
  PERFORM cindex_internal.forget_times(s.name, fork.common);
  -- The rows that are kept are from the earlier reading, where the source has a new one.
  PERFORM cindex_internal.doubt(x.id) FROM cindex_internal.generations_of(s.name) AS x WHERE x."offset" > lost AND reread AND NOT cindex_internal.is_public(s.name);
  PERFORM cindex_internal.forget_reading(s.name) WHERE reread;
  UPDATE cindex_internal.sources SET reason = NULL, type_oid = cindex_internal.type_oid(), lost_through = NULL WHERE name = s.name;
  PERFORM cindex_internal.log_checkpoints(s.name, (SELECT l.ix FROM latest_checkpoint() AS l));
  FOR g IN
    SELECT * FROM cindex_internal.generations_of(s.name)
    WHERE lost > fork.common AND phase <> 'retired' AND state <> 'removed' AND "offset" IS NOT NULL
  LOOP
    PERFORM cindex_internal.accept_gap(g, greatest(lost, cindex_internal.surely_whole_after()));
    -- A seed or a squashed transaction may hold contracts that we lack.
    PERFORM cindex_internal.doubt(g.id) WHERE cindex_internal.stores_creates(cindex_internal.definition_of(g));
  END LOOP;
END $$;
