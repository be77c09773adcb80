-- Under a publication FOR ALL TABLES, PostgreSQL updates and deletes only in tables that have a replica identity.

-- Makes the whole row the identity of each of our tables that has no primary key. It costs nothing unless wal_level is logical.
CREATE OR REPLACE FUNCTION cindex_internal.set_replica_identities() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog AS $$
DECLARE
  keyless regclass;
BEGIN
  FOR keyless IN
    SELECT c.oid FROM pg_class AS c
    WHERE (c.relnamespace = 'cindex_internal'::regnamespace OR c.relname = 'cindex_schema_version')
      AND (c.relkind, c.relpersistence, c.relreplident) = ('r', 'p', 'd') AND pg_has_role(c.relowner, 'USAGE')
      AND NOT EXISTS (SELECT FROM pg_index AS i WHERE i.indrelid = c.oid AND i.indisprimary)
  LOOP
    EXECUTE format('ALTER TABLE %s REPLICA IDENTITY FULL', keyless);
  END LOOP;
END $$;
