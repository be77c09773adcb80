-- Changing stored rows outside a window. Every change goes through the
-- definition's table, not its partition, so that the table's triggers see it.

-- Whether each row is a contract, which an archive can end.
CREATE OR REPLACE FUNCTION cindex_internal.holds_contracts(kind text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT kind IN ('lifecycle', 'active') $$;

-- The columns that put rows in ledger order, and tell them apart.
CREATE OR REPLACE FUNCTION cindex_internal.row_order(kind text) RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$
  SELECT CASE kind WHEN 'exercises' THEN ARRAY['_offset', '_node_id'] ELSE ARRAY['_offset', '_node_id', '_contract_id'] END
$$;

CREATE OR REPLACE FUNCTION cindex_internal.definition_of(g cindex_internal.generations) RETURNS cindex_internal.definitions
LANGUAGE sql STABLE AS $$ SELECT * FROM cindex_internal.definitions WHERE id = g.definition $$;

CREATE OR REPLACE FUNCTION cindex_internal.generations_of(source text) RETURNS SETOF cindex_internal.generations
LANGUAGE sql STABLE AS $$
  SELECT g.* FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
  WHERE d.source = $1
$$;

-- The filter's own columns, with the names that storage has for them.
CREATE OR REPLACE FUNCTION cindex_internal.columns_of(d cindex_internal.definitions)
RETURNS TABLE (name text, held text, type text, expression text, created_name text)
LANGUAGE sql IMMUTABLE AS $$
  SELECT c.name, coalesce(c.sql_name, c.name), c.type, c.expression, c.created_name
  FROM jsonb_to_recordset(d.plan -> 'columns') AS c (name text, sql_name text, type text, expression text, created_name text)
$$;

-- Sets a generation's counters from its rows.
CREATE OR REPLACE FUNCTION cindex_internal.recount(g cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($q$
    UPDATE cindex_internal.generations SET
      documents = (SELECT count(*) FROM cindex_internal.%I WHERE _generation = $1),
      rejected = (SELECT count(*) FROM cindex_internal.rejects WHERE generation = $1),
      set_aside = (SELECT count(*) FROM cindex_internal.set_aside WHERE generation = $1)
    WHERE id = $1
  $q$, g.definition || '_rows') USING g.id;
END $$;

-- The contracts that a generation shows as live and the open source does not hold.
CREATE OR REPLACE FUNCTION cindex_internal.vanished(g cindex_internal.generations) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  ids text[];
BEGIN
  IF NOT cindex_internal.holds_contracts(d.kind) OR d.plan ? 'skips_archives' THEN
    RETURN ARRAY[]::text[];
  END IF;
  EXECUTE format($q$
    SELECT ARRAY(
      SELECT _contract_id FROM cindex_internal.%I WHERE _archived_at_offset IS NULL AND NOT _divulged_only
      EXCEPT SELECT c.contract_id COLLATE "C" FROM creates(NULL, %s, %s) AS c)
  $q$, cindex_internal.partition_name(g), oldest_offset(), latest_offset()) INTO ids;
  RETURN ids;
END $$;

-- Ends the contracts whose archives were pruned unseen. The exact position is
-- lost, so they stand at the end of the gap, with node -1.
CREATE OR REPLACE FUNCTION cindex_internal.repair_live_set(g cindex_internal.generations, gap_end bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  ids CONSTANT text[] := cindex_internal.vanished(g);
BEGIN
  IF cardinality(ids) > 0 THEN
    EXECUTE format($q$
      UPDATE cindex_internal.%I
      SET _offset = greatest(_offset, $2), _archived_at_offset = greatest(_offset, $2),
        _node_id = -1, _effective_at = NULL, _transaction_id = NULL
      WHERE _generation = $1 AND _contract_id = ANY ($3)
    $q$, g.definition) USING g.id, gap_end, ids;
  END IF;
END $$;
