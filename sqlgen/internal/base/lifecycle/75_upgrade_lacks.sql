-- Layout 1 did not record which nulls of a carried row stand for values that it came without.

-- The columns that a generation's carried rows may have come without: all but those that every earlier version of its
-- index had. If the oldest version that is still known carried rows itself, nothing is sure.
CREATE OR REPLACE FUNCTION cindex_internal.possibly_lacked(g cindex_internal.generations) RETURNS TABLE (name text, held text)
LANGUAGE sql STABLE AS $$
  WITH versions AS (SELECT v, v.id, v.carried_through FROM cindex_internal.generations AS v WHERE v.index_name = g.index_name AND v.id <= g.id)
  SELECT own.name, own.held FROM cindex_internal.columns_of(cindex_internal.definition_of(g)) AS own
  WHERE (SELECT carried_through >= 0 FROM versions ORDER BY id LIMIT 1)
    OR EXISTS (SELECT FROM versions WHERE own.held NOT IN (SELECT s.target FROM cindex_internal.shared_columns(v, g) AS s))
$$;

-- Takes each null in those columns for a value that is not known: in the rows, in the bases and in the coverage.
CREATE OR REPLACE FUNCTION cindex_internal.infer_lacks(g cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  suspects CONSTANT text[] := ARRAY(SELECT held FROM cindex_internal.possibly_lacked(g));
  nulls CONSTANT text := (
    SELECT format('array_remove(ARRAY[%s], NULL)', string_agg(format('CASE WHEN %I IS NULL THEN %1$L END', held), ', ')) FROM unnest(suspects) AS held);
  expired CONSTANT cindex_internal.expiries := cindex_internal.expiry(g.id);
  based CONSTANT boolean := cindex_internal.has_base(g) AND expired.oldest_row <= g.carried_through;
  r cindex_internal.rollups;
BEGIN
  IF cardinality(suspects) = 0 THEN
    RETURN;
  END IF;
  -- The triggers of the rollups follow this.
  EXECUTE format('UPDATE %s SET _lacks = %s WHERE _generation = $1 AND _offset <= $2 AND cardinality(%2$s) > 0 AND %3$s',
    cindex_internal.object_of(g, 'table'), nulls, coalesce(quote_ident((cindex_internal.definition_of(g)).shape ->> 'ended_by') || ' IS NOT NULL', 'true'))
  USING g.id, g.carried_through;
  FOR r IN SELECT * FROM cindex_internal.rollups WHERE definition = g.definition AND based LOOP
    EXECUTE format('UPDATE %s SET _unknown = concat(%s) WHERE _generation = $1 AND _base', cindex_internal.object(r.objects, 'table'), (
      SELECT string_agg(CASE
        WHEN NOT EXISTS (SELECT FROM cindex_internal.possibly_lacked(g) AS c WHERE c.name = value ->> 'column') THEN 'false'
        WHEN value ->> 'function' IN ('min', 'max') THEN 'true'
        ELSE format('_count_%s < _rows', i) END, ', ' ORDER BY i)
      FROM jsonb_array_elements(r.plan -> 'values') WITH ORDINALITY AS v (value, i))) USING g.id;
  END LOOP;
  UPDATE cindex_internal.coverage
  SET lacks = CASE WHEN based AND lower(offsets) <= expired.through THEN suspects ELSE ARRAY(SELECT cindex_internal.lacked_in(g, offsets)) END
  WHERE generation = g.id AND origin = 'carried';
END $$;
