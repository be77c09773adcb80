CREATE TABLE IF NOT EXISTS cindex_internal.%1$s (
  _group bytea NOT NULL, _key bytea NOT NULL,{{if .Running}} _run bytea NOT NULL,{{end}}
  {{.All.Each "@ ?~"}},
  PRIMARY KEY (_group, _key)
) WITH (fillfactor = 90);

-- The view cindex.{{.Name}} shows this.
CREATE OR REPLACE VIEW cindex_internal.%1$s_rows AS SELECT {{.All.Each "@"}}, %2$s AS _generation FROM cindex_internal.%1$s;

CREATE OR REPLACE VIEW cindex_internal.%1$s_scoped AS SELECT * FROM cindex_internal.%1$s_rows AS t
WHERE {{if .VisibleTo}}cindex_internal.sees_total({{.Viewer "t"}}, (SELECT cindex_internal.scope_list('cindex.parties'))){{else}}false{{end}};

CREATE OR REPLACE VIEW cindex_internal.%1$s_documents AS
SELECT %2$s AS _generation, t._key AS key, true AS whole, {{.Viewer "t"}} AS viewer, {{.All.Document "t"}} AS document
FROM cindex_internal.%1$s AS t ORDER BY {{.Sequence "t"}};

-- Each value of per that an input has.
CREATE OR REPLACE VIEW cindex_internal.%1$s_groups ({{.Group.Each "@"}}) AS %5$s;

-- The query, for one group.
CREATE OR REPLACE FUNCTION cindex_internal.%1$s_query({{.Group.Each "?"}}) RETURNS TABLE ({{.Own.Each "@ ?"}})
LANGUAGE sql STABLE BEGIN ATOMIC
  SELECT {{.Own.Each "q.@::?"}} FROM (SELECT {{.Group.Each "$?~ AS @"}}) AS per, LATERAL (%3$s) AS q;
END;

-- How many rows that sees. A group with none does not exist.
CREATE OR REPLACE FUNCTION cindex_internal.%1$s_size({{.Group.Each "?"}}) RETURNS SETOF bigint
LANGUAGE sql STABLE BEGIN ATOMIC
  SELECT %4$s FROM (SELECT {{.Group.Each "$?~ AS @"}}) AS per;
END;

-- What the table must hold.
CREATE OR REPLACE VIEW cindex_internal.%1$s_plain AS
SELECT {{.Given.Each "r.@"}}{{if .Running}}, {{.Totals.Each "r._total_# AS @"}}{{end}} FROM (SELECT r.*{{if .Running}}, {{.Sums false}}{{end}} FROM (
  SELECT true AS _key, per.*, {{.Own.Each "q.@~ AS @"}} FROM (
    SELECT g.* FROM cindex_internal.%1$s_groups AS g, cindex_internal.%1$s_size({{.Group.Each "g.@"}}) AS s (n) WHERE s.n > 0 OFFSET 0
  ) AS per, cindex_internal.%1$s_query({{.Group.Each "per.@"}}) AS q ({{.Own.Each "@"}})
) AS r
{{- if .Running}}
WINDOW w AS ({{with .Run}}PARTITION BY {{.Each "r.@"}} {{end}}ORDER BY {{.Sequence "r"}} ROWS UNBOUNDED PRECEDING)
{{- end}}) AS r
{{- if .Running}};

CREATE INDEX IF NOT EXISTS %1$s_run ON cindex_internal.%1$s (_run, ({{.Place ""}}));

-- Sets all running totals at once, at the end of a fill.
CREATE OR REPLACE FUNCTION cindex_internal.%1$s_total() RETURNS void
LANGUAGE sql SET work_mem = '64MB' BEGIN ATOMIC
  UPDATE cindex_internal.%1$s AS t SET {{.Totals.Each "@ = n._total_#"}} FROM (
    SELECT r.ctid AS _at, {{.Sums false}} FROM cindex_internal.%1$s AS r
    WINDOW w AS (PARTITION BY r._run ORDER BY {{.Sequence "r"}} ROWS UNBOUNDED PRECEDING)
  ) AS n
  WHERE t.ctid = n._at AND record_image_ne(ROW({{.Totals.Each "t.@"}}), ROW({{.Totals.Each "n._total_#"}}));
END
{{- end}};

-- Runs the query again for some groups, and writes the difference. With _discard it only deletes their rows.
-- Given a feed, it logs the events, which it numbers after _last.
CREATE OR REPLACE FUNCTION cindex_internal.%1$s_update(
  _notes jsonb[], _discard boolean, _totals boolean, _feed text, _public boolean, _last bigint, _at_offset bigint, _at_time timestamptz,
  OUT _added bigint, OUT _changes bigint, OUT _repeats boolean, OUT _large jsonb)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_memoize = off SET jit = off SET work_mem = '64MB'
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 1 SET bytea_output = 'hex' AS $update$
BEGIN
  WITH groups AS MATERIALIZED (
    SELECT g.*, {{.Group.Digest "g"}} AS _group, s.n AS _size
    FROM (SELECT DISTINCT {{.Group.Each "(noted ->> #)::?~ AS @"}} FROM unnest(_notes) AS note, jsonb_array_elements(note) AS noted) AS g,
      cindex_internal.%1$s_size({{.Group.Each "g.@"}}) AS s (n)
  ), fresh AS MATERIALIZED (
    SELECT r.*, {{if .Key}}{{.Identity.Digest "r"}}{{else}}r._group{{end}} AS _key{{if .Running}}, {{.Run.Digest "r"}} AS _run{{end}} FROM (
      SELECT per._group, {{.Group.Each "per.@"}}, {{.Own.Each "q.@~ AS @"}}
      FROM (SELECT * FROM groups WHERE _size > 0 AND NOT _discard OFFSET 0) AS per, cindex_internal.%1$s_query({{.Group.Each "per.@"}}) AS q ({{.Own.Each "@"}})
      OFFSET 0
    ) AS r
  ), stored AS (
    SELECT t.* FROM groups AS g, LATERAL (SELECT t.ctid AS _at, t.* FROM cindex_internal.%1$s AS t WHERE t._group = g._group OFFSET 0) AS t
  ), {{if .Running}}differing{{else}}changed{{end}} AS MATERIALIZED (
    SELECT o._at, n._key IS NULL AS _gone, coalesce(n._group, o._group) AS _group, coalesce(n._key, o._key) AS _key,
      {{- if .Running}} n._run, o._run AS _old_run, {{.Place "o."}} AS _old_place,{{end}}
      {{.Given.Each "CASE WHEN n._key IS NULL THEN o.@ ELSE n.@ END AS @"}}
    FROM fresh AS n FULL JOIN stored AS o ON o._key = n._key
    WHERE n._key IS NULL OR o._key IS NULL OR record_image_ne(ROW({{.Own.Each "o.@"}}), ROW({{.Own.Each "n.@"}}))
  ),
  {{- if .Running}} starts AS MATERIALIZED (
    -- The totals of a run change from its first changed row on.
    SELECT x._run, min(x._place) AS _start
    FROM differing AS d, LATERAL (VALUES (d._run, {{.Place "d."}}), (d._old_run, d._old_place)) AS x (_run, _place)
    WHERE _totals AND x._run IS NOT NULL GROUP BY x._run
  ), later AS (
    SELECT DISTINCT ON (x._key) x.* FROM (
      SELECT d._at, d._gone, true AS _fresh, d._group, d._key, d._run, {{.Given.Each "d.@"}}, {{.Totals.Each "NULL::? AS @"}} FROM differing AS d
      UNION ALL
      SELECT t._at, false, false, t._group, t._key, t._run, {{.All.Each "t.@"}} FROM starts AS s, LATERAL (
        SELECT t.ctid AS _at, t.* FROM cindex_internal.%1$s AS t WHERE t._run = s._run AND {{.Place "t."}} >= s._start OFFSET 0) AS t
    ) AS x ORDER BY x._key, x._fresh DESC
  ), earlier AS (
    -- They go on from those of the row before, which leads its run here and has no key.
    SELECT NULL::tid, false, false, NULL::bytea, NULL::bytea, s._run, {{.Given.Each "NULL::?"}}, {{.Totals.Each "t.@"}} FROM starts AS s LEFT JOIN LATERAL (
      SELECT t.* FROM (
        SELECT t.* FROM cindex_internal.%1$s AS t WHERE t._run = s._run AND {{.Place "t."}} < s._start
        ORDER BY {{.Place "t."}} DESC FETCH FIRST 1 ROW WITH TIES
      ) AS t ORDER BY {{.Order.Each "t.@ DESC NULLS LAST"}} LIMIT 1
    ) AS t ON true
  ), changed AS MATERIALIZED (
    SELECT x._at, false AS _gone, x._group, x._key, x._run, {{.Given.Each "x.@"}}, {{.Totals.Each "x._total_# AS @"}} FROM (
      SELECT r.*, {{.Sums true}} FROM (SELECT * FROM later WHERE NOT _gone UNION ALL TABLE earlier) AS r
      WINDOW w AS (PARTITION BY r._run ORDER BY r._key IS NOT NULL, {{.Sequence "r"}} ROWS UNBOUNDED PRECEDING)
    ) AS x WHERE x._key IS NOT NULL AND (x._fresh OR record_image_ne(ROW({{.Totals.Each "x.@"}}), ROW({{.Totals.Each "x._total_#"}})))
    UNION ALL
    SELECT d._at, true, d._group, d._key, d._run, {{.Given.Each "d.@"}}, {{.Totals.Each "NULL"}} FROM differing AS d WHERE d._gone
  ),
  {{- end}} deleted AS (
    DELETE FROM cindex_internal.%1$s AS t WHERE t.ctid = ANY (ARRAY(SELECT c._at FROM changed AS c WHERE c._gone))
  ), updated AS (
    UPDATE cindex_internal.%1$s AS t SET {{.Own.Each "@ = c.@"}}{{if .Running}}, _run = c._run, {{.Totals.Each "@ = c.@"}}{{end}}
    FROM changed AS c WHERE t.ctid = c._at AND NOT c._gone
  ), inserted AS (
    INSERT INTO cindex_internal.%1$s SELECT c._group, c._key, {{if .Running}}c._run, {{end}}{{.All.Each "c.@"}} FROM changed AS c WHERE c._at IS NULL
  ), logged AS (
    INSERT INTO cindex_internal.changes (feed, number, "offset", effective_at, deleted, whole, key, tag, document)
    SELECT _feed, _last + row_number() OVER (ORDER BY {{.Sequence "c"}}), _at_offset, _at_time, c._gone, true, c._key,
      cindex_internal.viewer_tag({{.Viewer "c"}}, _public), CASE WHEN c._gone THEN {{.Identity.Document "c"}} ELSE {{.All.Document "c"}} END
    FROM changed AS c WHERE _feed IS NOT NULL
  )
  SELECT count(*) FILTER (WHERE c._at IS NULL) - count(*) FILTER (WHERE c._gone), count(*),
    EXISTS (SELECT FROM fresh GROUP BY _key HAVING count(*) > 1),
    (SELECT jsonb_build_array({{.Group.Each "g.@"}}) FROM groups AS g WHERE g._size > cindex_internal.group_limit() LIMIT 1)
  INTO _added, _changes, _repeats, _large FROM changed AS c;
END $update$;
