-- The catalog's own state, and the sources that it reads.

CREATE TABLE IF NOT EXISTS cindex_internal.catalog (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  version  integer NOT NULL,
  -- The digest of the base that is installed.
  digest   text NOT NULL,
  -- False between the first and the last file of an upgrade.
  open     boolean NOT NULL
);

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
  reason       jsonb,
  -- This table's OID when type_oid was noted. Restoring the database changes both.
  own_oid      oid,
  -- Set when only its live contracts show that its history is not ours at this offset.
  parted_at    bigint,
  -- Whether it has ever been found to have redacted a contract.
  has_redacted boolean NOT NULL DEFAULT false,
  -- Where pruning leaves no mark: how far it was found to have gone. The signs of that do not last.
  traceless_through bigint,
  -- A digest of its read functions, when they were last known or accepted.
  functions    text
);

-- When each source is next compared with what was read from it.
CREATE TABLE IF NOT EXISTS cindex_internal.comparisons (
  source   text PRIMARY KEY,
  due_at   timestamptz NOT NULL DEFAULT now(),
  -- When the one that is under way began. NULL: it does not count.
  began_at timestamptz,
  -- The source's latest transaction at the last look, and the version of the row that holds it.
  ix       bigint,
  version  text,
  -- The last of a local store's revisions that was acted on.
  revision bigint NOT NULL DEFAULT 0,
  -- The transaction that closed the last scan for redactions, if no other ran on the server during that scan.
  scanned_by xid8
) WITH (fillfactor = 10);

-- A thinned log of the transactions read, to find the last common point after a reset.
CREATE TABLE IF NOT EXISTS cindex_internal.checkpoints (
  source         text NOT NULL REFERENCES cindex_internal.sources,
  "offset"       bigint NOT NULL,
  ix             bigint NOT NULL,
  transaction_id text,
  PRIMARY KEY (source, "offset")
);

-- The offsets and times of up to 1,000 consecutive transactions, of which the first has the number ix.
CREATE TABLE IF NOT EXISTS cindex_internal.times (
  source  text NOT NULL,
  ix      bigint NOT NULL,
  latest  timestamptz,
  offsets bigint[] NOT NULL,
  times   timestamptz[] NOT NULL
);
CREATE INDEX IF NOT EXISTS times_ix ON cindex_internal.times (source, ix);
CREATE INDEX IF NOT EXISTS times_latest ON cindex_internal.times (source, latest, ix);
