-- Taking erased records out of stored views, and out of the log of changes.

-- Whose events may have been made from some records, now that a generation has lost its rows of them, which had some audiences.
-- The result is a list of {"lineage", "party"}. A null party stands for all, since a row may have gone before it was redacted.
CREATE OR REPLACE FUNCTION cindex_internal.erased_for(g cindex_internal.generations, audiences bigint[], records jsonb, by_hand boolean) RETURNS jsonb
LANGUAGE sql STABLE AS $$
  SELECT coalesce(jsonb_agg(jsonb_build_object('lineage', cindex_internal.lineage_of(g), 'party', party)), '[]') FROM cindex_internal.definition_of(g) AS d, LATERAL (
    -- An empty party is no reader, and stands for the events that have none.
    SELECT DISTINCT unnest(array_append(a.readers, '')) FROM cindex_internal.audiences AS a WHERE a.id = ANY (audiences)
    UNION ALL
    SELECT NULL WHERE audiences IS NOT NULL AND cindex_internal.is_public(d.source) OR (cindex_internal.expiry(g.id)).oldest_row IS NOT NULL
      OR (by_hand OR g.set_aside > 0) AND (SELECT resets > 0 FROM cindex_internal.sources WHERE name = d.source)
      OR EXISTS (
        SELECT FROM jsonb_to_recordset(records) AS r (contract_id text, "offset" bigint, node_id integer),
          coalesce(r."offset"::text || ':' || r.node_id::text, r.contract_id) AS erased (row_key), cindex_internal.corrections AS c
        WHERE c.row_key >= erased.row_key AND c.row_key < erased.row_key || '$' AND c.reason IN ('changed', 'discarded'))
  ) AS concerned (party)
$$;

-- Deletes the rows that a view cannot compute again just now. It keeps the notes of the groups that still exist, and so gets those back when it can.
CREATE OR REPLACE FUNCTION cindex_internal.discard_noted(g cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  notes jsonb[];
BEGIN
  IF g.phase = 'retired' OR g.state = 'removed' THEN
    EXECUTE 'DELETE FROM ' || cindex_internal.object(g.objects, 'table');
    UPDATE cindex_internal.feeds SET generation = NULL WHERE generation = g.id;
    UPDATE cindex_internal.generations SET documents = 0, large_group = NULL WHERE id = g.id;
    RETURN;
  END IF;
  FOR notes IN
    SELECT array_agg(groups) FROM (SELECT groups, sum(size) OVER (ORDER BY id) / 50000 AS part FROM cindex_internal.noted_groups WHERE generation = g.id) AS n GROUP BY part
  LOOP
    PERFORM cindex_internal.run_groups(g, notes, true, false);
  END LOOP;
  EXECUTE format($q$
    UPDATE cindex_internal.noted_groups SET (size, groups) = (
      SELECT count(*), coalesce(jsonb_agg(noted), '[]') FROM jsonb_array_elements(groups) AS noted, %s(%s) AS s (n) WHERE s.n > 0) WHERE generation = $1
  $q$, cindex_internal.object(g.objects, 'size'), (
    SELECT string_agg(format('(noted ->> %s)::%s', n - 1, d.columns -> (n - 1) ->> 'type'), ', ' ORDER BY n)
    FROM cindex_internal.definition_of(g) AS d, generate_series(1, jsonb_array_length(d.plan #> '{view, per}')) AS n)) USING g.id;
  DELETE FROM cindex_internal.noted_groups WHERE generation = g.id AND size = 0;
END $$;

-- Leaves in a log only what its table still shows, for some tags or for all. Earlier events go, and deletions lose their documents.
-- A NULL document tells readers that a redaction deleted the row. The deletions up to "earlier" had other causes, and get an empty one.
CREATE OR REPLACE FUNCTION cindex_internal.scrub_log(f cindex_internal.feeds, tags bytea[], earlier bigint) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
  r CONSTANT cindex_internal.readable := (
    SELECT x FROM cindex_internal.logged AS s JOIN cindex_internal.readable AS x USING (generation, id) WHERE s.name = f.index_name);
BEGIN
  DELETE FROM cindex_internal.changes AS c WHERE c.feed = f.name AND NOT c.deleted AND coalesce(c.tag = ANY (tags), true)
    AND EXISTS (SELECT FROM cindex_internal.changes AS later WHERE (later.key, later.feed) = (c.key, c.feed) AND later.number > c.number);
  UPDATE cindex_internal.changes SET document = CASE WHEN number <= earlier THEN '{}' END
  WHERE feed = f.name AND deleted AND document IS NOT NULL AND coalesce(tag = ANY (tags), true);
  IF cindex_internal.counts_redacted(r.generation) OR cindex_internal.redacted_input(r.generation) IS NOT NULL THEN
    UPDATE cindex_internal.changes SET document = CASE WHEN deleted AND number <= earlier THEN '{}' END WHERE feed = f.name AND document IS NOT NULL;
    UPDATE cindex_internal.feeds SET generation = NULL WHERE name = f.name;
  ELSIF f.name IN (SELECT name FROM cindex_internal.logs_behind) THEN
    EXECUTE format($q$
      UPDATE cindex_internal.changes AS c SET document = NULL WHERE c.feed = $1 AND NOT c.deleted AND c.document IS NOT NULL AND coalesce(c.tag = ANY ($3), true)
        AND NOT EXISTS (SELECT FROM %s AS d WHERE d._generation = $2 AND d.key = c.key AND d.document::jsonb = c.document::jsonb)
    $q$, cindex_internal.object(r.objects, 'documents')) USING f.name, r.generation, tags;
  END IF;
END $$;

-- Does all that, for what erased_for has listed. The caller holds the catalog alone.
CREATE OR REPLACE FUNCTION cindex_internal.erase_derived(concerned jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  g cindex_internal.generations;
  logged_before CONSTANT jsonb := (SELECT jsonb_object_agg(name, corrected) FROM cindex_internal.feeds WHERE logged);
BEGIN
  PERFORM cindex_internal.follow_changes();
  FOR g IN
    SELECT v.* FROM cindex_internal.generations AS v WHERE v.stage IS NOT NULL AND EXISTS (
      SELECT FROM cindex_internal.view_inputs AS i JOIN cindex_internal.generations AS x ON x.id = i.input
      WHERE i.generation = v.id AND concerned @> jsonb_build_array(jsonb_build_object('lineage', cindex_internal.lineage_of(x))))
    ORDER BY v.id
  LOOP
    PERFORM cindex_internal.discard_noted(g);
  END LOOP;
  PERFORM cindex_internal.scrub_log(f, erased.tags, (logged_before ->> f.name)::bigint) FROM cindex_internal.feeds AS f, LATERAL (
    SELECT CASE WHEN every(c.party IS NOT NULL) THEN array_agg(cindex_internal.viewer_tag(c.party, false)) || ''::bytea END AS tags
    FROM jsonb_to_recordset(concerned) AS c (lineage text, party text) WHERE c.lineage = ANY (f.made_from) HAVING count(*) > 0
  ) AS erased WHERE f.logged AND f.index_name IS NOT NULL;
END $$;
