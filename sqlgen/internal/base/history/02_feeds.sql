-- Keeping a feed for each index.

-- Gives an index a feed if it has none. Its name may be taken, by the feed of an index that had it before.
CREATE OR REPLACE FUNCTION cindex_internal.open_feed(wanted text) RETURNS void
LANGUAGE sql AS $$
  INSERT INTO cindex_internal.feeds (name, index_name)
  SELECT free.name, wanted FROM generate_series(1, (SELECT count(*) + 1 FROM cindex_internal.feeds)) AS n,
    LATERAL (SELECT wanted || CASE WHEN n > 1 THEN '_' || n::text ELSE '' END) AS free (name)
  WHERE NOT EXISTS (SELECT FROM cindex_internal.feeds AS f WHERE f.index_name = wanted OR f.name = free.name) ORDER BY n LIMIT 1
$$;

-- Has the readers of an index forget all its events, when those that follow cannot be compared with them.
CREATE OR REPLACE FUNCTION cindex_internal.restart_feed(restarted text, source_name text) RETURNS void
LANGUAGE sql AS $$
  DELETE FROM cindex_internal.corrections WHERE feed = (SELECT name FROM cindex_internal.feeds WHERE index_name = restarted);
  UPDATE cindex_internal.holds SET through = -1 WHERE index_name = restarted;
  INSERT INTO cindex_internal.rewinds SELECT source_name, cindex_internal.last_rewind() + 1, -1, name FROM cindex_internal.feeds WHERE index_name = restarted
$$;

-- Notes the indexes that are behind another of their source. The id of one's event is then no position in the others.
CREATE OR REPLACE FUNCTION cindex_internal.note_late(source_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  top CONSTANT bigint := (SELECT max("offset") FROM cindex_internal.generations_of(source_name) WHERE phase = 'serving');
BEGIN
  UPDATE cindex_internal.feeds SET late_through = top WHERE late_through < top AND name IN (
    SELECT f.name FROM cindex_internal.feeds AS f JOIN cindex_internal.generations_of(source_name) AS g USING (index_name)
    WHERE g.phase = 'serving' AND coalesce(g."offset", -1) < top AND f.late_through < top ORDER BY f.name FOR NO KEY UPDATE OF f);
END $$;
