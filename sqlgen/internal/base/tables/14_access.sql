-- Who reads what: parties' PostgreSQL roles, and the server's roles and audit log.

-- The PostgreSQL roles that read as parties, each through a schema of its own.
CREATE TABLE IF NOT EXISTS cindex_internal.party_roles (
  role_name   text PRIMARY KEY,
  schema_name text NOT NULL UNIQUE,
  parties     text[] NOT NULL,
  observer    boolean NOT NULL,
  -- Why one of its views is out of date.
  reason      jsonb,
  -- It reads every row, and has no parties.
  everything  boolean NOT NULL DEFAULT false,
  -- It could not connect to the database before cindex let it.
  admitted    boolean NOT NULL DEFAULT false
);

-- What each view in such a schema points at. A NULL generation has it made again.
CREATE TABLE IF NOT EXISTS cindex_internal.party_views (
  role_name  text NOT NULL REFERENCES cindex_internal.party_roles ON DELETE CASCADE,
  name       text NOT NULL,
  -- The id of a definition or a rollup.
  behind     text NOT NULL,
  generation integer,
  PRIMARY KEY (role_name, name)
);

-- Who may read what through the server, besides what tokens and the participant say.
CREATE TABLE IF NOT EXISTS cindex_internal.organisations (
  name text COLLATE "C" PRIMARY KEY
);

CREATE TABLE IF NOT EXISTS cindex_internal.roles (
  name         text COLLATE "C" PRIMARY KEY,
  organisation text COLLATE "C" NOT NULL REFERENCES cindex_internal.organisations,
  kind         text NOT NULL CHECK (kind IN ('reader', 'auditor', 'operator'))
);

-- A role's parties, and its users by the subject of their tokens.
CREATE TABLE IF NOT EXISTS cindex_internal.role_members (
  role text COLLATE "C" NOT NULL REFERENCES cindex_internal.roles ON DELETE CASCADE,
  kind text NOT NULL CHECK (kind IN ('party', 'user')),
  name text COLLATE "C" NOT NULL,
  PRIMARY KEY (role, kind, name)
);
CREATE INDEX IF NOT EXISTS role_members_users ON cindex_internal.role_members (name) WHERE kind = 'user';

CREATE TABLE IF NOT EXISTS cindex_internal.audit (
  id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at     timestamptz NOT NULL DEFAULT clock_timestamp(),
  -- A token's subject, the database role of a command, or empty for an unknown caller.
  actor  text NOT NULL,
  action text NOT NULL,
  target text NOT NULL,
  detail text NOT NULL
);
CREATE INDEX IF NOT EXISTS audit_refusals ON cindex_internal.audit ((actor = ''), id) WHERE action = 'refused';

-- Views that once stood in a schema under a name, and that users' objects still depend on.
CREATE TABLE IF NOT EXISTS cindex_internal.former_views (
  view_name   text PRIMARY KEY,
  name        text NOT NULL,
  schema_name text NOT NULL
);
