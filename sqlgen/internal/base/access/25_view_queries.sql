-- The query of a view, over the generations that it is bound to. A caller is given as two SQL expressions, for the
-- parties that it reads as and those that it observes as. If the first is NULL, it reads everything.

-- Each generation and each of its rollups, whether it serves or not.
CREATE OR REPLACE VIEW cindex_internal.readable AS
SELECT g.id AS generation, d.id, g.index_name AS name, coalesce(g.objects, d.objects) AS objects, d.columns, d.plan,
  coalesce(g.public, cindex_internal.is_public(d.source)) AS public, true AS shown
FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
UNION ALL
SELECT t.generation, r.id, r.name, r.objects, r.columns, r.plan, cindex_internal.is_public(d.source), t.shown
FROM cindex_internal.generation_rollups AS t JOIN cindex_internal.rollups AS r ON r.id = t.rollup JOIN cindex_internal.definitions AS d ON d.id = r.definition;

CREATE OR REPLACE FUNCTION cindex_internal.inputs_of(generation_id integer) RETURNS TABLE (name text, per text[], r cindex_internal.readable)
LANGUAGE sql STABLE AS $$
  SELECT i.name, i.per, r FROM cindex_internal.view_inputs AS i JOIN cindex_internal.readable AS r ON (r.generation, r.id) = (i.input, i.served)
  WHERE i.generation = generation_id AND i.name IS NOT NULL ORDER BY i.name COLLATE "C"
$$;

-- The view's own SQL, with the values of its parameters. Each stands inside a plain string.
CREATE OR REPLACE FUNCTION cindex_internal.query_text(g cindex_internal.generations) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT string_agg(CASE n WHEN 1 THEN piece
    ELSE replace(g.parameters ->> split_part(piece, '}', 1), chr(39), chr(39) || chr(39)) || substr(piece, strpos(piece, '}') + 2) END, '' ORDER BY n)
  FROM cindex_internal.definition_of(g) AS d, regexp_split_to_table(
    d.plan -> 'view' ->> CASE WHEN g.parameters IS NULL THEN 'unbound' ELSE 'query' END,
    '[{][{](?=[A-Z][A-Z0-9_]*}})') WITH ORDINALITY AS pieces (piece, n)
$$;

-- The ranges of offsets of which the indexes beneath each view may lack records.
CREATE OR REPLACE VIEW cindex_internal.view_gaps AS
SELECT i.generation, x.offsets FROM cindex_internal.view_inputs AS i JOIN cindex_internal.gaps AS x ON x.generation = i.input
UNION ALL
SELECT i.generation, int8range(0, d.start_offset) FROM cindex_internal.view_inputs AS i
JOIN cindex_internal.generations AS x ON x.id = i.input JOIN cindex_internal.definitions AS d ON d.id = x.definition WHERE d.start_offset > 0;

CREATE OR REPLACE FUNCTION cindex_internal.gaps_of_view(generation_id integer) RETURNS int8range[]
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN ARRAY(SELECT DISTINCT offsets FROM cindex_internal.view_gaps WHERE generation = generation_id ORDER BY 1);
END $$;

-- A view's SQL, after a CTE for each input and one for _missing. rows has the query for each, by name.
CREATE OR REPLACE FUNCTION cindex_internal.query_over(g cindex_internal.generations, rows jsonb) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT format('WITH %s SELECT * FROM (%s) AS query', string_agg(format('%I AS NOT MATERIALIZED (%s)', key, value), ', '), chr(10) || cindex_internal.query_text(g) || chr(10))
  FROM jsonb_each_text(rows || jsonb_build_object('_missing',
    format('SELECT unnest(ARRAY(SELECT DISTINCT offsets FROM cindex_internal.view_gaps WHERE generation = %s)) AS offsets', g.id)))
$$;

-- The query for the rows of an input that a caller may read. Each lookup is a condition that a database index serves, and test is any other.
-- OFFSET 0 keeps a view's own expressions from running on other rows, where they could fail and so tell of them.
CREATE OR REPLACE FUNCTION cindex_internal.seen_rows(r cindex_internal.readable, reading text, observing text, lookup text DEFAULT NULL, test text DEFAULT NULL)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
  limited CONSTANT boolean := reading IS NOT NULL AND NOT r.public;
  viewer CONSTANT text := coalesce(r.plan ->> 'visible_to', r.plan #>> '{view, visible_to}');
  rows text := cindex_internal.object(r.objects, CASE WHEN limited AND r.objects ? 'visible' THEN 'visible' ELSE 'rows' END);
  seen text;
BEGIN
  IF limited AND NOT r.objects ? 'table' THEN
    RETURN cindex_internal.computed_rows(g, reading, observing) || ' OFFSET 0' FROM cindex_internal.generations AS g WHERE g.id = r.generation;
  ELSIF limited AND r.objects ? 'all' THEN
    seen := format('cindex_internal.sees_row(_readers, _observers, %s, %s)', reading, observing);
    lookup := coalesce(lookup, format('cindex_internal.may_see(_readers, %s || %s)', reading, observing));
  ELSIF limited THEN
    seen := coalesce((SELECT format('cindex_internal.sees_total(%I, %s)', c ->> 'sql_name', reading) FROM jsonb_array_elements(r.columns) AS c WHERE c ->> 'name' = viewer), 'false');
    lookup := coalesce(lookup, seen);
  END IF;
  RETURN format('SELECT %s FROM (SELECT * FROM %s WHERE _generation = %s %s) AS found %s',
    (SELECT string_agg(quote_ident(c ->> 'sql_name'), ', ') FROM jsonb_array_elements(r.columns) AS c), rows, r.generation,
    'AND ' || lookup || ' OFFSET 0', 'WHERE ' || nullif(concat_ws(' AND ', test, seen), '') || ' OFFSET 0');
END $$;

-- The query for the rows of a view that is computed on request.
CREATE OR REPLACE FUNCTION cindex_internal.computed_rows(g cindex_internal.generations, reading text, observing text) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT format('SELECT %s FROM (%s) AS q WHERE %s',
    (SELECT string_agg(format('q.%I::%s %s AS %1$I', c ->> 'name', c ->> 'type', CASE WHEN starts_with(c ->> 'type', 'text') THEN 'COLLATE "C"' END), ', ')
     FROM jsonb_array_elements(d.columns) AS c),
    cindex_internal.query_over(g, (SELECT jsonb_object_agg(i.name, cindex_internal.seen_rows(i.r, reading, observing)) FROM cindex_internal.inputs_of(g.id) AS i)),
    CASE WHEN reading IS NULL THEN 'true'
      WHEN d.plan -> 'view' ? 'visible_to' THEN format('cindex_internal.sees_total(q.%I::text, %s)', d.plan #>> '{view, visible_to}', reading)
      ELSE (NOT d.plan -> 'view' ? 'tables')::text END)
  FROM cindex_internal.definition_of(g) AS d
$$;
