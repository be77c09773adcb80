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

-- What a transaction changed about the records of earlier ones. PQS has no such changes, and no such table.
CREATE TABLE __revisions (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    ix           bigint NOT NULL,
    -- "activated": witnessed creates were replaced. "viewed": views were joined by one that
    -- sorts before them. "identified": exercises got their contract's stakeholders.
    kind         text NOT NULL,
    -- The template, interface or choice of the earlier records, and the offsets that they span.
    name         text NOT NULL,
    first_offset bigint NOT NULL,
    last_offset  bigint NOT NULL,
    new_view     text
);

-- A role that may read the store's transactions sees them with no further grant, and any other sees none.
CREATE VIEW __cindex_revisions WITH (security_barrier) AS
SELECT * FROM __revisions WHERE has_table_privilege('__transactions'::regclass, 'SELECT');
GRANT SELECT ON __cindex_revisions TO PUBLIC;
