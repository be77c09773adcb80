-- The stable views of schema cindex.

-- Makes a generation the one that serves its index.
CREATE OR REPLACE FUNCTION cindex_internal.publish(g cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  list CONSTANT text := (
    SELECT string_agg(quote_ident(c.value ->> 'sql_name'), ', ' ORDER BY c.ordinality)
    FROM cindex_internal.definitions AS d, jsonb_array_elements(d.columns) WITH ORDINALITY AS c
    WHERE d.id = g.definition);
BEGIN
  IF to_regclass(format('cindex.%I', g.index_name)) IS NOT NULL THEN
    EXECUTE format('DROP VIEW cindex.%I', g.index_name);
  END IF;
  EXECUTE format('CREATE VIEW cindex.%I AS SELECT %s FROM cindex_internal.%I WHERE _generation = %s',
    g.index_name, list, g.definition || '_rows', g.id);
  UPDATE cindex_internal.generations SET role = 'retired' WHERE index_name = g.index_name AND role = 'serving';
  UPDATE cindex_internal.generations SET role = 'serving' WHERE id = g.id;
END $$;
