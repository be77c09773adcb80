-- Which rollups a generation has. Their tables, triggers and views are generated.

CREATE OR REPLACE FUNCTION cindex_internal.declared_rollups(d cindex_internal.definitions) RETURNS SETOF text
LANGUAGE sql IMMUTABLE AS $$ SELECT r ->> 'id' FROM jsonb_array_elements(d.plan -> 'rollups') AS r $$;

CREATE OR REPLACE FUNCTION cindex_internal.shown_rollups(g cindex_internal.generations) RETURNS SETOF cindex_internal.rollups
LANGUAGE sql STABLE AS $$
  SELECT r.* FROM cindex_internal.generation_rollups AS t JOIN cindex_internal.rollups AS r ON r.id = t.rollup WHERE t.generation = g.id AND t.shown
$$;

-- Whether retention has removed rows that a rollup would count. It removes no live contract, and only those count.
CREATE OR REPLACE FUNCTION cindex_internal.has_base(g cindex_internal.generations) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT (cindex_internal.expiry(g.id)).oldest_row IS NOT NULL AND NOT cindex_internal.holds_contracts(cindex_internal.definition_of(g))
$$;

-- The generations that show rollups whose bases count rows that a reset has undone.
CREATE OR REPLACE VIEW cindex_internal.undone_bases AS
SELECT e.generation FROM cindex_internal.expiries AS e
JOIN cindex_internal.generations AS g ON g.id = e.generation JOIN cindex_internal.definitions AS d ON d.id = g.definition
WHERE 'reset' = ANY (e.doubts) AND e.oldest_row IS NOT NULL AND NOT d.shape ? 'ended_by'
  AND EXISTS (SELECT FROM cindex_internal.generation_rollups AS t WHERE t.generation = g.id AND t.shown);

-- Whether a generation's rollups have bases, or are going to.
CREATE OR REPLACE FUNCTION cindex_internal.keeps_bases(g cindex_internal.generations) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT EXISTS (SELECT FROM cindex_internal.generation_rollups WHERE generation = g.id)
    AND (cindex_internal.has_base(g) OR d.plan ? 'retention' AND NOT cindex_internal.holds_contracts(d))
  FROM cindex_internal.definition_of(g) AS d
$$;

-- Whether a rollup was declared too late to count all that a generation has stored.
CREATE OR REPLACE FUNCTION cindex_internal.lacks_bases(g cindex_internal.generations) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT cindex_internal.has_base(g) AND EXISTS (
    SELECT cindex_internal.declared_rollups(cindex_internal.definition_of(g))
    EXCEPT SELECT rollup FROM cindex_internal.generation_rollups WHERE generation = g.id)
$$;

-- The names of the rollups of its index that are served now, and that a generation does not declare.
CREATE OR REPLACE FUNCTION cindex_internal.withdrawn_rollups(g cindex_internal.generations) RETURNS text[]
LANGUAGE sql STABLE AS $$
  SELECT ARRAY(
    SELECT r.name FROM cindex_internal.generations AS s, cindex_internal.shown_rollups(s) AS r
    WHERE s.index_name = g.index_name AND s.phase = 'serving'
    EXCEPT SELECT r ->> 'name' FROM jsonb_array_elements((cindex_internal.definition_of(g)).plan -> 'rollups') AS r)
$$;

-- Deletes what a generation has in the tables of its rollups: everything, or only the bases.
CREATE OR REPLACE FUNCTION cindex_internal.clear_rollups(g cindex_internal.generations, only_bases boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  parts text;
BEGIN
  FOR parts IN SELECT cindex_internal.object(objects, 'table') FROM cindex_internal.rollups WHERE definition = g.definition LOOP
    EXECUTE format('DELETE FROM %s WHERE _generation = $1 AND (_base OR NOT $2)', parts) USING g.id, only_bases;
  END LOOP;
END $$;

-- Deletes the bases that may count a redacted record and serve nothing.
CREATE OR REPLACE FUNCTION cindex_internal.clear_retired_bases() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  g cindex_internal.generations;
BEGIN
  FOR g IN
    UPDATE cindex_internal.coverage AS c SET doubts = array_remove(c.doubts, 'redacted') FROM cindex_internal.generations AS retired
    WHERE retired.id = c.generation AND retired.phase = 'retired' AND 'redacted' = ANY (c.doubts) RETURNING retired.*
  LOOP
    PERFORM cindex_internal.clear_rollups(g, true);
    UPDATE cindex_internal.generations SET restorable = false WHERE id = g.id;
  END LOOP;
END $$;

-- Whether a generation's totals may count a record that was redacted after retention had removed its row.
CREATE OR REPLACE FUNCTION cindex_internal.counts_redacted(generation_id integer) RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT EXISTS (SELECT FROM cindex_internal.expiries WHERE generation = generation_id AND 'redacted' = ANY (doubts)) $$;

-- Whether they may count that, or rows that a reset has undone.
CREATE OR REPLACE FUNCTION cindex_internal.totals_doubted(generation_id integer) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF NOT EXISTS (SELECT FROM cindex_internal.coverage WHERE generation = generation_id AND cardinality(doubts) > 0) THEN
    RETURN false;
  END IF;
  RETURN cindex_internal.counts_redacted(generation_id) OR EXISTS (SELECT FROM cindex_internal.undone_bases WHERE generation = generation_id);
END $$;

-- The next two are for the trigger on a rollup's table. This gives the generation whose changes go in the rollup's log, if any.
CREATE OR REPLACE FUNCTION cindex_internal.logged_generation(rollup_id text) RETURNS integer
LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN (SELECT generation FROM cindex_internal.feeds WHERE behind = rollup_id); END $$;

CREATE OR REPLACE FUNCTION cindex_internal.note_totals(generation_id integer, rollup_id text, names bytea[]) RETURNS integer
LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO cindex_internal.noted_groups (generation, rollup, size, groups)
  SELECT generation_id, rollup_id, count(*), jsonb_agg(encode(name, 'hex')) FROM unnest(names) WITH ORDINALITY AS g (name, n) GROUP BY n / 100000;
  RETURN generation_id;
END $$;
