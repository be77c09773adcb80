-- The PostgreSQL roles that read as a party.

-- How a role could read more than its views show, itself or through a role that it can become, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.excess_rights(candidate name) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH guarded AS (
    SELECT n.oid, n.nspname, n.nspname IN ('cindex', 'cindex_internal') AS ours FROM pg_namespace AS n
    WHERE n.nspname IN ('cindex', 'cindex_internal') OR n.oid IN (SELECT pronamespace FROM pg_proc WHERE proname = 'latest_checkpoint' AND n.nspname <> 'cindex_scan')
  )
  SELECT CASE m.rolname WHEN candidate THEN 'it ' ELSE format('it is a member of %I, which ', m.rolname) END || found.reason
  FROM pg_roles AS m, LATERAL (SELECT CASE
    WHEN m.rolsuper THEN 'is a superuser'
    WHEN m.rolname = current_user THEN 'is the role that cindex runs as'
    WHEN m.rolname <> candidate AND m.rolname IN (SELECT role_name FROM cindex_internal.party_roles) THEN 'reads as other parties'
    WHEN m.rolbypassrls THEN 'has BYPASSRLS'
    WHEN m.rolcreaterole THEN 'has CREATEROLE'
    WHEN m.rolreplication THEN 'has REPLICATION'
    WHEN starts_with(m.rolname, 'pg_') THEN 'has rights over the whole database'
    -- Everybody may use schema public, where PQS often is, so there the tables decide.
    ELSE (
      SELECT format('has rights in schema %I', min(g.nspname::text)) FROM guarded AS g
      WHERE (g.ours OR g.nspname <> 'public') AND has_schema_privilege(m.oid, g.oid, 'USAGE')
        OR EXISTS (SELECT FROM pg_class AS c WHERE c.relnamespace = g.oid AND c.relkind IN ('r', 'p', 'v', 'm') AND has_any_column_privilege(m.oid, c.oid, 'SELECT')
          -- A local store grants this view to everybody, and it is empty for a role that may read nothing else there.
          AND c.relname <> '__cindex_revisions')
      HAVING count(*) > 0)
  END) AS found (reason)
  WHERE pg_has_role(candidate, m.oid, 'MEMBER') AND found.reason IS NOT NULL
  ORDER BY m.rolname <> candidate, m.rolname <> current_user, m.rolname LIMIT 1
$$;

-- Why a role cannot be given every row, or NULL. Other rights do no harm, but a member that is kept to some parties would gain them all.
CREATE OR REPLACE FUNCTION cindex_internal.unfit_for_everything(candidate name) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT 'it has the rights of the role that cindex runs as, and reads schema cindex' FROM pg_class
  WHERE oid = 'cindex_internal.party_roles'::regclass AND pg_has_role(candidate, relowner, 'MEMBER')
  UNION ALL
  SELECT format('its member %I is kept to some parties', m.rolname) FROM cindex_internal.party_roles AS p JOIN pg_roles AS m ON m.rolname = p.role_name
  WHERE NOT p.everything AND m.rolname <> candidate AND pg_has_role(m.oid, candidate, 'MEMBER')
  LIMIT 1
$$;

-- Locks a role's row, which is NULL if it has none. Only their owner can change the views,
-- so the transaction goes on as cindex's role even when an administrator began it.
CREATE OR REPLACE FUNCTION cindex_internal.lock_party_role(grantee text, OUT p cindex_internal.party_roles)
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('role', pg_get_userbyid(relowner), true) FROM pg_class
  WHERE oid = 'cindex_internal.party_roles'::regclass AND pg_has_role(relowner, 'MEMBER');
  PERFORM cindex_internal.lock_catalog(true);
  SELECT * INTO p FROM cindex_internal.party_roles WHERE role_name = grantee FOR UPDATE;
END $$;

-- Gives a role these parties and no others. Every one of its views changes, or it raises.
CREATE OR REPLACE FUNCTION cindex_internal.set_parties(grantee text, wanted text[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  failure jsonb;
BEGIN
  UPDATE cindex_internal.party_roles SET parties = ARRAY(SELECT DISTINCT party COLLATE "C" FROM unnest(wanted) AS party ORDER BY 1)
  WHERE role_name = grantee;
  UPDATE cindex_internal.party_views SET generation = NULL WHERE role_name = grantee;
  PERFORM cindex_internal.update_party_views('500ms');
  failure := (SELECT reason FROM cindex_internal.party_roles WHERE role_name = grantee);
  IF failure IS NOT NULL THEN
    RAISE 'role % was not changed, because its %', quote_ident(grantee), cindex_internal.describe(failure, '') USING ERRCODE = 'CX001';
  END IF;
END $$;

-- Gives an existing role a schema of views, for some parties or for everything, or adds parties to the one that it has. Returns the schema.
CREATE OR REPLACE FUNCTION cindex_internal.add_party_role(grantee text, wanted_schema text, added text[], observing boolean, every_row boolean DEFAULT false)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  unfit CONSTANT text := CASE WHEN every_row THEN cindex_internal.unfit_for_everything(grantee::name) ELSE cindex_internal.excess_rights(grantee::name) END;
  admit CONSTANT text := format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), grantee);
  shut_out CONSTANT boolean := NOT has_database_privilege(grantee, current_database(), 'CONNECT');
  p cindex_internal.party_roles;
BEGIN
  IF unfit IS NOT NULL AND every_row THEN
    RAISE 'role % cannot be given --all: %', quote_ident(grantee), unfit USING ERRCODE = 'CX001', HINT = 'Name another role.';
  ELSIF unfit IS NOT NULL THEN
    RAISE 'role % cannot be kept to a party: %', quote_ident(grantee), unfit USING ERRCODE = 'CX001', HINT = 'Name a role that has no other rights.';
  END IF;
  -- Without the right to grant, GRANT only warns.
  IF shut_out THEN
    EXECUTE admit;
  END IF;
  IF NOT has_database_privilege(grantee, current_database(), 'CONNECT') THEN
    RAISE 'role % may not connect to this database, and cindex''s role cannot let it', quote_ident(grantee)
      USING ERRCODE = 'CX001', HINT = format('Have an administrator create the role if it is missing, and run: %s;', admit);
  END IF;
  p := cindex_internal.lock_party_role(grantee);
  IF p.role_name IS NULL THEN
    p.schema_name := coalesce(wanted_schema, grantee);
    IF EXISTS (SELECT FROM pg_namespace WHERE nspname = p.schema_name) THEN
      RAISE 'schema % already exists', quote_ident(p.schema_name) USING ERRCODE = 'CX001', HINT = 'Name a new one with --schema.';
    END IF;
    EXECUTE format('CREATE SCHEMA %I; REVOKE ALL ON SCHEMA %1$I FROM PUBLIC, %I', p.schema_name, grantee);
    INSERT INTO cindex_internal.party_roles (role_name, schema_name, parties, observer, everything)
    VALUES (grantee, p.schema_name, ARRAY[]::text[], observing, every_row);
  ELSIF (p.observer, p.everything) <> (observing, every_row) OR p.schema_name <> wanted_schema THEN
    RAISE 'role % already reads schema %, %', quote_ident(grantee), quote_ident(p.schema_name),
      CASE WHEN p.everything THEN 'with --all' WHEN p.observer THEN 'with --observer' WHEN every_row THEN 'without --all' ELSE 'without --observer' END
      USING ERRCODE = 'CX001', HINT = 'Give the same options, or run `cindex party remove` first.';
  END IF;
  UPDATE cindex_internal.party_roles SET admitted = true WHERE role_name = grantee AND shut_out;
  -- A restore can have left out every grant, so those of a known role are made again too.
  EXECUTE format('GRANT USAGE ON SCHEMA %I TO %I', p.schema_name, grantee);
  PERFORM cindex_internal.set_parties(grantee, p.parties || added);
  RETURN p.schema_name;
END $$;

-- Takes parties off a role, which keeps the others. A mistyped id must not pass for a right that is gone.
CREATE OR REPLACE FUNCTION cindex_internal.remove_parties(grantee text, removed text[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  p CONSTANT cindex_internal.party_roles := cindex_internal.lock_party_role(grantee);
  strangers CONSTANT text := (SELECT string_agg(to_jsonb(party)::text, ', ') FROM unnest(removed) AS party WHERE party <> ALL (p.parties));
BEGIN
  IF p.role_name IS NULL THEN
    RAISE 'role % reads as no party', quote_ident(grantee) USING ERRCODE = 'CX001', HINT = '`cindex party list` shows the roles that do.';
  ELSIF p.everything THEN
    RAISE 'role % reads everything, and has no party to take off', quote_ident(grantee)
      USING ERRCODE = 'CX001', HINT = 'Remove the role, and add it again with the parties that it may read.';
  ELSIF strangers IS NOT NULL THEN
    RAISE 'role % was not changed, because it does not read as %', quote_ident(grantee), strangers
      USING ERRCODE = 'CX001', HINT = '`cindex party list` shows its parties.';
  END IF;
  PERFORM cindex_internal.set_parties(grantee, ARRAY(SELECT unnest(p.parties) EXCEPT SELECT unnest(removed)));
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.remove_party_role(grantee text) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '5s' SET client_min_messages = warning AS $$
DECLARE
  dropped text;
  let_in boolean;
BEGIN
  PERFORM cindex_internal.check_catalog(NULL);
  DELETE FROM cindex_internal.party_roles WHERE role_name = grantee RETURNING schema_name, admitted INTO dropped, let_in;
  IF NOT FOUND THEN
    RAISE 'role % reads as no party', quote_ident(grantee) USING ERRCODE = 'CX001', HINT = '`cindex party list` shows the roles that do.';
  END IF;
  EXECUTE format('DROP SCHEMA IF EXISTS %I CASCADE', dropped);
  DELETE FROM cindex_internal.former_views WHERE schema_name = dropped;
  IF let_in AND to_regrole(quote_ident(grantee)) IS NOT NULL THEN
    EXECUTE format('REVOKE CONNECT ON DATABASE %I FROM %I', current_database(), grantee);
  END IF;
EXCEPTION WHEN lock_not_available THEN
  RAISE 'role % keeps its views, because an open transaction is using them', quote_ident(grantee)
    USING ERRCODE = 'CX001', HINT = 'End its sessions, and try again.';
END $$;
