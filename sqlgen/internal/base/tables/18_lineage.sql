-- Noticing that the database was restored, since receivers may then hold events that it knows nothing of.

-- Seconds since 2020. A number made from this was not used by the history that a restore has lost.
CREATE OR REPLACE FUNCTION cindex_internal.clock_number() RETURNS integer
LANGUAGE sql AS $$ SELECT extract(epoch FROM clock_timestamp() - timestamptz '2020-01-01T00:00:00Z')::integer $$;

CREATE OR REPLACE FUNCTION cindex_internal.last_rewind() RETURNS integer
LANGUAGE sql STABLE AS $$ SELECT coalesce(max(number), 0) FROM cindex_internal.rewinds $$;

-- Empties the log of a stored view or a rollup, and has its readers forget all its events.
CREATE OR REPLACE FUNCTION cindex_internal.restart_log(restarted text, rewind integer) RETURNS void
LANGUAGE sql AS $$
  DELETE FROM cindex_internal.changes WHERE feed = restarted;
  UPDATE cindex_internal.feeds SET generation = NULL, made_from = DEFAULT, trimmed = 0 WHERE name = restarted;
  INSERT INTO cindex_internal.rewinds SELECT min(name), rewind, -1, restarted FROM cindex_internal.sources
$$;

-- Takes the server's last start for a restore: every reader is told to forget what it read beyond there.
CREATE OR REPLACE FUNCTION cindex_internal.note_restore() RETURNS void
LANGUAGE sql AS $$
  WITH marked AS (
    UPDATE cindex_internal.starts SET restored = true WHERE number = (SELECT max(number) FROM cindex_internal.starts) RETURNING feed, point
  )
  INSERT INTO cindex_internal.rewinds
  SELECT d.source, (SELECT greatest(cindex_internal.last_rewind() + 1, cindex_internal.clock_number())), m.point, m.feed
  FROM marked AS m JOIN cindex_internal.feeds AS f ON f.name = m.feed
  JOIN cindex_internal.generations AS g ON (g.index_name, g.phase) = (f.index_name, 'serving') JOIN cindex_internal.definitions AS d ON d.id = g.definition
  WHERE NOT f.logged;

  SELECT cindex_internal.restart_log(name, greatest(cindex_internal.last_rewind() + 1, cindex_internal.clock_number()))
  FROM cindex_internal.feeds WHERE logged AND index_name IS NOT NULL;
  UPDATE cindex_internal.feeds SET corrected = greatest(corrected, cindex_internal.clock_number() * 1000000::bigint)
$$;

-- The server's identity and its timeline, which a recovery to a point in time and a failover change.
CREATE OR REPLACE FUNCTION cindex_internal.cluster_now() RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  timeline CONSTANT text := left(pg_walfile_name(pg_current_wal_insert_lsn()), 8);
BEGIN
  RETURN timeline || (SELECT system_identifier FROM pg_control_system())::text;
EXCEPTION WHEN insufficient_privilege THEN
  RETURN timeline;
END $$;

-- Every writer calls this before it takes the catalog's lock, so nothing has changed since the start that it notes.
CREATE OR REPLACE FUNCTION cindex_internal.watch_lineage() RETURNS void
LANGUAGE plpgsql SET lock_timeout = '60s' AS $$
DECLARE
  copy_now CONSTANT oid[] := ARRAY[(SELECT oid FROM pg_database WHERE datname = current_database()), 'cindex_internal.lineage'::regclass::oid];
  was cindex_internal.lineage := (SELECT l FROM cindex_internal.lineage AS l);
BEGIN
  IF (was.started, was.copy) = (pg_postmaster_start_time(), copy_now) THEN
    RETURN;
  END IF;
  LOCK TABLE cindex_internal.catalog IN EXCLUSIVE MODE;
  was := (SELECT l FROM cindex_internal.lineage AS l);
  INSERT INTO cindex_internal.lineage VALUES (true, pg_postmaster_start_time(), copy_now, cindex_internal.cluster_now())
  ON CONFLICT (only_row) DO UPDATE SET started = excluded.started, copy = excluded.copy, cluster = excluded.cluster;
  IF (was.started, was.copy) <> (pg_postmaster_start_time(), copy_now) THEN
    INSERT INTO cindex_internal.starts
    SELECT f.name, (SELECT greatest(max(number) + 1, cindex_internal.clock_number()) FROM cindex_internal.starts),
      coalesce(g."offset", -1), f.corrected, cindex_internal.last_rewind()
    FROM cindex_internal.feeds AS f LEFT JOIN cindex_internal.generations AS g ON (g.index_name, g.phase) = (f.index_name, 'serving')
    WHERE g.id IS NOT NULL OR f.logged;
    PERFORM cindex_internal.note_restore() WHERE FOUND AND (was.copy, was.cluster) <> (copy_now, cindex_internal.cluster_now());
  END IF;
END $$;
