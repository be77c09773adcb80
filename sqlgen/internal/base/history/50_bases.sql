-- Noting when the bases of rollups count a record that has been redacted since.

-- Whether a generation's bases may count any of some records, as erase takes them. The source is open.
-- One that the source no longer has could be anywhere, unless its row is still here.
CREATE OR REPLACE FUNCTION cindex_internal.may_count(g cindex_internal.generations, records jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  expired CONSTANT cindex_internal.expiries := cindex_internal.expiry(g.id);
  pruned CONSTANT boolean := NOT cindex_internal.marks_pruning() OR cindex_internal.lost_through() >= expired.oldest_row;
  through CONSTANT bigint := greatest(expired.through, expired.extremes_through);
  counted boolean;
BEGIN
  IF cindex_internal.records_of(d) = 'transactions' THEN
    RETURN false;
  ELSIF cindex_internal.records_of(d) = 'exercises' THEN
    RETURN EXISTS (
      SELECT FROM jsonb_to_recordset(records) AS r (contract_id text, "offset" bigint, node_id integer)
      LEFT JOIN LATERAL lookup_exercises(r.contract_id) AS e ON (e.exercised_at_offset, (e.exercise_event_id).node_id) = (r."offset", r.node_id)
      WHERE r."offset" BETWEEN expired.oldest_row AND through AND coalesce(e.choice_fqn = ANY (d.names), true));
  END IF;
  EXECUTE format($q$
    SELECT EXISTS (
      SELECT FROM jsonb_to_recordset($1) AS r (contract_id text, "offset" bigint) LEFT JOIN LATERAL lookup_contract(r.contract_id) AS c ON true
      WHERE r."offset" IS NULL AND NOT EXISTS (SELECT FROM %s AS t WHERE t._contract_id = r.contract_id COLLATE "C" AND t._offset > $5)
        AND CASE WHEN c.contract_id IS NULL THEN $2 ELSE coalesce(c.template_fqn = ANY ($3), true) AND %s END)
  $q$, cindex_internal.rows_of(g), CASE
    -- Squashing and seeding move a create forward, and keep its event id.
    WHEN cindex_internal.stores_creates(d) THEN 'c.created_at_offset >= $4 AND (c.create_event_id)."offset" <= $5'
    ELSE 'c.archived_at_offset BETWEEN $4 AND $5' END)
  INTO counted USING records, pruned, d.names, expired.oldest_row, through;
  RETURN counted;
END $$;

-- Marks the generations whose bases may count a record that is about to be erased. Its share cannot be
-- subtracted, because its values are gone from both sides. Only a rebuild can add up the others again.
CREATE OR REPLACE FUNCTION cindex_internal.mark_bases(source_name text, records jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog SET lock_timeout = '500ms' AS $$
DECLARE
  based integer[] := ARRAY(
    SELECT g.id FROM cindex_internal.generations_of(source_name) AS g WHERE cindex_internal.has_base(g) AND cindex_internal.keeps_bases(g));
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
    based := ARRAY(SELECT g.id FROM cindex_internal.generations AS g WHERE CASE WHEN g.id = ANY (based) THEN cindex_internal.may_count(g, fresh) END);
  EXCEPTION WHEN SQLSTATE 'CX001' OR insufficient_privilege OR undefined_table THEN
    -- Erasing must not wait for a source that is gone, so all of them are marked.
    NULL;
  END;
  UPDATE cindex_internal.coverage SET doubts = array_append(doubts, 'redacted')
  WHERE generation = ANY (based) AND origin = 'expired' AND 'redacted' <> ALL (doubts);
  -- A choice to keep those totals was made before this was known.
  UPDATE cindex_internal.generations AS n SET choice = NULL
  FROM cindex_internal.generations AS o JOIN cindex_internal.expiries AS e ON e.generation = o.id
  WHERE n.phase = 'building' AND n.choice = 'carry-rows' AND (o.index_name, o.phase) = (n.index_name, 'serving') AND 'redacted' = ANY (e.doubts);
  PERFORM cindex_internal.clear_retired_bases();
END $$;

-- What to tell the operator of each index whose bases may count a redacted record.
CREATE OR REPLACE FUNCTION cindex_internal.redacted_bases() RETURNS TABLE (name text, message text)
LANGUAGE sql STABLE AS $$
  SELECT g.index_name, format('its rollups may still count a record that was redacted after retention had removed its row; '
    || CASE g.state WHEN 'removed' THEN '`cindex drop %s` takes it out' ELSE
      'refreshing takes it out if PQS still has the other rows, and otherwise `cindex rebuild %s` offers a choice' END, g.index_name)
  FROM cindex_internal.generations AS g JOIN cindex_internal.expiries AS e ON e.generation = g.id
  WHERE g.phase = 'serving' AND 'redacted' = ANY (e.doubts) AND cindex_internal.keeps_bases(g) ORDER BY 1
$$;
