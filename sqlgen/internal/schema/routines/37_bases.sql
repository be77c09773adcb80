-- Handing the bases of rollups on to the next generation, when PQS has pruned the rows that they were made of,
-- and noting when they count a record that has been redacted since.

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
    ELSE nullif(concat_ws(', and ', 'the stored totals do not fit the rollup ' || string_agg(m.name, ', ') FILTER (WHERE m.origin IS NULL),
      CASE WHEN old.counts_redacted THEN 'one of those rows may have been redacted' END), '')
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

-- Whether a generation's bases may count any of some records, as erase takes them. The source is open.
-- One that the source no longer has could be anywhere, unless its row is still here.
CREATE OR REPLACE FUNCTION cindex_internal.may_count(g cindex_internal.generations, records jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  pruned CONSTANT boolean := NOT cindex_internal.marks_pruning() OR cindex_internal.lost_through() >= g.removed_from;
  counted boolean;
BEGIN
  IF d.kind = 'exercises' THEN
    RETURN EXISTS (
      SELECT FROM jsonb_to_recordset(records) AS r (contract_id text, "offset" bigint, node_id integer)
      LEFT JOIN LATERAL lookup_exercises(r.contract_id) AS e ON (e.exercised_at_offset, (e.exercise_event_id).node_id) = (r."offset", r.node_id)
      WHERE r."offset" BETWEEN g.removed_from AND g.retained_through AND coalesce(e.choice_fqn = ANY (d.names), true));
  END IF;
  EXECUTE format($q$
    SELECT EXISTS (
      SELECT FROM jsonb_to_recordset($1) AS r (contract_id text, "offset" bigint) LEFT JOIN LATERAL lookup_contract(r.contract_id) AS c ON true
      WHERE r."offset" IS NULL AND NOT EXISTS (SELECT FROM cindex_internal.%I AS t WHERE t._contract_id = r.contract_id COLLATE "C")
        AND CASE WHEN c.contract_id IS NULL THEN $2 ELSE coalesce(c.template_fqn = ANY ($3), true) AND %s END)
  $q$, cindex_internal.partition_name(g), CASE d.kind
    WHEN 'archives' THEN 'c.archived_at_offset BETWEEN $4 AND $5'
    -- Squashing and seeding move a create forward, and keep its event id.
    ELSE 'c.created_at_offset >= $4 AND (c.create_event_id)."offset" <= $5' END)
  INTO counted USING records, pruned, d.names, g.removed_from, g.retained_through;
  RETURN counted;
END $$;

-- Deletes the bases that may count a redacted record and serve nothing.
CREATE OR REPLACE FUNCTION cindex_internal.clear_retired_bases() RETURNS void
LANGUAGE sql AS $$
  SELECT cindex_internal.clear_parts(g, true) FROM cindex_internal.generations AS g WHERE g.role = 'retired' AND g.counts_redacted;
  UPDATE cindex_internal.generations SET counts_redacted = false WHERE role = 'retired' AND counts_redacted
$$;

-- Marks the generations whose bases may count a record that is about to be erased. Its share cannot be
-- subtracted, because its values are gone from both sides. Only a rebuild can add up the others again.
CREATE OR REPLACE FUNCTION cindex_internal.mark_bases(source_name text, records jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog SET lock_timeout = '500ms' AS $$
DECLARE
  based CONSTANT integer[] := ARRAY(
    SELECT g.id FROM cindex_internal.generations_of(source_name) AS g WHERE cindex_internal.has_base(g) AND cindex_internal.folds(g));
  fresh CONSTANT jsonb := (
    SELECT jsonb_agg(r) FROM jsonb_to_recordset(records) AS r (contract_id text, "offset" bigint, node_id integer)
    WHERE cardinality(based) > 0 AND NOT EXISTS (
      SELECT FROM cindex_internal.redactions AS known WHERE known.source = source_name AND known.contract_id = r.contract_id
        AND (known."offset", known.node_id) IS NOT DISTINCT FROM (r."offset", r.node_id)));
BEGIN
  IF fresh IS NULL THEN
    RETURN;
  END IF;
  BEGIN
    PERFORM cindex_internal.open_source(source_name);
    UPDATE cindex_internal.generations AS g SET counts_redacted = true
    WHERE CASE WHEN g.id = ANY (based) AND NOT g.counts_redacted THEN cindex_internal.may_count(g, fresh) END;
  EXCEPTION WHEN SQLSTATE 'CX001' OR insufficient_privilege OR undefined_table THEN
    -- Erasing must not wait for a source that is gone.
    UPDATE cindex_internal.generations SET counts_redacted = true WHERE id = ANY (based);
  END;
  -- A choice to keep those totals was made before this was known.
  UPDATE cindex_internal.generations AS n SET choice = NULL FROM cindex_internal.generations AS o
  WHERE n.role = 'building' AND n.choice = 'carry-rows' AND (o.index_name, o.role) = (n.index_name, 'serving') AND o.counts_redacted;
  PERFORM cindex_internal.clear_retired_bases();
END $$;

-- What to tell the operator of each index whose bases may count a redacted record.
CREATE OR REPLACE FUNCTION cindex_internal.redacted_bases() RETURNS TABLE (name text, message text)
LANGUAGE sql STABLE AS $$
  SELECT g.index_name, format('its rollups may still count a record that was redacted after retention had removed its row; '
    '`cindex %s %s` takes it out', CASE g.state WHEN 'removed' THEN 'drop' ELSE 'rebuild' END, g.index_name)
  FROM cindex_internal.generations AS g WHERE g.role = 'serving' AND g.counts_redacted AND cindex_internal.folds(g) ORDER BY 1
$$;
