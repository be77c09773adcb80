-- Under a publication FOR ALL TABLES, PostgreSQL updates and deletes only in tables that have a replica identity.
-- These have no primary key, so theirs is the whole row.
DO $$
DECLARE
    keyless regclass;
BEGIN
    FOR keyless IN
        SELECT unnest(ARRAY['__cindex_store', '__tmp_archived_contracts', '__watermark', '__pruning_metadata']::regclass[])
        UNION ALL
        SELECT inhrelid FROM pg_inherits WHERE inhparent IN ('__contracts'::regclass, '__exercises'::regclass)
    LOOP
        EXECUTE format('ALTER TABLE %s REPLICA IDENTITY FULL', keyless);
    END LOOP;
END
$$;
