-- Comparing a view with its plain query.

-- How many rows match, and each that does not. A view that is computed on request can only have a key twice.
-- In one that should be empty, no row matches.
CREATE OR REPLACE FUNCTION cindex_internal.verify_view(generation_id integer, empty boolean)
RETURNS TABLE (key jsonb, stored jsonb, expected jsonb, repeated boolean, matching bigint)
LANGUAGE plpgsql STABLE SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 1 SET bytea_output = 'hex' AS $$
DECLARE
  r CONSTANT cindex_internal.readable := (SELECT x FROM cindex_internal.readable AS x WHERE x.generation = generation_id);
  documents CONSTANT text := format($q$SELECT jsonb_build_object(%s) AS key, to_jsonb(t.*) - '_generation' AS document FROM %%s AS t$q$,
    (SELECT string_agg(format('%L, t.%1$I', name), ', ') FROM jsonb_array_elements_text(r.plan #> '{shape, order}') AS name));
  plain CONSTANT text := format(documents, cindex_internal.object(r.objects, CASE WHEN r.objects ? 'plain' THEN 'plain' ELSE 'rows' END));
BEGIN
  RETURN QUERY EXECUTE format($q$
    WITH expected AS (SELECT *, count(*) OVER (PARTITION BY key) > 1 AS repeated FROM (%s) AS plain), compared AS (
      SELECT key, s.document AS stored, e.document AS expected, coalesce(e.repeated, false) AS repeated, (s.document = e.document AND NOT e.repeated AND NOT $1) IS TRUE AS same
      FROM (%s) AS s FULL JOIN expected AS e USING (key)
    )
    SELECT NULL, NULL, NULL, false, count(*) FROM compared WHERE same
    UNION ALL (SELECT DISTINCT ON (key) key, stored, expected, repeated, 0 FROM compared WHERE NOT same ORDER BY key)
  $q$, plain, CASE WHEN r.objects ? 'plain' THEN format(documents, cindex_internal.object(r.objects, 'rows')) ELSE 'SELECT DISTINCT ON (key) key, document FROM expected' END)
  USING empty;
END $$;
