-- A local store that reads a participant can change the records of earlier transactions. It lists such changes in a table that PQS lacks.

CREATE OR REPLACE FUNCTION cindex_internal.lists_revisions() RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT to_regclass('__cindex_revisions') IS NOT NULL $$;

-- The revisions after a given one that bear on a definition: the offset that made each, and the first whose records it changed.
CREATE OR REPLACE FUNCTION cindex_internal.revisions_of(d cindex_internal.definitions, after_id bigint)
RETURNS TABLE (id bigint, kind text, "offset" bigint, first_offset bigint)
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY
  SELECT r.id, r.kind, t."offset", r.first_offset FROM __cindex_revisions AS r JOIN transactions AS t ON t.ix = r.ix
  WHERE r.id > after_id AND r.last_offset >= coalesce(d.start_offset, 0) AND coalesce(r.name = ANY (d.names), true) AND CASE r.kind
    WHEN 'identified' THEN cindex_internal.records_of(d) = 'exercises'
    WHEN 'activated' THEN cindex_internal.stores_creates(d)
    ELSE cindex_internal.stores_creates(d) AND d.shape ? 'chooses_record' AND coalesce(r.new_view = ANY (d.names), true)
  END;
END $$;

-- Doubts the generations that read a record before it was changed.
CREATE OR REPLACE FUNCTION cindex_internal.heed_revisions(source_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  latest CONSTANT bigint := (SELECT l.ix FROM latest_checkpoint() AS l);
  -- A backfill notes its revisions part by part, and they count once it is whole.
  newest CONSTANT bigint := coalesce((SELECT r.id FROM __cindex_revisions AS r WHERE r.ix <= latest ORDER BY r.id DESC LIMIT 1), 0);
BEGIN
  IF EXISTS (SELECT FROM cindex_internal.comparisons WHERE source = source_name AND revision <> newest) THEN
    -- This waits for the windows that may have read such a record.
    PERFORM cindex_internal.lock_catalog(true);
    PERFORM cindex_internal.doubt_from(g, (
      SELECT min(r.first_offset) FROM cindex_internal.revisions_of(cindex_internal.definition_of(g), c.revision) AS r WHERE r.id <= newest AND r.first_offset <= g."offset"))
    FROM cindex_internal.generations_of(source_name) AS g, cindex_internal.comparisons AS c WHERE c.source = source_name;
    UPDATE cindex_internal.comparisons SET revision = newest WHERE source = source_name;
  END IF;
END $$;

-- Where a window must end at the earliest. It chooses among the views that it reads, so it cannot end between two of one contract.
CREATE OR REPLACE FUNCTION cindex_internal.past_late_views(batch integer[], to_offset bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  further bigint;
BEGIN
  WHILE cindex_internal.lists_revisions() LOOP
    SELECT max(r."offset") INTO further FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition,
      LATERAL cindex_internal.revisions_of(d, 0) AS r
    WHERE g.id = ANY (batch) AND d.shape ? 'chooses_record' AND r.kind = 'viewed' AND r.first_offset <= to_offset AND r."offset" > to_offset
      AND r.id <= (SELECT c.revision FROM cindex_internal.comparisons AS c WHERE c.source = d.source);
    EXIT WHEN further IS NULL;
    to_offset := further;
  END LOOP;
  RETURN to_offset;
END $$;
