-- What is kept of records besides the rows of indexes.

-- Each combination of readers and observers that a generation's rows have. A row holds only its id.
CREATE TABLE IF NOT EXISTS cindex_internal.audiences (
  id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  generation integer NOT NULL REFERENCES cindex_internal.generations ON DELETE CASCADE,
  digest     bytea NOT NULL,
  readers    text[] NOT NULL,
  observers  text[] NOT NULL,
  UNIQUE (generation, digest)
);
-- The cast cuts a party that is too long for an index. Every search reads the whole pending list, so that is kept short.
CREATE INDEX IF NOT EXISTS audiences_readers ON cindex_internal.audiences
  USING gin ((readers::varchar(255)[]) COLLATE "C") WITH (gin_pending_list_limit = 64);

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

-- Where PQS first gave each contract that has moved between synchronizers. Once that stay is pruned and retention has
-- removed the row of its create, nothing else tells an assignment from a new contract.
CREATE TABLE IF NOT EXISTS cindex_internal.travellers (
  key   bytea NOT NULL,
  since bigint NOT NULL
);
CREATE INDEX IF NOT EXISTS travellers_key ON cindex_internal.travellers (key);
ALTER TABLE cindex_internal.travellers REPLICA IDENTITY FULL;

-- Records that a window found redacted. Erasing needs the catalog to itself, so it follows the window.
CREATE TABLE IF NOT EXISTS cindex_internal.pending_redactions (
  id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  generation  integer NOT NULL REFERENCES cindex_internal.generations ON DELETE CASCADE,
  contract_id text NOT NULL,
  "offset"    bigint,
  node_id     integer
);

-- A hash of the records that a generation read in each transaction that had any, for a block of offsets.
CREATE TABLE IF NOT EXISTS cindex_internal.fingerprints (
  generation integer NOT NULL REFERENCES cindex_internal.generations ON DELETE CASCADE,
  block      bigint NOT NULL,
  offsets    bigint[] NOT NULL,
  prints     integer[] NOT NULL,
  -- What each added to the hash of the live contracts.
  lives      integer[] NOT NULL,
  PRIMARY KEY (generation, block)
) WITH (toast_tuple_target = 8160);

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

-- What gojq made of deferred records: an array with {"item", "values"} for each row, or with one {"item", "failure"}.
CREATE UNLOGGED TABLE IF NOT EXISTS cindex_internal.answers (
  generation  integer NOT NULL,
  "offset"    bigint NOT NULL,
  node_id     integer NOT NULL,
  contract_id text COLLATE "C" NOT NULL,
  template_fqn text NOT NULL,
  event_type  text NOT NULL,
  rows        jsonb NOT NULL,
  PRIMARY KEY (generation, "offset", node_id, contract_id, template_fqn, event_type)
);
