-- A copy is read only as cindex reads it, so it does without the database indexes that are there to imitate PQS.
DROP INDEX IF EXISTS __contracts_create_event_pk_idx, __contracts_archive_event_pk_idx, __contracts_package_pk_idx, __contracts_life_ix_tpe_pk_idx,
    __exercises_exercise_event_pk_idx, __exercises_package_pk_idx, __transactions_transaction_id_idx;
