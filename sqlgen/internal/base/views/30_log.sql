-- Writing to the log of changes. Each writer holds the row of its feed, so numbers rise in the order of commits.

-- The served views and rollups that have events.
CREATE OR REPLACE VIEW cindex_internal.logged AS
SELECT * FROM cindex_internal.served WHERE objects ? 'documents' AND NOT coalesce(plan -> 'view' ? 'silent', false);

-- The generation whose cursor says where an event of another stands.
CREATE OR REPLACE FUNCTION cindex_internal.position_of(g cindex_internal.generations) RETURNS cindex_internal.generations
LANGUAGE plpgsql STABLE AS $$
DECLARE
  slowest CONSTANT integer := CASE WHEN g.objects IS NOT NULL THEN cindex_internal.slowest_input(g.id) END;
BEGIN
  RETURN coalesce((SELECT x FROM cindex_internal.generations AS x WHERE x.id = slowest), g);
END $$;

-- Logs how the rows differ from their last events: all rows, or for a rollup those of some groups.
CREATE OR REPLACE FUNCTION cindex_internal.log_rows(f cindex_internal.feeds, r cindex_internal.readable, groups bytea[]) RETURNS void
LANGUAGE plpgsql SET work_mem = '64MB' SET jit = off AS $$
DECLARE
  at CONSTANT cindex_internal.generations := (SELECT cindex_internal.position_of(g) FROM cindex_internal.generations AS g WHERE g.id = r.generation);
  written bigint;
BEGIN
  EXECUTE format($q$
    WITH standing AS (
      SELECT d.key, d.whole, d.document, cindex_internal.viewer_tag(d.viewer, $4) AS tag, row_number() OVER () AS place
      FROM %s AS d WHERE d._generation = $3 AND (d.whole OR NOT $4) %s
    ), told AS (%s)
    INSERT INTO cindex_internal.changes (feed, number, "offset", effective_at, deleted, whole, key, tag, document)
    SELECT $1, $2 + row_number() OVER (ORDER BY n.place NULLS FIRST, o.number), $5, $6, n.key IS NULL, coalesce(n.whole, o.whole), coalesce(n.key, o.key), coalesce(n.tag, o.tag),
      coalesce(n.document, CASE WHEN o.document IS NOT NULL THEN (SELECT coalesce(json_object_agg(name, o.document::json -> name), '{}') FROM unnest($7) AS name)::text END)
    FROM standing AS n FULL JOIN (SELECT * FROM told WHERE NOT deleted) AS o ON o.key = n.key AND coalesce(o.tag, '-') = coalesce(n.tag, '-')
    WHERE CASE WHEN n.document = o.document THEN false ELSE (n.document::jsonb = o.document::jsonb) IS NOT TRUE END
  $q$, cindex_internal.object(r.objects, 'documents'), CASE WHEN groups IS NOT NULL THEN 'AND d._group = ANY ($8)' END,
    CASE WHEN groups IS NULL THEN 'SELECT DISTINCT ON (c.key, c.tag) c.* FROM cindex_internal.changes AS c WHERE c.feed = $1 ORDER BY c.key, c.tag, c.number DESC'
      -- A key stands for one tag at a time, and deletions are logged first, so its last event tells all. Only one database index has this order.
      ELSE 'SELECT c.* FROM unnest($9) AS wanted (key), LATERAL (SELECT * FROM cindex_internal.changes AS c WHERE (c.key, c.feed) <= (wanted.key, $1) '
        'ORDER BY c.key DESC, c.feed DESC, c.number DESC LIMIT 1) AS c WHERE (c.key, c.feed) = (wanted.key, $1)' END)
  USING f.name, f.corrected, r.generation, r.public, coalesce(at."offset", 0), at.effective_at, f.named_by, groups,
    ARRAY(SELECT name || decode(lane, 'hex') FROM unnest(groups) AS name, unnest(ARRAY['00', '01']) AS lane);
  GET DIAGNOSTICS written = ROW_COUNT;
  UPDATE cindex_internal.feeds SET corrected = corrected + written WHERE name = f.name AND written > 0;
END $$;

-- Whether a served view or rollup shows a moment of the ledger. Events are held back while it does not, so none tells of a state that never was.
CREATE OR REPLACE FUNCTION cindex_internal.shows_ledger(generation_id integer) RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN (SELECT current AND phase = 'serving' FROM cindex_internal.effective_states WHERE id = generation_id) AND NOT cindex_internal.totals_doubted(generation_id);
END $$;

-- Logs the noted groups of a generation's rollups, or else notes that their logs are behind.
CREATE OR REPLACE FUNCTION cindex_internal.log_totals(generation_id integer) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  noted record;
  f cindex_internal.feeds;
BEGIN
  FOR noted IN
    WITH taken AS (DELETE FROM cindex_internal.noted_groups WHERE generation = generation_id RETURNING rollup, groups)
    SELECT rollup, array_agg(DISTINCT decode(name, 'hex')) AS names FROM taken, jsonb_array_elements_text(groups) AS name GROUP BY rollup ORDER BY rollup
  LOOP
    SELECT * INTO f FROM cindex_internal.feeds WHERE (behind, generation) = (noted.rollup, generation_id) FOR NO KEY UPDATE;
    IF FOUND AND cindex_internal.shows_ledger(generation_id) THEN
      PERFORM cindex_internal.log_rows(f, r, noted.names) FROM cindex_internal.readable AS r WHERE (r.generation, r.id) = (generation_id, noted.rollup);
    ELSE
      UPDATE cindex_internal.feeds SET generation = NULL WHERE name = f.name;
    END IF;
  END LOOP;
END $$;

-- The logs that are not those of what is served: after a first fill, a swap, or changes while it was stopped.
CREATE OR REPLACE VIEW cindex_internal.logs_behind AS
SELECT f.name, s.generation, s.id,
  cindex_internal.texts(coalesce(s.plan #> '{shape, order}', coalesce(s.plan -> 'group_by', '[]') || jsonb_path_query_array(s.plan, '$.bucket.column'))) AS named_by
FROM cindex_internal.logged AS s JOIN cindex_internal.feeds AS f ON f.index_name = s.name AND f.logged
WHERE (f.behind, f.generation) IS DISTINCT FROM (s.id, s.generation);

CREATE OR REPLACE FUNCTION cindex_internal.lineage_of(g cindex_internal.generations) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT coalesce(d.plan ->> 'lineage', d.index_name) FROM cindex_internal.definition_of(g) AS d $$;

-- Brings those up to date that can be. It holds the catalog alone, so that no window passes them by meanwhile. False: there was none.
CREATE OR REPLACE FUNCTION cindex_internal.catch_up_logs() RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  due record;
BEGIN
  IF NOT EXISTS (SELECT FROM cindex_internal.logs_behind WHERE cindex_internal.shows_ledger(generation)) THEN
    RETURN false;
  END IF;
  PERFORM cindex_internal.lock_catalog(true);
  FOR due IN SELECT * FROM cindex_internal.logs_behind WHERE cindex_internal.shows_ledger(generation) LOOP
    PERFORM cindex_internal.log_rows(f, r, NULL) FROM cindex_internal.feeds AS f, cindex_internal.readable AS r
    WHERE f.name = due.name AND (r.generation, r.id) = (due.generation, due.id);
    UPDATE cindex_internal.feeds SET behind = due.id, generation = due.generation, named_by = due.named_by, made_from = ARRAY(
      SELECT unnest(made_from) UNION SELECT cindex_internal.lineage_of(g) FROM cindex_internal.generations AS g
      WHERE g.id = due.generation OR g.id IN (SELECT i.input FROM cindex_internal.view_inputs AS i WHERE i.generation = due.generation))
    WHERE name = due.name;
  END LOOP;
  RETURN true;
END $$;

-- Keeps each log to the last event of each row that stands, and about so many of the latest. A deletion
-- stays for as long as a webhook has yet to deliver it. False: none had grown enough to be worth it.
CREATE OR REPLACE FUNCTION cindex_internal.trim_logs(kept bigint DEFAULT 100000) RETURNS boolean
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
  f CONSTANT cindex_internal.feeds := (SELECT x FROM cindex_internal.feeds AS x WHERE x.logged AND x.corrected - x.compacted > kept * 1.1 LIMIT 1);
  through bigint;
  last_deletion bigint;
BEGIN
  IF f.name IS NULL THEN
    RETURN false;
  END IF;
  PERFORM cindex_internal.lock_catalog(false);
  through := least(f.corrected - kept, (SELECT min(number) + 50000 FROM cindex_internal.changes WHERE feed = f.name AND number > f.compacted));
  DELETE FROM cindex_internal.changes WHERE ctid = ANY (ARRAY(
    SELECT earlier.ctid FROM (
      SELECT key, max(number) AS number FROM cindex_internal.changes WHERE feed = f.name AND number > f.compacted AND number <= through GROUP BY key
    ) AS c, LATERAL (
      SELECT x.ctid FROM cindex_internal.changes AS x WHERE x.key = c.key AND (x.feed = f.name AND x.number < c.number AND NOT x.deleted) IS TRUE OFFSET 0) AS earlier));
  WITH gone AS (
    DELETE FROM cindex_internal.changes AS c WHERE c.feed = f.name AND c.deleted AND c.number <= through AND NOT EXISTS (
      SELECT FROM cindex_internal.current_holds AS h WHERE h.index_name = f.index_name AND (c.number > h.corrected OR c."offset" > h.through))
    RETURNING number
  )
  SELECT max(number) INTO last_deletion FROM gone;
  UPDATE cindex_internal.feeds SET compacted = greatest(compacted, through), trimmed = greatest(trimmed, last_deletion) WHERE name = f.name;
  RETURN true;
END $$;
