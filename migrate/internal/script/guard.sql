-- Refuses to run out of order, or after an edit.
DO $guard$
DECLARE
  this_number CONSTANT integer := {{.Number}};
  this_hash CONSTANT text := '{{.Hash}}';
  previous_hash CONSTANT text := '{{.Previous}}';
  this_base CONSTANT text := '{{.Plan.Routines}}';
  -- tern sends the whole file as one query. psql does not, and then only the order is checked.
  file CONSTANT text := substring(replace(current_query(), chr(13), '') FROM '[-]- cindex migration [0-9].*');
  applied text[] := ARRAY[]::text[];
  installed_base text;
  owner oid;
BEGIN
  IF file LIKE '%CALL cindex_internal.' || 'install(%' AND this_hash <> encode(sha256(convert_to(
    replace(rtrim(file, chr(9) || chr(10) || ' '), this_hash, ''), 'UTF8')), 'hex')
  THEN
    RAISE 'cindex migration % was edited after it was generated; restore it, and change the filter instead', this_number;
  END IF;

  -- Wait for the window that a running refresh is in, then never for long.
  PERFORM set_config('lock_timeout', '60s', true), set_config('client_min_messages', 'warning', true);

  -- What an administrator makes must belong to the role that cindex runs as, like the rest.
  owner := (
    SELECT c.relowner FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
    WHERE (n.nspname, c.relname) = ('cindex_internal', 'migrations'));
  IF NOT pg_has_role(owner, 'MEMBER') THEN
    RAISE 'cindex belongs to role %; migrate as that role, or as a member of it', owner::regrole;
  ELSIF owner IS NOT NULL THEN
    PERFORM set_config('role', pg_get_userbyid(owner), true);
    LOCK TABLE cindex_internal.catalog IN EXCLUSIVE MODE;
    applied := ARRAY(SELECT m.hash FROM cindex_internal.migrations AS m ORDER BY m.number);
    installed_base := (SELECT to_jsonb(c) ->> 'digest' FROM cindex_internal.catalog AS c);
    -- The windows of catalog version 1, which has no digest, hold this lock instead.
    PERFORM pg_advisory_xact_lock(1667853924, 1) WHERE installed_base IS NULL;
  END IF;
  PERFORM set_config('lock_timeout', '5s', true);
  IF this_number > cardinality(applied) + 1 THEN
    RAISE 'cindex migration % was skipped; run tern in the migrations folder, so that it reads tern.conf, or run `cindex migrate`',
      cardinality(applied) + 1;
  ELSIF applied[this_number - 1] <> previous_hash THEN
    RAISE 'this database has another cindex migration % than the one that migration % follows; `cindex migrate --reconcile` brings it to this folder',
      this_number - 1, this_number;
  ELSIF applied[this_number] <> this_hash THEN
    RAISE 'this database has another cindex migration %; append to the folder that it came from with `cindex compile FILTERS MIGRATIONS`, '
      'or bring it to this one with `cindex migrate --reconcile`',
      this_number;
  ELSIF this_number <= cardinality(applied) AND installed_base <> this_base THEN
    RAISE 'cindex migration % is already applied; `cindex migrate` repairs tern''s version table', this_number;
  END IF;
END $guard$;
