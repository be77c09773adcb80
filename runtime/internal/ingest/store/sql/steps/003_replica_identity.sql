-- Under a publication FOR ALL TABLES, PostgreSQL updates and deletes only in tables that have a replica identity.
-- PostgreSQL 18 does not take the whole row for one if it has a generated column, so contracts get a key.
ALTER TABLE __contracts ADD row_number bigserial, ADD PRIMARY KEY (row_number, tpe_pk);

-- These have no primary key, so theirs is the whole row.
DO $$
DECLARE
    keyless regclass;
BEGIN
    FOR keyless IN
        SELECT unnest(ARRAY['__cindex_store', '__tmp_archived_contracts', '__watermark', '__pruning_metadata']::regclass[])
        UNION ALL
        SELECT inhrelid FROM pg_inherits WHERE inhparent = '__exercises'::regclass
    LOOP
        EXECUTE format('ALTER TABLE %s REPLICA IDENTITY FULL', keyless);
    END LOOP;
END
$$;
