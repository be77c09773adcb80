-- A row of __contracts is one stay of a contract on one synchronizer. Its create and archive columns say where the stay began and ended.
ALTER TABLE __contracts
    ADD assigned boolean NOT NULL DEFAULT false, ADD unassigned boolean NOT NULL DEFAULT false,
    ADD synchronizer_id text, ADD reassignment_counter bigint,
    -- When an assigned contract was created.
    ADD created_at timestamptz;
ALTER TABLE __tmp_archived_contracts ADD unassigned boolean NOT NULL DEFAULT false, ADD synchronizer_id text, ADD reassignment_counter bigint;
ALTER TABLE __transactions ADD record_time timestamptz;

-- A copy of a PQS keeps in each row what PQS's functions join to it. A package is its name, its version and its id.
ALTER TABLE __cindex_store ADD is_copy boolean NOT NULL DEFAULT false;
ALTER TABLE __contracts ADD create_event_id event_id, ADD archive_event_id event_id, ADD package text[];
ALTER TABLE __exercises ADD exercise_event_id event_id, ADD package text[], ADD signatories text[], ADD observers text[];
ALTER TABLE __tmp_archived_contracts ADD create_event_pk bigint, ADD archive_event_id event_id, ADD redaction_id text;
