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
-- It is a lock on a table because any role can take an advisory one, and so could stop us. Neither mode holds up a reader.
CREATE OR REPLACE FUNCTION cindex_internal.lock_catalog(alone boolean, built_for integer DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '60s' AS $$
BEGIN
  PERFORM cindex_internal.watch_lineage();
  IF alone THEN
    LOCK TABLE cindex_internal.catalog IN EXCLUSIVE MODE;
  ELSE
    LOCK TABLE cindex_internal.catalog IN ROW SHARE MODE;
  END IF;
  PERFORM cindex_internal.check_catalog(built_for);
END $$;

-- Whoever builds database indexes on a table that takes windows holds a lock on this.
CREATE OR REPLACE VIEW cindex_internal.builder AS SELECT;

-- Takes that lock if it is free.
CREATE OR REPLACE FUNCTION cindex_internal.try_lock_builder() RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  LOCK TABLE cindex_internal.builder IN EXCLUSIVE MODE NOWAIT;
  RETURN true;
EXCEPTION WHEN lock_not_available THEN
  RETURN false;
END $$;
