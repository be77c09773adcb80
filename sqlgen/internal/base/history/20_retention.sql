-- Retention removes a prefix of an index's history. Live contracts stay, and so do totals.

-- Removes a generation's final rows and its rejects up to an offset, having added the rows to the bases of its rollups.
CREATE OR REPLACE FUNCTION cindex_internal.remove_through(g cindex_internal.generations, through bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  e cindex_internal.expiries := cindex_internal.expiry(g.id);
  gather text;
  gone record;
BEGIN
  FOR gather IN
    SELECT cindex_internal.object(objects, 'gather') FROM cindex_internal.rollups WHERE definition = d.id AND NOT cindex_internal.holds_contracts(d)
  LOOP
    EXECUTE format('SELECT %s($1, $2, $3, true)', gather) USING g.id, coalesce(e.through, -1), through;
  END LOOP;
  EXECUTE format('SELECT * FROM %s($1, $2, $3)', cindex_internal.object(d.objects, 'expire')) INTO gone USING g.id, coalesce(e.through, -1), through;
  WITH skipped AS (DELETE FROM cindex_internal.rejects WHERE generation = g.id AND "offset" <= through RETURNING 1)
  UPDATE cindex_internal.generations SET rejected = rejected - (SELECT count(*) FROM skipped), documents = documents - gone.shown WHERE id = g.id;
  e.through := through;
  e.oldest_row := least(e.oldest_row, gone.oldest);
  PERFORM cindex_internal.set_expiry(e);
  PERFORM cindex_internal.forget_audiences(g, gone.audiences) WHERE gone.removed > 0;
  RETURN gone.removed;
END $$;

-- The offset up to which a generation's retention lets rows go now, or NULL. Given a limit,
-- it looks at no more rows than that, and the rest of the last one's transaction.
CREATE OR REPLACE FUNCTION cindex_internal.retention_edge(g cindex_internal.generations, most bigint, OUT through bigint, OUT more boolean)
LANGUAGE plpgsql AS $$
DECLARE
  limits CONSTANT jsonb := (cindex_internal.definition_of(g)).plan -> 'retention';
  highest CONSTANT bigint := least(g."offset" - coalesce((limits ->> 'max_offsets')::bigint, 0),
    (SELECT min(least(h.through, (
       SELECT min(c."offset") - 1 FROM cindex_internal.corrections AS c JOIN cindex_internal.feeds AS f ON f.name = c.feed
       WHERE f.index_name = h.index_name AND c.number > h.corrected AND c.reason IS NULL)))
     FROM cindex_internal.current_holds AS h WHERE h.index_name = g.index_name AND g."offset" IS NOT NULL));
  cutoff CONSTANT timestamptz := now() - make_interval(secs => (limits ->> 'max_age_seconds')::bigint);
  done CONSTANT bigint := (cindex_internal.expiry(g.id)).through;
  seen bigint;
  young bigint;
BEGIN
  EXECUTE format($q$
    WITH next AS (SELECT _offset, _effective_at FROM cindex_internal.%I WHERE _offset > $1 AND _offset <= $2 ORDER BY _offset LIMIT $3),
      young AS (SELECT min(_offset) AS first FROM next WHERE _effective_at >= $4)
    SELECT count(*), max(_offset) FILTER (WHERE coalesce(_offset < first, true)), min(first) FROM next, young
  $q$, cindex_internal.partition_name(g)) INTO seen, through, young USING coalesce(done, -1), highest, most, cutoff;
  more := coalesce(seen = most AND young IS NULL, false);
  IF cutoff IS NULL AND NOT more AND highest > coalesce(done, 0) THEN
    through := highest;
  END IF;
END $$;

-- The indexes among some names, or all, that have a retention.
CREATE OR REPLACE FUNCTION cindex_internal.retained_indexes(names text[]) RETURNS SETOF text
LANGUAGE sql STABLE AS $$
  SELECT cindex_internal.check_names(names);
  SELECT g.index_name FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
  WHERE g.phase = 'serving' AND d.plan ? 'retention' AND d.id = ANY (ARRAY(SELECT id FROM cindex_internal.declared()))
    AND coalesce(g.index_name = ANY ($1), true) ORDER BY 1
$$;

-- Applies an index's retention to one batch of rows, or counts all that it would remove.
-- An index that is still filling lacks the database index for that, and waits.
CREATE OR REPLACE FUNCTION cindex_internal.expire(index_name text, dry_run boolean, OUT removed bigint, OUT through bigint, OUT more boolean)
LANGUAGE plpgsql AS $$
DECLARE
  g cindex_internal.generations;
BEGIN
  PERFORM cindex_internal.lock_catalog(false);
  SELECT * INTO g FROM cindex_internal.generations AS x WHERE x.index_name = expire.index_name AND x.phase = 'serving' FOR NO KEY UPDATE;
  removed := 0;
  more := false;
  -- It is cheaper with database indexes, but does not wait for those that another session holds up.
  IF (g.indexed IS NOT NULL OR EXISTS (SELECT FROM cindex_internal.build_blockers))
    AND g.state NOT IN ('removed', 'gap') AND (cindex_internal.definition_of(g)).plan ? 'retention'
    -- A redaction that is noted only afterwards would be taken for one that a base counts.
    AND NOT EXISTS (SELECT FROM cindex_internal.pending_redactions WHERE generation = g.id)
  THEN
    SELECT * INTO through, more FROM cindex_internal.retention_edge(g, CASE WHEN NOT dry_run THEN 10000 END);
  END IF;
  IF through IS NULL THEN
    through := (cindex_internal.expiry(g.id)).through;
  ELSIF dry_run THEN
    EXECUTE format('SELECT count(*) FROM %s AS t WHERE _final AND _offset > $1 AND _offset <= $2', cindex_internal.rows_of(g))
    INTO removed USING coalesce((cindex_internal.expiry(g.id)).through, -1), through;
  ELSE
    removed := cindex_internal.remove_through(g, through);
    PERFORM cindex_internal.follow_changes();
  END IF;
END $$;

-- One batch of retention for some indexes, or all. True: there is more.
CREATE OR REPLACE FUNCTION cindex_internal.retain(names text[]) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  name text;
  more boolean := false;
BEGIN
  IF NOT EXISTS (SELECT FROM cindex_internal.definitions WHERE plan ? 'retention') THEN
    RETURN false;
  END IF;
  FOREACH name IN ARRAY ARRAY(SELECT cindex_internal.retained_indexes(names)) LOOP
    more := (cindex_internal.expire(name, false)).more OR more;
  END LOOP;
  RETURN more;
END $$;
