-- Which rollups a generation has. Their triggers and views are generated.

-- Stored keys and indexes depend on this result, so it must never change.
CREATE OR REPLACE FUNCTION cindex_internal.group_key(VARIADIC texts text[]) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT sha256(convert_to(texts::text, 'UTF8')) $$;

-- Whether the rows that are being deleted go into the bases.
CREATE OR REPLACE FUNCTION cindex_internal.folding() RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT current_setting('cindex.folding', true) = 'on' $$;

CREATE OR REPLACE FUNCTION cindex_internal.declared_rollups(d cindex_internal.definitions) RETURNS SETOF text
LANGUAGE sql IMMUTABLE AS $$ SELECT r ->> 'id' FROM jsonb_array_elements(d.plan -> 'rollups') AS r $$;

CREATE OR REPLACE FUNCTION cindex_internal.shown_rollups(g cindex_internal.generations) RETURNS SETOF cindex_internal.rollups
LANGUAGE sql STABLE AS $$
  SELECT r.* FROM cindex_internal.totals AS t JOIN cindex_internal.rollups AS r ON r.id = t.rollup WHERE t.generation = g.id AND t.shown
$$;

CREATE OR REPLACE FUNCTION cindex_internal.install_rollups(d cindex_internal.definitions) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  taken CONSTANT text := (
    SELECT min(g.index_name) FROM cindex_internal.generations AS g, jsonb_array_elements(d.plan -> 'rollups') AS r
    WHERE g.index_name = r ->> 'name');
BEGIN
  IF taken IS NOT NULL THEN
    RAISE 'the rollup % has the name of an index whose rows are still kept', taken USING ERRCODE = 'CX001',
      HINT = 'Remove that index in a migration of its own, run `cindex drop`, and then add the rollup.';
  END IF;
  INSERT INTO cindex_internal.rollups
  SELECT r ->> 'id', r ->> 'name', d.id, cindex_internal.describe_view((r ->> 'id') || '_rows', r ->> 'id', r -> 'columns'), r
  FROM jsonb_array_elements(d.plan -> 'rollups') AS r
  ON CONFLICT (id) DO UPDATE SET plan = excluded.plan;
END $$;

-- Whether retention has removed rows that a rollup would count.
CREATE OR REPLACE FUNCTION cindex_internal.has_base(g cindex_internal.generations) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT g.removed_from IS NOT NULL AND NOT cindex_internal.holds_contracts((cindex_internal.definition_of(g)).kind)
$$;

-- Whether a rollup was declared too late to count all that a generation has stored.
CREATE OR REPLACE FUNCTION cindex_internal.lacks_bases(g cindex_internal.generations) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT cindex_internal.has_base(g) AND EXISTS (
    SELECT cindex_internal.declared_rollups(cindex_internal.definition_of(g))
    EXCEPT SELECT rollup FROM cindex_internal.totals WHERE generation = g.id)
$$;

-- The names of the rollups of its index that are served now, and that a generation does not declare.
CREATE OR REPLACE FUNCTION cindex_internal.withdrawn_rollups(g cindex_internal.generations) RETURNS text[]
LANGUAGE sql STABLE AS $$
  SELECT ARRAY(
    SELECT r.name FROM cindex_internal.generations AS s, cindex_internal.shown_rollups(s) AS r
    WHERE s.index_name = g.index_name AND s.role = 'serving'
    EXCEPT SELECT r ->> 'name' FROM jsonb_array_elements((cindex_internal.definition_of(g)).plan -> 'rollups') AS r)
$$;

-- Gives a generation the rollups that its definition declares.
CREATE OR REPLACE FUNCTION cindex_internal.declare_totals(g cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  wanted CONSTANT text[] := ARRAY(SELECT cindex_internal.declared_rollups(cindex_internal.definition_of(g)));
  withdrawn CONSTANT text[] := cindex_internal.withdrawn_rollups(g);
  obstacle CONSTANT text := CASE g.role WHEN 'serving' THEN cindex_internal.rollup_obstacle(g) END;
BEGIN
  IF obstacle IS NOT NULL THEN
    RAISE '%, which this migration drops or retypes', obstacle USING ERRCODE = 'CX001', HINT = 'Change or drop that object, and migrate again.';
  END IF;
  INSERT INTO cindex_internal.totals SELECT g.id, unnest(wanted) ON CONFLICT DO NOTHING;
  UPDATE cindex_internal.totals SET shown = rollup = ANY (wanted) WHERE generation = g.id;
  UPDATE cindex_internal.generations SET blocked = NULL WHERE id = g.id;
  IF g.role = 'serving' THEN
    PERFORM cindex_internal.publish_rollups(g, withdrawn);
  END IF;
END $$;

-- Drops the rollups that nothing declares or shows. A base cannot be made
-- again, so one that has any stays unless its index is named.
CREATE OR REPLACE FUNCTION cindex_internal.drop_unused_rollups(named_index text) RETURNS void
LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
  unused text;
BEGIN
  FOR unused IN
    DELETE FROM cindex_internal.rollups AS r USING cindex_internal.definitions AS d
    WHERE d.id = r.definition AND NOT EXISTS (
      SELECT FROM cindex_internal.totals AS t JOIN cindex_internal.generations AS g ON g.id = t.generation
      WHERE t.rollup = r.id AND (t.shown AND g.role <> 'retired' OR cindex_internal.has_base(g) AND d.index_name IS DISTINCT FROM named_index))
      AND (r.id NOT IN (SELECT cindex_internal.declared_rollups(d)) OR NOT EXISTS (SELECT FROM cindex_internal.generations WHERE definition = d.id))
    RETURNING r.id
  LOOP
    PERFORM cindex_internal.drop_scopes(unused);
    -- Its triggers go with its functions.
    EXECUTE format('DROP FUNCTION cindex_internal.%I, cindex_internal.%I CASCADE; DROP VIEW cindex_internal.%I, cindex_internal.%I; DROP TABLE cindex_internal.%I',
      unused || '_add', unused || '_subtract', unused || '_rows', unused || '_visible', unused);
    PERFORM cindex_internal.drop_relation('INDEX', c.oid) FROM pg_class AS c
    WHERE c.relnamespace = 'cindex_internal'::regnamespace AND c.relkind = 'I' AND starts_with(c.relname, unused || '_value_');
  END LOOP;
END $$;

-- Deletes what a generation has in the tables of its rollups: everything, or only the bases.
CREATE OR REPLACE FUNCTION cindex_internal.clear_parts(g cindex_internal.generations, only_bases boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  rollup text;
BEGIN
  FOR rollup IN SELECT id FROM cindex_internal.rollups WHERE definition = g.definition LOOP
    EXECUTE format('DELETE FROM cindex_internal.%I WHERE _generation = $1 AND (_base OR NOT $2)', rollup) USING g.id, only_bases;
  END LOOP;
END $$;
