-- What the reader of events asks of the source.

-- Whether the source knows none of a served index's names, in the caller's snapshot. If so, the index lacks no record
-- so far. Its state cannot tell: that is only as new as its last try. A source that is out of reach knows no name.
CREATE OR REPLACE FUNCTION cindex_internal.names_unknown(index_name text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog SET lock_timeout = '500ms' AS $$
DECLARE
  d cindex_internal.definitions;
BEGIN
  SELECT (cindex_internal.definition_of(g)).* INTO d FROM cindex_internal.generations AS g
  WHERE g.index_name = names_unknown.index_name AND g.phase = 'serving';
  PERFORM cindex_internal.open_source(d.source);
  RETURN d.names IS NOT NULL AND cardinality(cindex_internal.known_names(cindex_internal.records_of(d), d.names)) = 0;
EXCEPTION
  WHEN SQLSTATE 'CX001' OR insufficient_privilege OR undefined_table THEN
    RETURN true;
  WHEN lock_not_available THEN
    RAISE 'PQS is changing its tables' USING ERRCODE = 'serialization_failure';
END $$;
