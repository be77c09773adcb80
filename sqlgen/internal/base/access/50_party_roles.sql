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

-- Gives an existing role a schema of views, or adds parties to the one that it has. Returns the schema.
CREATE OR REPLACE FUNCTION cindex_internal.add_party_role(grantee text, wanted_schema text, added text[], observing boolean) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  excess CONSTANT text := cindex_internal.excess_rights(grantee::name);
  admit CONSTANT text := format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), grantee);
  p cindex_internal.party_roles;
BEGIN
  IF excess IS NOT NULL THEN
    RAISE 'role % cannot be kept to a party: %', quote_ident(grantee), excess USING ERRCODE = 'CX001', HINT = 'Name a role that has no other rights.';
  END IF;
  -- Without the right to grant, GRANT only warns.
  IF NOT has_database_privilege(grantee, current_database(), 'CONNECT') THEN
    EXECUTE admit;
  END IF;
  IF NOT has_database_privilege(grantee, current_database(), 'CONNECT') THEN
    RAISE 'role % may not connect to this database, and cindex''s role cannot let it', quote_ident(grantee)
      USING ERRCODE = 'CX001', HINT = format('Have an administrator create the role if it is missing, and run: %s;', admit);
  END IF;
  -- Only their owner can change the views, so they must be cindex's even when an administrator adds the role.
  PERFORM set_config('role', pg_get_userbyid(relowner), true) FROM pg_class
  WHERE oid = 'cindex_internal.party_roles'::regclass AND pg_has_role(relowner, 'MEMBER');
  PERFORM cindex_internal.lock_catalog(true);
  SELECT * INTO p FROM cindex_internal.party_roles WHERE role_name = grantee FOR UPDATE;
  IF NOT FOUND THEN
    p.schema_name := coalesce(wanted_schema, grantee);
    IF EXISTS (SELECT FROM pg_namespace WHERE nspname = p.schema_name) THEN
      RAISE 'schema % already exists', quote_ident(p.schema_name) USING ERRCODE = 'CX001', HINT = 'Name a new one with --schema.';
    END IF;
    EXECUTE format('CREATE SCHEMA %I; REVOKE ALL ON SCHEMA %1$I FROM PUBLIC, %I', p.schema_name, grantee);
    INSERT INTO cindex_internal.party_roles VALUES (grantee, p.schema_name, added, observing);
  ELSIF p.observer <> observing OR p.schema_name <> wanted_schema THEN
    RAISE 'role % already reads schema %, % --observer', quote_ident(grantee), quote_ident(p.schema_name), CASE WHEN p.observer THEN 'with' ELSE 'without' END
      USING ERRCODE = 'CX001', HINT = 'Give the same options, or run `cindex party remove` first.';
  END IF;
  -- A restore can have left out every grant, so those of a known role are made again too.
  EXECUTE format('GRANT USAGE ON SCHEMA %I TO %I', p.schema_name, grantee);
  UPDATE cindex_internal.party_roles SET parties = ARRAY(SELECT DISTINCT party COLLATE "C" FROM unnest(parties || added) AS party ORDER BY 1)
  WHERE role_name = grantee;
  UPDATE cindex_internal.party_views SET generation = NULL WHERE role_name = grantee;
  PERFORM cindex_internal.update_party_views();
  SELECT * INTO p FROM cindex_internal.party_roles WHERE role_name = grantee;
  IF p.reason IS NOT NULL THEN
    RAISE 'role % was not changed, because its %', quote_ident(grantee), cindex_internal.describe(p.reason, '') USING ERRCODE = 'CX001';
  END IF;
  RETURN p.schema_name;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.remove_party_role(grantee text) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '5s' SET client_min_messages = warning AS $$
DECLARE
  dropped text;
BEGIN
  PERFORM cindex_internal.check_catalog(NULL);
  DELETE FROM cindex_internal.party_roles WHERE role_name = grantee RETURNING schema_name INTO dropped;
  IF NOT FOUND THEN
    RAISE 'role % reads as no party', quote_ident(grantee) USING ERRCODE = 'CX001', HINT = '`cindex party list` shows the roles that do.';
  END IF;
  EXECUTE format('DROP SCHEMA IF EXISTS %I CASCADE', dropped);
  DELETE FROM cindex_internal.former_views WHERE schema_name = dropped;
EXCEPTION WHEN lock_not_available THEN
  RAISE 'role % keeps its views, because an open transaction is using them', quote_ident(grantee)
    USING ERRCODE = 'CX001', HINT = 'End its sessions, and try again.';
END $$;
