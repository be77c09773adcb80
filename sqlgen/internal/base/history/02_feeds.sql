-- Keeping a feed for each index.

-- Gives an index a feed if it has none. Its name may be taken, by the feed of an index that had it before.
-- Readers of every index may have come as far as the offset shown without it.
CREATE OR REPLACE FUNCTION cindex_internal.open_feed(wanted text, shown bigint) RETURNS void
LANGUAGE sql AS $$
  INSERT INTO cindex_internal.feeds (name, index_name, late_through)
  SELECT free.name, wanted, shown FROM generate_series(1, (SELECT count(*) + 1 FROM cindex_internal.feeds)) AS n,
    LATERAL (SELECT wanted || CASE WHEN n > 1 THEN '_' || n::text ELSE '' END) AS free (name)
  WHERE NOT EXISTS (SELECT FROM cindex_internal.feeds AS f WHERE f.index_name = wanted OR f.name = free.name) ORDER BY n LIMIT 1
$$;

-- Gives a feed to each view and rollup that has events, and ends the feeds of those that have gone.
CREATE OR REPLACE FUNCTION cindex_internal.keep_logs() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  wanted CONSTANT text[] := ARRAY(SELECT name FROM cindex_internal.logged);
  ended text;
BEGIN
  FOR ended IN
    UPDATE cindex_internal.feeds SET index_name = NULL, behind = NULL WHERE logged AND behind IS NOT NULL AND (index_name = ANY (wanted)) IS NOT TRUE RETURNING name
  LOOP
    PERFORM cindex_internal.restart_log(ended, cindex_internal.last_rewind() + 1);
  END LOOP;
  UPDATE cindex_internal.feeds SET index_name = NULL WHERE index_name = ANY (wanted) AND NOT logged;
  PERFORM cindex_internal.open_feed(name, -1) FROM unnest(wanted) AS name;
  UPDATE cindex_internal.feeds SET logged = true, behind = '' WHERE index_name = ANY (wanted) AND NOT logged;
END $$;

-- Has the readers of an index forget all its events, when those that follow cannot be compared with them.
CREATE OR REPLACE FUNCTION cindex_internal.restart_feed(restarted text, source_name text) RETURNS void
LANGUAGE sql AS $$
  DELETE FROM cindex_internal.corrections WHERE feed = (SELECT name FROM cindex_internal.feeds WHERE index_name = restarted);
  UPDATE cindex_internal.holds SET through = -1 WHERE index_name = restarted;
  INSERT INTO cindex_internal.rewinds SELECT source_name, cindex_internal.last_rewind() + 1, -1, name FROM cindex_internal.feeds WHERE index_name = restarted
$$;
