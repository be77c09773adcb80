-- Handing the bases of rollups on to the next generation, when PQS has pruned the rows that they were made of.

-- Each rollup of new, with one of old's that keeps the same totals, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.matching_rollups(old cindex_internal.generations, new cindex_internal.generations)
RETURNS TABLE (name text, target text, origin text)
LANGUAGE sql STABLE AS $$
  SELECT n.name, n.id, (
    SELECT min(o.id) FROM cindex_internal.totals AS t JOIN cindex_internal.rollups AS o ON o.id = t.rollup
    WHERE t.generation = old.id AND o.plan -> 'shape' = n.plan -> 'shape' AND NOT old.spoilt AND NOT EXISTS (
      SELECT FROM cindex_internal.columns_of(cindex_internal.definition_of(new)) AS c
      WHERE cindex_internal.rebound(c.expression, old, new) AND (n.plan -> 'group_by' ? c.name
        OR n.plan #>> ARRAY['bucket', 'column'] = c.name OR n.plan -> 'values' @> jsonb_build_array(jsonb_build_object('column', c.name)))))
  FROM cindex_internal.shown_rollups(new) AS n
$$;

-- Why new cannot take over the bases that it needs from old, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.base_obstacle(old cindex_internal.generations, new cindex_internal.generations) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT CASE
    WHEN old.spoilt THEN 'PQS was reset into those rows'
    WHEN obstacle NOT LIKE 'column %' THEN obstacle
    WHEN (cindex_internal.definition_of(old)).start_offset IS DISTINCT FROM (cindex_internal.definition_of(new)).start_offset THEN 'start_offset changed'
    ELSE 'the stored totals do not fit the rollup ' || string_agg(m.name, ', ') FILTER (WHERE m.origin IS NULL)
  END
  FROM cindex_internal.matching_rollups(old, new) AS m, cindex_internal.carry_obstacle(old, new) AS obstacle
  WHERE cindex_internal.has_base(old) AND old.removed_from <= new.tolerated GROUP BY obstacle
$$;

-- Where pruning leaves no mark: the end of old's bases, if new has read fewer rows there than they count.
CREATE OR REPLACE FUNCTION cindex_internal.unread_base(old cindex_internal.generations, new cindex_internal.generations) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  rollup CONSTANT text := (SELECT min(t.rollup) FROM cindex_internal.totals AS t WHERE t.generation = old.id);
  fewer boolean;
BEGIN
  IF rollup IS NULL OR NOT cindex_internal.has_base(old) OR cindex_internal.carry_obstacle(old, new) NOT LIKE 'column %' THEN
    RETURN NULL;
  END IF;
  EXECUTE format('SELECT (SELECT count(*) FROM cindex_internal.%I WHERE _offset <= $1) < sum(_rows) FROM cindex_internal.%I WHERE _generation = $2 AND _base',
    cindex_internal.partition_name(new), rollup) INTO fewer USING old.retained_through, old.id;
  RETURN CASE WHEN fewer THEN old.retained_through END;
END $$;

-- Makes new lack the rows that old's retention removed and PQS cannot deliver, and gives it old's totals of them.
CREATE OR REPLACE FUNCTION cindex_internal.carry_retention(old cindex_internal.generations, new cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  carried CONSTANT boolean := cindex_internal.has_base(old) AND EXISTS (SELECT FROM cindex_internal.matching_rollups(old, new) WHERE origin IS NOT NULL);
  pair record;
BEGIN
  IF NOT coalesce(old.removed_from <= new.tolerated, false) THEN
    RETURN;
  END IF;
  -- Squashing moves the create of a live contract forward, out of the base that already counts it.
  IF carried AND (cindex_internal.definition_of(new)).kind = 'creates' THEN
    EXECUTE format($q$
      DELETE FROM cindex_internal.%I AS n WHERE _generation = $1 AND _offset > $2 AND _offset <= $3
        AND NOT EXISTS (SELECT FROM cindex_internal.%I AS o WHERE o._contract_id = n._contract_id)
    $q$, new.definition, cindex_internal.partition_name(old)) USING new.id, old.retained_through, least(new.tolerated, old."offset");
  END IF;
  PERFORM cindex_internal.remove_through(new, CASE WHEN carried THEN old.retained_through ELSE least(old.retained_through, new.tolerated) END);
  UPDATE cindex_internal.generations SET removed_from = least(removed_from, old.removed_from) WHERE id = new.id;
  FOR pair IN SELECT * FROM cindex_internal.matching_rollups(old, new) WHERE carried AND origin IS NOT NULL LOOP
    EXECUTE format('DELETE FROM cindex_internal.%I WHERE _generation = $1 AND _base', pair.target) USING new.id;
    EXECUTE format('INSERT INTO cindex_internal.%I SELECT $1, %s FROM cindex_internal.%I WHERE _generation = $2 AND _base', pair.target, (
      SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
      WHERE attrelid = format('cindex_internal.%I', pair.origin)::regclass AND attnum > 1
    ), pair.origin) USING new.id, old.id;
  END LOOP;
  PERFORM cindex_internal.recount(new);
END $$;
