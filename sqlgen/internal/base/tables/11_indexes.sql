-- Indexes: their definitions, generations and rollups.

-- A definition is one compiled version of a filter.
CREATE TABLE IF NOT EXISTS cindex_internal.definitions (
  id           text PRIMARY KEY,
  index_name   text NOT NULL,
  -- NULL: it is a SQL view, which reads other generations.
  source       text REFERENCES cindex_internal.sources,
  on_error     text NOT NULL,
  start_offset bigint,
  -- The template or choice names read. NULL: all of them.
  names        text[],
  -- The columns that users see, reserved ones first.
  columns      jsonb NOT NULL,
  -- The compiler's entry, and the two parts of it that every routine reads.
  plan         jsonb NOT NULL,
  shape        jsonb GENERATED ALWAYS AS (plan -> 'shape') STORED,
  objects      jsonb GENERATED ALWAYS AS (plan -> 'objects') STORED,
  -- Counts the migrations that changed the plan and kept the rows.
  revision     integer NOT NULL DEFAULT 0,
  -- Set by an upgrade, until the definition's own file has made its objects again.
  outdated     boolean NOT NULL DEFAULT false
);

-- The values of the filters' parameters.
CREATE TABLE IF NOT EXISTS cindex_internal.parameters (
  name  text PRIMARY KEY,
  value text NOT NULL
);

-- A generation is one filling of a definition's table, in a partition of its own.
-- It builds beside the one that serves, takes its place, and is retired in turn. If its filter is restored, it builds again.
CREATE TABLE IF NOT EXISTS cindex_internal.generations (
  id               integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  index_name       text NOT NULL,
  definition       text NOT NULL REFERENCES cindex_internal.definitions,
  -- Only move and move_phase change these three.
  phase            text NOT NULL CHECK (phase IN ('building', 'serving', 'retired')),
  state            text NOT NULL DEFAULT 'backfilling' CHECK (state IN (
    'backfilling', 'live', 'waiting', 'halted', 'failed', 'needs_runtime', 'needs_parameters', 'gap', 'removed')),
  reason           jsonb CHECK (reason ? 'code'),
  -- The cursor: every record up to this offset is stored, and none after it.
  "offset"         bigint,
  ix               bigint,
  effective_at     timestamptz,
  -- For one that is building: the reason why it cannot take over; what the operator chose to do with
  -- the pruned rows of the one that serves; and up to which offset that is done.
  blocked          jsonb CHECK (blocked ? 'code'),
  choice           text CHECK (choice IN ('carry-rows', 'discard-rows')),
  carried_through  bigint,
  -- For one that is building: the operator lets it take over although it is empty.
  promoted         boolean NOT NULL DEFAULT false,
  -- Whether it may be taken up again once it is retired. It is set when it comes to serve, and cleared by whatever rules that out.
  restorable       boolean NOT NULL DEFAULT false,
  -- For one that is retired: the source has shown a sign of change since, and had then pruned up to this offset, or -1.
  unchecked_after  bigint,
  -- The transactions that held its index's view when it last tried to take over.
  blocked_by       text[],
  -- Set when the source may hold something else than it read. It is then not served as current.
  doubted          boolean NOT NULL DEFAULT false,
  -- Set from a sign of that until it has been compared with the source. It is not served as current then either.
  unchecked        boolean NOT NULL DEFAULT false,
  -- The hash of the source's contracts of its names that were live at the cursor. NULL: it has yet to be taken.
  live_print       bigint,
  -- Those of them that a reset has revived after they were redacted. While there is one, it is not served as current.
  revived          text[] NOT NULL DEFAULT ARRAY[]::text[],
  -- Up to this offset, it read without keeping fingerprints.
  unprinted_through bigint,
  -- For one that is retired, or whose filter is removed: where resets will take it back to if the filter returns.
  rewind_to        bigint,
  -- The values that it is built with. NULL: one is still missing.
  parameters       jsonb,
  -- The revision of its definition whose database indexes it has, and those that PostgreSQL refused to build.
  indexed          integer,
  unindexed        text[] NOT NULL DEFAULT ARRAY[]::text[],
  -- Its indexed columns in which nearly every row has one value, and how many rows it had when that was sampled.
  uniform          text[] NOT NULL DEFAULT ARRAY[]::text[],
  sampled_rows     bigint NOT NULL DEFAULT 0,
  -- Those of its definition's names that the source was found to know.
  known_names      text[] NOT NULL DEFAULT ARRAY[]::text[],
  -- The offsets at which the source was found to know none of them, and so to have no record of them.
  nameless         int8range,
  -- What the keys of its windows' advisory locks are made from.
  lock_seed        uuid NOT NULL DEFAULT gen_random_uuid(),
  window_size      integer NOT NULL DEFAULT 1000,
  documents        bigint NOT NULL DEFAULT 0,
  rejected         bigint NOT NULL DEFAULT 0,
  set_aside        bigint NOT NULL DEFAULT 0,
  fallback_records bigint NOT NULL DEFAULT 0,
  created_at       timestamptz NOT NULL DEFAULT now(),
  attempted_at     timestamptz,
  -- The ledger time of the last record stored.
  matched_at       timestamptz,
  -- The rest is for a SQL view, which has no cursor. Its objects are its own, and it is public if all its inputs are.
  objects          jsonb,
  public           boolean,
  -- How far a stored one has come: it is told of changes, every group is noted, and each has been computed once.
  stage            text CHECK (stage IN ('bound', 'listening', 'filling', 'filled')),
  -- How many groups were noted for that.
  groups           bigint,
  -- One of its groups that has more rows than group_limit.
  large_group      jsonb,
  -- What its query read as _missing when that fill began.
  lacking          int8range[]
) WITH (fillfactor = 30);
CREATE UNIQUE INDEX IF NOT EXISTS generations_phase
  ON cindex_internal.generations (index_name, phase) WHERE phase <> 'retired';

-- How a generation obtained the rows of each range of offsets:
--   exact    read from the source as they happened. The last such range is open, and the cursor ends it.
--   seeded   the source began with the contracts that were live at the end of the range.
--   carried  taken from an earlier generation or an earlier history, because the source no longer has them.
--   missing  the source had pruned some of them.
-- Those four share out all offsets. A fifth lies over the first of them:
--   expired  retention has removed the rows, except live contracts.
CREATE TABLE IF NOT EXISTS cindex_internal.coverage (
  id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  generation integer NOT NULL REFERENCES cindex_internal.generations ON DELETE CASCADE,
  offsets    int8range NOT NULL CHECK (NOT isempty(offsets)),
  origin     text NOT NULL CHECK (origin IN ('exact', 'seeded', 'carried', 'missing', 'expired')),
  -- Carried: the columns that are null in some rows because those came without them.
  lacks      text[],
  -- Expired: the offset of the oldest row that went, or NULL if none has.
  oldest_row bigint,
  -- Expired: why totals of those rows may be wrong. A reset undid some of them, or one was redacted later.
  doubts     text[] NOT NULL DEFAULT ARRAY[]::text[] CHECK (doubts <@ ARRAY['reset', 'redacted']),
  -- Expired: a min or max in a base may be that of a row up to this offset, which has come back since.
  extremes_through bigint
);
CREATE INDEX IF NOT EXISTS coverage_generation ON cindex_internal.coverage (generation);

CREATE TABLE IF NOT EXISTS cindex_internal.rollups (
  id         text PRIMARY KEY,
  name       text NOT NULL,
  definition text NOT NULL REFERENCES cindex_internal.definitions,
  columns    jsonb NOT NULL,
  plan       jsonb NOT NULL,
  objects    jsonb GENERATED ALWAYS AS (plan -> 'objects') STORED
);

-- The rollups that a generation keeps. One that is no longer declared is not shown.
CREATE TABLE IF NOT EXISTS cindex_internal.generation_rollups (
  generation integer NOT NULL REFERENCES cindex_internal.generations ON DELETE CASCADE,
  rollup     text NOT NULL REFERENCES cindex_internal.rollups ON DELETE CASCADE,
  shown      boolean NOT NULL DEFAULT true,
  -- Its base lacks rows below this offset, which retention and pruning had removed before it was declared.
  counts_from bigint,
  PRIMARY KEY (generation, rollup)
);
