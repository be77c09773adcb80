-- Checking a view's query against what its file declares. Its author is trusted: these checks catch mistakes.

-- Whether a function gives the same result for the same arguments, once the time zone and the formats are fixed.
CREATE OR REPLACE FUNCTION cindex_internal.is_steady(function oid) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT provolatile = 'i' OR provolatile = 's' AND pronamespace = 'pg_catalog'::regnamespace AND (proname, pronargs) <> ('age', 1) AND proname ~ (
    '^(age|anytextcat|textanycat|array_|concat|convert|date|extract|format$|generate_series|in_range|interval|json|length|make_|overlaps|quote_'
    '|row_to_json|time(stamp|tz|zone|_|$)|to_(char|date|json|number|timestamp|tsquery|tsvector)|ts_match|(plain|phrase|websearch_)to_tsquery)')
  FROM pg_proc WHERE oid = function
$$;

-- What is wrong with a view whose query has been made the PostgreSQL view probe, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.query_mistake(g cindex_internal.generations, probe regclass) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog AS $$
  WITH view AS (
    SELECT d.columns, d.plan -> 'view' AS v, g.stage IS NOT NULL AS stored, (SELECT ev_action::text FROM pg_rewrite WHERE ev_class = probe) AS tree
    FROM cindex_internal.definition_of(g) AS d
  ), declared AS (
    SELECT c ->> 'name' AS name, (c ->> 'type')::regtype AS type FROM view, jsonb_array_elements(columns) AS c
    WHERE (v -> 'per' ? (c ->> 'name') OR v #> '{running, values}' @> jsonb_build_array(jsonb_build_object('name', c -> 'name'))) IS NOT TRUE
  ), given AS (
    SELECT attname::text AS name, atttypid::regtype AS type FROM pg_attribute, view WHERE attrelid = probe AND (v -> 'per' ? attname) IS NOT TRUE
  )
  SELECT string_agg(DISTINCT mistake, '; ') FROM (
    SELECT CASE
      WHEN given.name IS NULL THEN format('[columns] has %I, which the query does not return', name)
      WHEN declared.name IS NULL THEN format('the query returns %I, which [columns] lacks', name)
      -- These casts lose nothing.
      WHEN given.type <> declared.type AND format('%s to %s', given.type, declared.type)
        !~ '^(smallint to integer|(smallint|integer) to bigint|(smallint|integer|bigint) to numeric|(character varying|name) to text|json to jsonb)$'
      THEN format('the column %I is declared as %s, and the query returns %s', name, declared.type, given.type) END
    FROM declared FULL JOIN given USING (name)
    UNION ALL
    SELECT format('the query reads %s, which is in neither `inputs` nor `tables`', c.oid::regclass)
    FROM view, regexp_matches(tree, ':relid ([0-9]+)', 'g') AS m JOIN pg_class AS c ON c.oid = m[1]::oid JOIN pg_namespace AS n ON n.oid = c.relnamespace
    WHERE c.oid NOT IN (probe, 'cindex_internal.view_gaps'::regclass) AND (v -> 'tables' ? format('%s.%s', n.nspname, c.relname)) IS NOT TRUE
      AND c.oid NOT IN (SELECT cindex_internal.object((i.r).objects, 'rows')::regclass FROM cindex_internal.inputs_of(g.id) AS i)
    UNION ALL
    SELECT CASE
      WHEN stored THEN format('a stored view cannot call %s, whose result can change while its inputs do not', p.oid::regproc)
      ELSE format('%s could read rows that the caller may not; declare it IMMUTABLE if it reads no table', p.oid::regproc) END
    FROM view, regexp_matches(tree, ':(?:funcid|opfuncid|aggfnoid|winfnoid) ([0-9]+)', 'g') AS m JOIN pg_proc AS p ON p.oid = m[1]::oid
    WHERE NOT cindex_internal.is_steady(p.oid) AND p.oid <> 'cindex.fail'::regproc AND NOT (p.oid = 'now'::regproc AND v ? 'recompute_at')
      AND (stored OR (v ? 'visible_to' OR NOT v ? 'tables') AND (p.pronamespace <> 'pg_catalog'::regnamespace OR p.proname ~ '_to_xml|^ts_(stat|rewrite)$|^set_config$'))
    UNION ALL
    SELECT 'a stored view cannot use the current time or the current role' FROM view WHERE stored AND tree ~ '[{]SQLVALUEFUNCTION '
  ) AS found (mistake)
$$;

-- Raises unless a generation's query fits its inputs and its file.
CREATE OR REPLACE FUNCTION cindex_internal.check_query(g cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  probe CONSTANT text := format('cindex_internal.%I', cindex_internal.partition_name(g) || '_probe');
  mistake text;
BEGIN
  EXECUTE format('CREATE VIEW %s AS SELECT q.* FROM (SELECT %s) AS per, LATERAL (%s) AS q', probe,
    (SELECT string_agg(format('NULL::%s AS %I', c ->> 'type', c ->> 'name'), ', ') FROM jsonb_array_elements(d.columns) AS c WHERE d.plan #> '{view, per}' ? (c ->> 'name')),
    -- Such a string does no harm as text. As a time it would never move, so it is made one that fails.
    regexp_replace(cindex_internal.query_over(g, (SELECT jsonb_object_agg(i.name, cindex_internal.seen_rows(i.r, NULL, NULL)) FROM cindex_internal.inputs_of(g.id) AS i)),
      $p$'\s*(now|today|tomorrow|yesterday)\s*'$p$, $p$'\1 (which would never move: work it out from now())'$p$, 'gi'));
  mistake := cindex_internal.query_mistake(g, probe::regclass);
  IF mistake IS NOT NULL THEN
    RAISE '%', mistake USING ERRCODE = 'invalid_object_definition';
  END IF;
  -- Making a view does not test the right to read what it names.
  EXECUTE format('EXPLAIN TABLE %s; DROP VIEW %1$s', probe);
END $$;
