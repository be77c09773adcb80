-- The store's own routines and views. It may share its schema with users' objects, which an upgrade must leave alone.
CREATE TABLE __cindex_objects (
    -- The name that it has now, with a routine's argument types.
    identity text PRIMARY KEY,
    -- The name that it was created with.
    name     text NOT NULL
);

-- Those of version 1. A store that is being created has none yet, and no row in __cindex_store.
INSERT INTO __cindex_objects
SELECT identity, split_part(identity, '(', 1)
FROM __cindex_store, unnest(ARRAY[
    'oldest_checkpoint()', 'latest_checkpoint()', 'oldest_offset()', 'latest_offset()', 'pruned_offset()',
    '__require_in_history(text, bigint)', 'validate_offset_exists(bigint)', 'set_oldest(bigint)', 'set_latest(bigint)',
    'nearest_offset(timestamp with time zone)', 'nearest_offset(interval)', '__require_known_offset(bigint)',
    '__ix_rounded_down(bigint)', '__ix_from(bigint)', '__only_match(text, bigint[])', '__contract_tpe_named(text)',
    '__exercise_tpe_named(text)', '__contract_tpe_of_choice(text)', '__contracts(text)', '__exercises(text)',
    'creates(text, bigint, bigint)', 'archives(text, bigint, bigint)', 'exercises(text, bigint, bigint)',
    'active(text, bigint)', 'lookup_contract(text, text)', 'lookup_exercises(text, text)', 'stakeholders(contract)',
    'stakeholders(exercise)', 'summary_creates(bigint, bigint)', 'summary_archives(bigint, bigint)',
    'summary_transients(bigint, bigint)', 'summary_active(bigint)', 'summary_exercises(bigint, bigint)',
    'summary_updates(bigint, bigint)', 'create_index_for_contract(text, text, text, text, text)', '__already_pruned(bigint)',
    '__require_below_watermark(bigint, bigint)', '__checkpoint_at_or_before(bigint)', '__checkpoint_after(bigint)',
    '__survivors(bigint)', '__delete_finished(bigint)', 'prune_archived_to_offset_dry_run(bigint)',
    'prune_archived_to_offset(bigint)', 'prune_to_offset(bigint)', 'validate_reset_offset(bigint)', 'reset_to_offset(bigint)',
    'redact_contract(text, text)', 'redact_exercise(event_id, text)', '__claim_writer()',
    '__register_package(text, text, text)', '__add_partition(text, bigint)', '__register_choice(text, text, boolean)',
    '__register_type(text, __payload_type)', '__register_interface(text, text)', '__apply_archives(bigint, bigint)',
    '__on_watermark()', '__publish_watermark()', '__stored_contracts(bigint, text[])', '__expect_choice(text, text)',
    'transactions'
]) identity
{{- if not .Modern}}
WHERE identity <> 'pruned_offset()'
{{- end}};
