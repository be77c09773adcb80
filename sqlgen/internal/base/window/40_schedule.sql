-- Deciding what to do next. `cindex refresh` and CALL cindex.refresh() both loop over check_sources, due_windows and advance.

-- Brings the catalog in line with one source, and leaves it open. Gives its latest offset, or the reason why it cannot be followed.
CREATE OR REPLACE FUNCTION cindex_internal.check_source(s cindex_internal.sources, OUT latest bigint, OUT obstacle jsonb)
LANGUAGE plpgsql AS $$
DECLARE
  lost bigint;
  hint text;
BEGIN
  PERFORM cindex_internal.open_source(s.name);
  obstacle := cindex_internal.schema_obstacle(s);
  IF obstacle IS NOT NULL THEN
    RETURN;
  END IF;
  PERFORM FROM transactions LIMIT 0;
  -- Read first, so that it was so at a moment when the history still held.
  lost := cindex_internal.lost_through();
  obstacle := cindex_internal.follow_history(s.name);
  latest := latest_offset();
  IF obstacle IS NULL THEN
    obstacle := cindex_internal.reconcile(s, lost);
  END IF;
  IF obstacle IS NOT NULL THEN
    RETURN;
  END IF;
  UPDATE cindex_internal.sources SET reason = NULL, type_oid = cindex_internal.type_oid(), lost_through = lost
  WHERE name = s.name AND (reason, type_oid, lost_through) IS DISTINCT FROM (NULL, cindex_internal.type_oid(), lost);
  UPDATE cindex_internal.sources SET first_read = now() WHERE name = s.name AND first_read IS NULL;
  -- An index that was stopped with its source is not live again until it has caught up.
  IF s.reason IS NOT NULL THEN
    PERFORM cindex_internal.move(g.id, 'backfilling') FROM cindex_internal.generations_of(s.name) AS g
    WHERE g.phase <> 'retired' AND g.state = 'live' AND g."offset" < latest;
  END IF;
EXCEPTION
  WHEN transaction_rollback OR lock_not_available OR SQLSTATE 'CX005' THEN
    RAISE;
  WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    obstacle := cindex_internal.unreadable(SQLERRM, hint);
END $$;

-- Does that for each source. Returns the latest offset of those that can be followed, by name.
CREATE OR REPLACE FUNCTION cindex_internal.check_sources(built_for integer) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
  s cindex_internal.sources;
  obstacle jsonb;
  latest bigint;
  targets jsonb := jsonb_build_object();
BEGIN
  PERFORM cindex_internal.check_catalog(built_for), cindex_internal.watch_lineage();
  FOR s IN SELECT * FROM cindex_internal.sources ORDER BY name LOOP
    PERFORM cindex_internal.erase_pending(s.name);
    SELECT * INTO latest, obstacle FROM cindex_internal.check_source(s);
    IF obstacle IS NOT NULL AND s.name = 'scan' AND s.first_read IS NULL THEN
      PERFORM cindex_internal.move(g.id, 'waiting', obstacle) FROM cindex_internal.generations_of(s.name) AS g WHERE g.state = 'backfilling';
      CONTINUE;
    ELSIF obstacle IS NOT NULL THEN
      UPDATE cindex_internal.sources SET reason = obstacle WHERE name = s.name AND reason IS DISTINCT FROM obstacle;
      CONTINUE;
    END IF;
    IF latest IS NULL THEN
      PERFORM cindex_internal.move(g.id, 'waiting', cindex_internal.reason('source_empty', jsonb_build_object('source', s.name)))
      FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
      WHERE d.source = s.name AND g.state = 'backfilling' AND g."offset" IS NULL;
    ELSE
      targets := targets || jsonb_build_object(s.name, latest);
      PERFORM cindex_internal.move(g.id, 'live')
      FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
      WHERE d.source = s.name AND g.state = 'backfilling' AND g."offset" >= latest;
    END IF;
  END LOOP;
  PERFORM cindex_internal.note_stale();
  PERFORM cindex_internal.swap_ready();
  PERFORM cindex_internal.update_party_views(), cindex_internal.follow_changes();
  RETURN targets;
END $$;

-- Takes one step of the work on views and logs that no window does. False: there is none.
CREATE OR REPLACE FUNCTION cindex_internal.tend_views(names text[], retry_before timestamptz) RETURNS boolean
LANGUAGE sql AS $$
  SELECT CASE WHEN cindex_internal.fill_view(names, retry_before) THEN true WHEN cindex_internal.catch_up_logs() THEN true
    WHEN cindex_internal.drop_unused_view() THEN true ELSE cindex_internal.trim_logs() END
$$;

-- The next window of everything that is behind its target. Generations that have
-- caught up, or are about to, form one batch, so that their tables show one offset.
-- One that stopped is tried again if it was last tried before retry_before.
-- pending maps a generation to the offset that running windows are taking it to; its next one runs ahead of that.
CREATE OR REPLACE FUNCTION cindex_internal.due_windows(
  targets jsonb, only_names text[], fixed_size integer, retry_before timestamptz, attended boolean, pending jsonb DEFAULT NULL)
RETURNS TABLE (source text, batch integer[], to_offset bigint, caught_up boolean, together boolean, ahead_of bigint)
LANGUAGE plpgsql AS $$
DECLARE
  source_name text;
  target record;
BEGIN
  FOR source_name IN
    SELECT DISTINCT s.name FROM cindex_internal.sources AS s
    JOIN cindex_internal.definitions AS d ON d.source = s.name JOIN cindex_internal.generations AS g ON g.definition = d.id
    WHERE s.reason IS NULL AND g.phase <> 'retired' AND coalesce(g."offset", -1) < (targets ->> s.name)::bigint
  LOOP
    PERFORM cindex_internal.open_source(source_name);
    SELECT t."offset", t.ix INTO target
    FROM transactions AS t WHERE t."offset" <= (targets ->> source_name)::bigint ORDER BY t."offset" DESC LIMIT 1;
    RETURN QUERY
    WITH behind AS (
      SELECT g.id, g.state, ahead."offset" AS ahead_of,
        -- A halted index has its bad record in the very next transaction.
        CASE g.state WHEN 'halted' THEN 1 ELSE coalesce(fixed_size, g.window_size) END AS size,
        coalesce(
          (SELECT t.ix + 1 FROM transactions AS t WHERE t."offset" = ahead."offset"),
          CASE WHEN coalesce(d.start_offset, 0) <= g."offset" THEN g.ix + 1 END,
          (SELECT t.ix FROM transactions AS t
           WHERE t."offset" >= greatest(g."offset" + 1, d.start_offset, 0) ORDER BY t."offset" LIMIT 1),
          target.ix) AS next_ix
      FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
      LEFT JOIN LATERAL (SELECT (pending ->> g.id::text)::bigint) AS ahead ("offset") ON g.state = 'backfilling' AND ahead."offset" > g."offset"
      WHERE d.source = source_name AND target.ix IS NOT NULL AND g.phase <> 'retired'
        AND coalesce(coalesce(ahead."offset", g."offset") < target."offset", true) AND coalesce(g.index_name = ANY (only_names), true)
        AND CASE
          WHEN g.state IN ('backfilling', 'live') THEN NOT (attended AND g.phase = 'building' AND cindex_internal.paused(g))
          WHEN g.state = 'needs_runtime' THEN attended
          WHEN g.state IN ('waiting', 'halted', 'failed') THEN coalesce(g.attempted_at < retry_before, true)
        END
    ), batches AS (
      SELECT array_agg(b.id ORDER BY b.id) AS ids, min(b.next_ix) + min(b.size) - 1 AS last_ix, key.alone, min(b.ahead_of) AS ahead_of
      FROM behind AS b, LATERAL (
        SELECT CASE WHEN b.state <> 'live' AND (b.state <> 'backfilling' OR b.next_ix + b.size <= target.ix OR b.ahead_of IS NOT NULL)
          THEN b.id END AS alone
      ) AS key
      GROUP BY key.alone
    )
    SELECT source_name, b.ids, last."offset", last."offset" >= target."offset", b.alone IS NULL, b.ahead_of
    FROM batches AS b, LATERAL (
      SELECT cindex_internal.past_late_views(b.ids, (
        SELECT t."offset" FROM transactions AS t WHERE t.ix >= least(b.last_ix, target.ix) ORDER BY t.ix LIMIT 1)) AS "offset" OFFSET 0
    ) AS last
    WHERE last."offset" IS NOT NULL
    ORDER BY b.alone IS NOT NULL, b.ahead_of IS NOT NULL, b.last_ix, b.alone;
  END LOOP;
END $$;
