-- What a reader of PQS needs, and no more. PQS 3.4 lacks some of these tables.
GRANT USAGE ON SCHEMA ledger TO indexer;
DO $$
DECLARE
  relation text;
BEGIN
  FOREACH relation IN ARRAY ARRAY[
    '__contracts', '__exercises', '__contract_tpe', '__exercise_tpe', '__transactions',
    '__events', '__packages', '__watermark', '__pruning_metadata', 'transactions', 'flyway_schema_history'
  ] LOOP
    IF to_regclass(format('ledger.%I', relation)) IS NOT NULL THEN
      EXECUTE format('GRANT SELECT ON ledger.%I TO indexer', relation);
    END IF;
  END LOOP;
END
$$;
