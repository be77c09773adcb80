-- Refreshing from SQL alone: psql, or pg_cron.

-- Waits a little longer after each deadlock or lock timeout in a row, and gives up after about a minute.
CREATE OR REPLACE FUNCTION cindex_internal.back_off(setbacks integer, cause text) RETURNS integer
LANGUAGE plpgsql AS $$
BEGIN
  IF setbacks >= 30 THEN
    RAISE 'giving up after % attempts: %', setbacks, cause;
  END IF;
  PERFORM pg_sleep(least(0.05 * 2 ^ setbacks, 2) * (0.5 + random()));
  RETURN setbacks + 1;
END $$;

-- Brings every index, or the named ones, to the source's latest offset, committing
-- window by window. Call it outside a transaction block.
CREATE OR REPLACE PROCEDURE cindex.refresh(names text[] DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
  built_for CONSTANT integer := (SELECT version FROM cindex_internal.catalog);
  started CONSTANT timestamptz := clock_timestamp();
  -- The scans that are left, each of one source, and where the first of them goes on.
  scans text[] := ARRAY(
    SELECT format('SELECT cindex_internal.%s(%L, $1)', scan, s.name) FROM cindex_internal.sources AS s, unnest(ARRAY['find_redactions', 'compare_history']) AS scan);
  scanned_to bigint;
  targets jsonb;
  step record;
  checked boolean := false;
  setbacks integer := 0;
  note record;
BEGIN
  PERFORM cindex_internal.check_names(names);
  names := cindex_internal.with_tied(names);
  -- Each pass is one transaction.
  LOOP
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    BEGIN
      IF NOT checked THEN
        targets := cindex_internal.check_sources(built_for) || coalesce(targets, jsonb_build_object());
        checked := true;
        scans := scans || ARRAY(
          SELECT format('SELECT cindex_internal.compare_history(%L, $1)', s.name) FROM cindex_internal.sources AS s
          WHERE cardinality(scans) = 0 AND targets ? s.name AND s.reason IS NULL AND EXISTS (SELECT FROM cindex_internal.generations_of(s.name) WHERE unchecked));
      ELSIF cardinality(scans) > 0 THEN
        EXECUTE scans[1] INTO scanned_to USING coalesce(scanned_to, 0);
        scans := CASE WHEN scanned_to IS NULL THEN scans[2:] ELSE scans END;
        checked := cardinality(scans) > 0;
      ELSE
        checked := false;
        SELECT * INTO step FROM cindex_internal.due_windows(targets, names, NULL, started, false) LIMIT 1;
        IF FOUND THEN
          PERFORM cindex_internal.advance(built_for, step.source, step.batch, step.to_offset, step.caught_up, false);
        ELSIF NOT cindex_internal.build_index(names) THEN
          -- A generation that has just got its database indexes can take over.
          PERFORM cindex_internal.swap_ready();
          EXIT WHEN NOT (cindex_internal.build_index(names) OR cindex_internal.retain(names) OR cindex_internal.tend_views(names, started));
        END IF;
        setbacks := 0;
      END IF;
    EXCEPTION WHEN transaction_rollback OR lock_not_available THEN
      setbacks := cindex_internal.back_off(setbacks, SQLERRM);
    END;
  END LOOP;
  COMMIT;
  -- The next refresh may be far off, and no lock is held now, so this can wait for parties' readers.
  PERFORM cindex_internal.update_party_views('3s');
  COMMIT;

  FOR note IN SELECT * FROM cindex_internal.notes(names) LOOP
    RAISE WARNING 'index % (%): %', note.name, note.state, note.message;
  END LOOP;
END $$;
