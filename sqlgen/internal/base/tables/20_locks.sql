-- What every writer does first.

-- Raises unless the catalog is open, and of the version that the caller was built for. NULL stands for any.
CREATE OR REPLACE FUNCTION cindex_internal.check_catalog(built_for integer) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
  c cindex_internal.catalog;
BEGIN
  SELECT * INTO STRICT c FROM cindex_internal.catalog;
  IF c.version <> built_for THEN
    RAISE 'the catalog is now version %, and this cindex is built for version %', c.version, built_for
      USING ERRCODE = 'CX005', HINT = 'Upgrade cindex.';
  ELSIF NOT c.open THEN
    RAISE 'an upgrade of the catalog is unfinished' USING ERRCODE = 'CX005', HINT = 'Finish it with `tern migrate` or `cindex migrate`.';
  END IF;
END $$;

-- The lock that every writer of cindex holds. Windows share it; whatever changes definitions or
-- history takes it alone. A migration takes it by itself, since it must work on a closed catalog.
CREATE OR REPLACE FUNCTION cindex_internal.lock_catalog(alone boolean, built_for integer DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '60s' AS $$
BEGIN
  PERFORM CASE WHEN alone THEN pg_advisory_xact_lock(1667853924, 1) ELSE pg_advisory_xact_lock_shared(1667853924, 1) END;
  PERFORM cindex_internal.check_catalog(built_for);
END $$;
