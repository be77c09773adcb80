-- What keeps SQL views and rollups current, and their events.

-- The generations that a view's generation reads, itself or through other views. Each came before it, and so has a lower id.
CREATE TABLE IF NOT EXISTS cindex_internal.view_inputs (
  generation integer NOT NULL REFERENCES cindex_internal.generations ON DELETE CASCADE,
  input      integer NOT NULL REFERENCES cindex_internal.generations,
  -- The id of the input's definition, or of one of its rollups.
  served     text NOT NULL,
  -- What the query calls it. NULL: it is only required, or read through another view.
  name       text,
  -- For a stored view: the input's column for each of per, and the keys of the database indexes that find a group's rows.
  per        text[],
  indexes    text[],
  PRIMARY KEY (generation, input, served)
);

-- The groups of a stored view that must be computed again, or those of a generation's rollup that must be logged.
-- Whoever changes rows usually takes its notes out again before it commits. A foreign key would cost each note a row lock.
CREATE TABLE IF NOT EXISTS cindex_internal.noted_groups (
  generation integer NOT NULL,
  id         bigint GENERATED ALWAYS AS IDENTITY,
  rollup     text,
  size       integer NOT NULL,
  -- An array with each group's values as an array, or for a rollup with each group's name.
  groups     jsonb NOT NULL,
  PRIMARY KEY (generation, id)
);

ALTER TABLE cindex_internal.noted_groups ALTER groups SET STORAGE EXTERNAL;

-- The events of stored views and rollups. It always has the last of each row that stands, and the others for a while.
CREATE TABLE IF NOT EXISTS cindex_internal.changes (
  number       bigint NOT NULL,
  "offset"     bigint NOT NULL,
  effective_at timestamptz,
  deleted      boolean NOT NULL,
  -- It is for callers who read everything.
  whole        boolean NOT NULL,
  feed         text COLLATE "C" NOT NULL,
  key          bytea NOT NULL,
  -- It is for the party that has this tag, or for every caller if that is empty.
  tag          bytea,
  -- The row, or the columns that named it if it was deleted. NULL: a redaction took it.
  document     text,
  PRIMARY KEY (feed, number)
);

CREATE INDEX IF NOT EXISTS changes_key ON cindex_internal.changes (key, feed, number);
CREATE INDEX IF NOT EXISTS changes_tag ON cindex_internal.changes (tag, feed, number) WHERE tag IS NOT NULL;
CREATE INDEX IF NOT EXISTS changes_deleted ON cindex_internal.changes (feed, number) WHERE deleted;

CREATE OR REPLACE FUNCTION cindex_internal.viewer_tag(viewer text, public boolean) RETURNS bytea
LANGUAGE sql STABLE PARALLEL SAFE RETURN CASE WHEN public THEN ''::bytea ELSE substr(sha256(convert_to(viewer, 'UTF8')), 1, 9) END;

-- A time as documents spell it.
CREATE OR REPLACE FUNCTION cindex_internal.spell_time(at timestamptz) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN NOT isfinite(at) THEN at::text ELSE CASE
  WHEN at >= '0001-01-01Z' THEN to_char(timezone('UTC', at), 'YYYY')
  WHEN at >= '0001-01-01Z BC' THEN '0000'
  ELSE to_char(extract(year FROM timezone('UTC', at)) + 1, 'SG000000') END || to_char(timezone('UTC', at), '-MM-DD"T"HH24:MI:SS.US"Z"') END;

-- Gives a document's member the name that PostgreSQL could not give its column.
CREATE OR REPLACE FUNCTION cindex_internal.rename_member(document text, held text, name text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE RETURN ((document::jsonb - held) || jsonb_build_object(name, document::jsonb -> held))::text;

-- Each change to a group reads all of its rows, so one that has more than this is reported.
CREATE OR REPLACE FUNCTION cindex_internal.group_limit() RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 10000;

-- The texts of a parameter that a view's query takes as a list.
CREATE OR REPLACE FUNCTION cindex_internal.parameter_list(value text) RETURNS text[]
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN starts_with(value, '[') THEN ARRAY(SELECT jsonb_array_elements_text(value::jsonb)) ELSE ARRAY[value] END;

-- Lets the query of a view stop with a message. It is volatile so that it runs only for a row that reaches it.
CREATE OR REPLACE FUNCTION cindex.fail(message text) RETURNS boolean
LANGUAGE plpgsql VOLATILE PARALLEL SAFE AS $$ BEGIN RAISE '%', message USING ERRCODE = 'data_exception'; END $$;

GRANT EXECUTE ON FUNCTION cindex_internal.parameter_list, cindex.fail TO PUBLIC;
