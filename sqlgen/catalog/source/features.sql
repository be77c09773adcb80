-- Whether the open source's revision can be read, and whether it has stays without the function by which they are known.
SELECT coalesce(has_table_privilege(to_regclass('flyway_schema_history'), 'SELECT'), false) AS has_revision,
  EXISTS (SELECT FROM pg_catalog.pg_attribute WHERE attrelid = to_regclass('contract') AND attname = 'activation_type')
    AND to_regprocedure('activations(text,bigint,bigint)') IS NULL AS misfit
