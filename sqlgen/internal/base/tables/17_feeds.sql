-- What the feed of events needs besides the rows of indexes.

-- The events of one index, view or rollup. A feed outlasts the generations of its index, a change of its name, and even a drop.
CREATE TABLE IF NOT EXISTS cindex_internal.feeds (
  -- Event ids and cursors spell this, so it never changes.
  name         text PRIMARY KEY,
  index_name   text UNIQUE,
  -- The number of its last correction.
  corrected    bigint NOT NULL DEFAULT 0,
  -- The highest offset to which a reader of several indexes has come while this one was behind.
  late_through bigint NOT NULL DEFAULT -1,
  -- Set for a stored view or a rollup. Its events are in the table changes, and "corrected" is the number of the last.
  logged       boolean NOT NULL DEFAULT false,
  -- The definition or rollup, and its generation, whose rows those events add up to. With no generation, they are behind.
  behind       text,
  generation   integer,
  -- The columns that named their rows.
  named_by     text[],
  -- The lineage of each index that the events were ever made from.
  made_from    text[] NOT NULL DEFAULT ARRAY[]::text[],
  -- The events up to this number have taken the place of earlier ones of their rows.
  compacted    bigint NOT NULL DEFAULT 0,
  -- The number of the last deletion that was taken out of the log.
  trimmed      bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 30);

-- Each time that readers must forget the events after an offset. The ids of later ones begin with its number.
CREATE TABLE IF NOT EXISTS cindex_internal.rewinds (
  source text NOT NULL REFERENCES cindex_internal.sources,
  number integer NOT NULL,
  point  bigint NOT NULL,
  -- Empty for every feed of the source.
  feed   text NOT NULL DEFAULT '',
  PRIMARY KEY (source, number, feed)
);

-- The events of every change to a served table other than the ledger's forward movement. It holds no document.
CREATE TABLE IF NOT EXISTS cindex_internal.corrections (
  feed           text NOT NULL,
  number         bigint NOT NULL,
  -- 0 is created, 1 exercised, 2 archived and 4 retracted.
  stage          smallint NOT NULL,
  -- Why the row went. NULL: it came in, and the table has its document.
  reason         text CHECK (reason IN ('changed', 'redacted', 'discarded', 'reassigned')),
  -- A contract's id, or an exercise's OFFSET:NODE. For one of its items, # and the item's ordinal follow.
  row_key        text COLLATE "C" NOT NULL,
  "offset"       bigint NOT NULL,
  node_id        integer NOT NULL,
  contract_id    text COLLATE "C" NOT NULL,
  transaction_id text,
  effective_at   timestamptz,
  template_fqn   text NOT NULL,
  readers        text[] NOT NULL,
  observers      text[] NOT NULL,
  -- Set once the record is redacted. Both lists then hold digests.
  masked         boolean NOT NULL DEFAULT false,
  -- It is for the readers that have passed this event of the row. The others meet the table as it is now.
  -- The archive of a row that is gone is for those that have not passed it, and this is then the row's first event.
  mark_offset    bigint NOT NULL,
  mark_node      integer NOT NULL,
  mark_stage     smallint NOT NULL,
  -- It is not for a reader that began after this offset. NULL: it is for any.
  news_at        bigint,
  -- An event beyond this offset was read after the correction was.
  logged_at      bigint NOT NULL,
  -- One more than the row's _item, or 0 if it has none.
  ordinal        integer NOT NULL,
  PRIMARY KEY (feed, number)
);
CREATE INDEX IF NOT EXISTS corrections_row ON cindex_internal.corrections (row_key, feed);
CREATE INDEX IF NOT EXISTS corrections_logged ON cindex_internal.corrections (feed, logged_at);

-- Which server, and which copy of the database, was last written to.
CREATE TABLE IF NOT EXISTS cindex_internal.lineage (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  started  timestamptz NOT NULL,
  copy     oid[] NOT NULL,
  cluster  text NOT NULL
);

-- How each feed stood whenever the database was found on a server that had just started. A
-- cursor from before then that has come further was read from a database that no longer exists.
CREATE TABLE IF NOT EXISTS cindex_internal.starts (
  feed      text NOT NULL,
  number    integer NOT NULL,
  point     bigint NOT NULL,
  corrected bigint NOT NULL,
  -- The number of the last rewind.
  rewound   integer NOT NULL,
  -- Set when it is known to be a restored copy, which has a rewind of its own.
  restored  boolean NOT NULL DEFAULT false,
  PRIMARY KEY (feed, number)
);
