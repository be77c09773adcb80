-- The open source's read functions: a digest of them, and those of their names and columns that no known PQS has.
WITH here AS (
  SELECT p.proname::text AS name, p.prosrc, p.prorettype, oidvectortypes(p.proargtypes) AS arguments FROM pg_catalog.pg_proc AS p
  WHERE p.pronamespace = (SELECT typnamespace FROM pg_catalog.pg_type WHERE oid = to_regtype('contract')) AND p.proretset
    AND p.proowner = (SELECT typowner FROM pg_catalog.pg_type WHERE oid = to_regtype('contract'))
    AND (p.prorettype IN (to_regtype('contract'), to_regtype('exercise')) OR oidvectortypes(p.proargtypes) = 'text, bigint, bigint')
), parts AS (
  SELECT format('%s(%s)', name, arguments) AS name, prosrc AS body FROM here
  UNION ALL
  SELECT attname::text, '' FROM pg_catalog.pg_attribute WHERE attrelid IN (to_regclass('contract'), to_regclass('exercise')) AND attnum > 0 AND NOT attisdropped
)
SELECT encode(sha256(convert_to(string_agg(name || body, ' ' ORDER BY name COLLATE "C"), 'UTF8')), 'hex') AS digest,
  string_agg(DISTINCT name, ', ') FILTER (WHERE name !~ '^__' AND name <> ALL (string_to_array(
    'creates(text, bigint, bigint);archives(text, bigint, bigint);exercises(text, bigint, bigint);activations(text, bigint, bigint);'
    'deactivations(text, bigint, bigint);active(text, bigint);contracts(text, bigint);lookup_contract(text, text);lookup_exercises(text, text);'
    'template_fqn;payload_type;create_event_pk;create_event_id;created_at_ix;created_at_offset;archive_event_pk;archive_event_id;archived_at_ix;'
    'archived_at_offset;life_ix;contract_id;payload;contract_key;metadata;created_effective_at;archived_effective_at;redaction_id;package_name;'
    'package_version;package_id;signatories;observers;witnesses;divulged_only;creation_package_id;contract_key_hash;activate_event_pk;'
    'activate_event_id;activated_at_ix;activated_at_offset;activation_type;deactivate_event_pk;deactivate_event_id;deactivated_at_ix;'
    'deactivated_at_offset;deactivation_type;reassignment_counter;synchronizer_id;tpe_pk;activated_at_record_time;deactivated_at_record_time;'
    'choice_fqn;choice;consuming;exercise_event_pk;exercise_event_id;exercised_at_ix;exercised_at_offset;argument;result;exercised_effective_at;'
    'controllers;last_descendant_node_id;exercised_at_record_time', ';'))) AS unknown
FROM parts
