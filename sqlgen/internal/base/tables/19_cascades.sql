-- With session_replication_role = replica, which a database or a role can hand down and only a superuser
-- can undo, foreign keys do nothing. These triggers fire only then, and delete what a key would have.

CREATE OR REPLACE FUNCTION cindex_internal.cascade() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog AS $$
DECLARE
  statement text;
BEGIN
  FOR statement IN
    SELECT format('DELETE FROM %s WHERE %I = ($1).%I', k.conrelid::regclass, child.attname, parent.attname) FROM pg_constraint AS k
    JOIN pg_attribute AS child ON (child.attrelid, ARRAY[child.attnum]) = (k.conrelid, k.conkey)
    JOIN pg_attribute AS parent ON (parent.attrelid, ARRAY[parent.attnum]) = (k.confrelid, k.confkey)
    WHERE k.confrelid = TG_RELID AND k.confdeltype = 'c'
  LOOP
    EXECUTE statement USING OLD;
  END LOOP;
  RETURN NULL;
END $$;

DO $$
DECLARE
  parent regclass;
BEGIN
  FOR parent IN SELECT DISTINCT confrelid FROM pg_constraint WHERE connamespace = 'cindex_internal'::regnamespace AND confdeltype = 'c' LOOP
    EXECUTE format('CREATE OR REPLACE TRIGGER cascade AFTER DELETE ON %s FOR EACH ROW EXECUTE FUNCTION cindex_internal.cascade(); '
      'ALTER TABLE %1$s ENABLE REPLICA TRIGGER cascade', parent);
  END LOOP;
END $$;
