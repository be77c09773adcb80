-- The catalog, version 1: everything that the runtime knows about the indexes.
-- Nothing here or in any routine has a catalog dependency on a PQS object.

CREATE SCHEMA IF NOT EXISTS cindex;
CREATE SCHEMA IF NOT EXISTS cindex_internal;

CREATE TABLE IF NOT EXISTS cindex_internal.catalog (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  version  integer NOT NULL
);
INSERT INTO cindex_internal.catalog (version) VALUES (1) ON CONFLICT DO NOTHING;

CREATE TABLE IF NOT EXISTS cindex_internal.migrations (
  number     integer PRIMARY KEY,
  hash       text NOT NULL,
  applied_at timestamptz NOT NULL DEFAULT now()
);

-- A source is a schema with PQS's public functions.
CREATE TABLE IF NOT EXISTS cindex_internal.sources (
  name         text PRIMARY KEY,
  -- NULL: the only such schema of the database.
  schema_name  text,
  -- The OID of its type "contract", which changes when the schema is dropped and made again.
  type_oid     oid,
  -- The highest offset known to be pruned when the history was last found intact.
  lost_through bigint,
  resets       integer NOT NULL DEFAULT 0,
  -- Where the last reset took the indexes back to.
  rewound_to   bigint,
  -- Before this, nothing of it was held.
  first_read   timestamptz,
  -- Why no index can follow the source until an operator decides.
  trouble      text
);

-- A thinned log of the transactions read, to find the last common point after a reset.
CREATE TABLE IF NOT EXISTS cindex_internal.checkpoints (
  source         text NOT NULL REFERENCES cindex_internal.sources,
  "offset"       bigint NOT NULL,
  ix             bigint NOT NULL,
  transaction_id text,
  PRIMARY KEY (source, "offset")
);

-- A definition is one compiled version of a filter. Its id names its table, and
-- prefixes its view (_rows) and its refresh function (_refresh).
CREATE TABLE IF NOT EXISTS cindex_internal.definitions (
  id           text PRIMARY KEY,
  index_name   text NOT NULL,
  source       text NOT NULL REFERENCES cindex_internal.sources,
  -- The filter's "source" key: lifecycle, exercises and so on.
  kind         text NOT NULL,
  on_error     text NOT NULL,
  start_offset bigint,
  -- The template or choice names read. NULL: all of them.
  names        text[],
  -- The columns of its view, reserved ones first.
  columns      jsonb NOT NULL,
  plan         jsonb NOT NULL,
  -- Counts the migrations that changed the plan and kept the rows.
  revision     integer NOT NULL DEFAULT 0
);

-- The values of the filters' parameters.
CREATE TABLE IF NOT EXISTS cindex_internal.parameters (
  name  text PRIMARY KEY,
  value text NOT NULL
);

-- A generation is one filling of a definition's table, in a partition of its own.
-- It builds beside the one that serves, takes its place, and is retired in turn.
CREATE TABLE IF NOT EXISTS cindex_internal.generations (
  id               integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  index_name       text NOT NULL,
  definition       text NOT NULL REFERENCES cindex_internal.definitions,
  role             text NOT NULL CHECK (role IN ('building', 'serving', 'retired')),
  state            text NOT NULL DEFAULT 'backfilling',
  message          text,
  -- The cursor: every record up to this offset is stored, and none after it.
  "offset"         bigint,
  ix               bigint,
  effective_at     timestamptz,
  -- The source was already pruned up to here when the generation began, or an operator accepted that it was.
  tolerated        bigint,
  -- The ranges of offsets of which it may lack records: [{"after", "through"}].
  missing          jsonb NOT NULL DEFAULT '[]',
  -- For one that is building: why it cannot take over; what the operator chose to do with
  -- the pruned rows of the one that serves; and up to which offset that is done.
  blocked          text,
  choice           text,
  inherited        bigint,
  -- The transactions that held its index's view when it last tried to take over.
  blocked_by       text[],
  -- For one whose filter is removed: where resets will take it back to if the filter returns.
  rewind_to        bigint,
  -- The values that it is built with. NULL: one is still missing.
  parameters       jsonb,
  -- Retention has removed the rows up to retained_through, except live contracts. The oldest stood at removed_from.
  retained_through bigint,
  removed_from     bigint,
  -- Set when a reset undid history that the bases of its rollups hold.
  spoilt           boolean NOT NULL DEFAULT false,
  -- Set when those bases may count a record that was redacted later.
  counts_redacted  boolean NOT NULL DEFAULT false,
  -- The revision of its definition whose database indexes it has, and those that PostgreSQL refused to build.
  indexed          integer,
  unindexed        text[] NOT NULL DEFAULT ARRAY[]::text[],
  -- Those of its definition's names that the source was found to know.
  known_names      text[] NOT NULL DEFAULT ARRAY[]::text[],
  window_size      integer NOT NULL DEFAULT 1000,
  documents        bigint NOT NULL DEFAULT 0,
  rejected         bigint NOT NULL DEFAULT 0,
  set_aside        bigint NOT NULL DEFAULT 0,
  fallback_records bigint NOT NULL DEFAULT 0,
  created_at       timestamptz NOT NULL DEFAULT now(),
  attempted_at     timestamptz,
  -- The ledger time of the last record stored.
  matched_at       timestamptz
) WITH (fillfactor = 30);
CREATE UNIQUE INDEX IF NOT EXISTS generations_role
  ON cindex_internal.generations (index_name, role) WHERE role <> 'retired';

-- A rollup's id names its table, and prefixes its views, functions and triggers.
CREATE TABLE IF NOT EXISTS cindex_internal.rollups (
  id         text PRIMARY KEY,
  name       text NOT NULL,
  definition text NOT NULL REFERENCES cindex_internal.definitions,
  columns    jsonb NOT NULL,
  plan       jsonb NOT NULL
);

-- The rollups that count everything that a generation has stored. One that is no longer declared is not shown.
CREATE TABLE IF NOT EXISTS cindex_internal.totals (
  generation integer NOT NULL REFERENCES cindex_internal.generations ON DELETE CASCADE,
  rollup     text NOT NULL REFERENCES cindex_internal.rollups ON DELETE CASCADE,
  shown      boolean NOT NULL DEFAULT true,
  PRIMARY KEY (generation, rollup)
);

-- Records dropped under on_error = "skip".
CREATE TABLE IF NOT EXISTS cindex_internal.rejects (
  generation   integer NOT NULL REFERENCES cindex_internal.generations ON DELETE CASCADE,
  "offset"     bigint NOT NULL,
  node_id      integer NOT NULL,
  contract_id  text COLLATE "C" NOT NULL,
  template_fqn text NOT NULL,
  event_type   text NOT NULL,
  readers      text[] NOT NULL,
  -- NULL: the "where" failed.
  column_name  text,
  error        text NOT NULL,
  PRIMARY KEY (generation, "offset", node_id, contract_id)
);

-- Rows as they were before a rewind, kept until the source has delivered their offsets again.
CREATE TABLE IF NOT EXISTS cindex_internal.set_aside (
  generation  integer NOT NULL REFERENCES cindex_internal.generations ON DELETE CASCADE,
  "offset"    bigint NOT NULL,
  node_id     integer NOT NULL,
  contract_id text COLLATE "C" NOT NULL,
  document    jsonb NOT NULL
);
CREATE INDEX IF NOT EXISTS set_aside_offset ON cindex_internal.set_aside (generation, "offset");

-- Records that were erased and must not be stored again. An exercise has a position, and a contract has none.
CREATE TABLE IF NOT EXISTS cindex_internal.redactions (
  source      text NOT NULL REFERENCES cindex_internal.sources,
  contract_id text NOT NULL,
  "offset"    bigint,
  node_id     integer,
  by_hand     boolean NOT NULL
);
CREATE UNIQUE INDEX IF NOT EXISTS redactions_record
  ON cindex_internal.redactions (contract_id, coalesce("offset", -1), coalesce(node_id, -1), source, by_hand);

-- Views that once stood in schema cindex under a name, and that users' objects still depend on.
CREATE TABLE IF NOT EXISTS cindex_internal.former_views (
  view_name text PRIMARY KEY,
  name      text NOT NULL
);

-- The transactions of one window, with their ids by ix. Only its row type is used.
CREATE TABLE IF NOT EXISTS cindex_internal.span (
  from_offset bigint,
  to_offset   bigint,
  first_ix    bigint,
  last_ix     bigint,
  size        bigint,
  ids         jsonb,
  last_time   timestamptz
);

-- The next two tables are scratch space: a window empties them before it commits.

-- The records of a window that failed or have no SQL form.
CREATE UNLOGGED TABLE IF NOT EXISTS cindex_internal.problems (
  generation   integer NOT NULL,
  "offset"     bigint NOT NULL,
  node_id      integer NOT NULL,
  contract_id  text COLLATE "C" NOT NULL,
  template_fqn text NOT NULL,
  event_type   text NOT NULL,
  readers      text[] NOT NULL,
  failure      jsonb NOT NULL,
  -- The fields that gojq needs, when the failure is a deferral.
  record       jsonb
);
CREATE INDEX IF NOT EXISTS problems_position ON cindex_internal.problems (generation, "offset", node_id, contract_id);

-- What gojq made of deferred records: an array with {"value"} or {"error"} at each column's place.
CREATE UNLOGGED TABLE IF NOT EXISTS cindex_internal.answers (
  generation  integer NOT NULL,
  "offset"    bigint NOT NULL,
  node_id     integer NOT NULL,
  contract_id text COLLATE "C" NOT NULL,
  columns     jsonb NOT NULL,
  PRIMARY KEY (generation, "offset", node_id, contract_id)
);

-- The PostgreSQL roles that read as parties, each through a schema of its own.
CREATE TABLE IF NOT EXISTS cindex_internal.party_roles (
  role_name   text PRIMARY KEY,
  schema_name text NOT NULL UNIQUE,
  parties     text[] NOT NULL,
  observer    boolean NOT NULL,
  -- Why one of its views is out of date.
  trouble     text
);

-- What each view in such a schema points at. A NULL generation has it made again.
CREATE TABLE IF NOT EXISTS cindex_internal.party_views (
  role_name  text NOT NULL REFERENCES cindex_internal.party_roles ON DELETE CASCADE,
  name       text NOT NULL,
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

-- How the webhook of a subscription stands. Its URL and secrets are never stored.
CREATE TABLE IF NOT EXISTS cindex_internal.webhooks (
  subscription     text COLLATE "C" PRIMARY KEY,
  -- The revision of the subscription that a server last started with.
  revision         integer NOT NULL,
  -- The feed's cursor: every event up to it has been queued.
  queued_through   text NOT NULL,
  -- Set by a 410.
  disabled_at      timestamptz,
  -- Set by a 429 with Retry-After.
  paused_until     timestamptz,
  dead_in_a_row    integer NOT NULL DEFAULT 0,
  delivered        bigint NOT NULL DEFAULT 0,
  failed_attempts  bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 30);

-- The queue, the dead letters and the latest successes. A row refers to its event and holds no document.
CREATE TABLE IF NOT EXISTS cindex_internal.deliveries (
  id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  subscription text COLLATE "C" NOT NULL,
  event_id     text NOT NULL,
  kind         text NOT NULL,
  "offset"     bigint NOT NULL,
  contract_id  text COLLATE "C" NOT NULL,
  readers      text[] NOT NULL,
  replay       boolean NOT NULL,
  state        text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'delivered', 'dead', 'withdrawn')),
  -- When a server may take it, which for one that is taken is the end of the lease.
  -- NULL: it waits for an earlier event of its contract, or is not pending.
  due_at       timestamptz,
  taken_by     text,
  -- The failures since it was queued or retried by hand.
  failures     integer NOT NULL DEFAULT 0,
  attempts     jsonb NOT NULL DEFAULT '[]',
  queued_at    timestamptz NOT NULL DEFAULT now()
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX IF NOT EXISTS deliveries_state ON cindex_internal.deliveries (subscription, state, id);
CREATE INDEX IF NOT EXISTS deliveries_due ON cindex_internal.deliveries (subscription, due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX IF NOT EXISTS deliveries_taken ON cindex_internal.deliveries (subscription) WHERE taken_by IS NOT NULL;
CREATE INDEX IF NOT EXISTS deliveries_contract ON cindex_internal.deliveries (contract_id, subscription, id) WHERE state = 'pending';
CREATE INDEX IF NOT EXISTS deliveries_barrier ON cindex_internal.deliveries (subscription, id) WHERE state = 'pending' AND kind = 'rewound';

-- Each reset of a source, and the offset that it took the indexes back to. Event ids and cursors count these.
CREATE TABLE IF NOT EXISTS cindex_internal.rewinds (
  source text NOT NULL REFERENCES cindex_internal.sources,
  number integer NOT NULL,
  point  bigint NOT NULL,
  PRIMARY KEY (source, number)
);

-- The configured subscriptions, as a server last stored them. One that was removed has no settings.
CREATE TABLE IF NOT EXISTS cindex_internal.subscriptions (
  name     text PRIMARY KEY,
  revision integer NOT NULL DEFAULT 1,
  indexes  text[] NOT NULL,
  settings jsonb
);

-- Retention removes nothing of an index after "through": a webhook has yet to deliver it.
CREATE TABLE IF NOT EXISTS cindex_internal.holds (
  subscription text NOT NULL REFERENCES cindex_internal.subscriptions,
  index_name   text NOT NULL,
  through      bigint NOT NULL DEFAULT -1,
  PRIMARY KEY (subscription, index_name)
);

-- The templates and choices that the Scan store keeps, each from the transaction that follows "after". '*' is every name.
CREATE TABLE IF NOT EXISTS cindex_internal.scan_kept (
  choice boolean NOT NULL,
  name   text NOT NULL,
  after  bigint NOT NULL,
  PRIMARY KEY (choice, name)
);

-- The interfaces whose choices Scan has shown, as Module:Entity. It does not name their packages.
CREATE TABLE IF NOT EXISTS cindex_internal.scan_interfaces (
  entity text PRIMARY KEY
);

-- The events whose payload Scan could not render. They are not in the store. A create has no choice.
CREATE TABLE IF NOT EXISTS cindex_internal.scan_unrendered (
  "offset"     bigint NOT NULL,
  node_id      integer NOT NULL,
  contract_id  text NOT NULL,
  template_fqn text NOT NULL,
  choice       text,
  error        text NOT NULL,
  PRIMARY KEY ("offset", node_id)
);
