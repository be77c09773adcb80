-- A contract as PQS 3.5 gives it, from its first stay f and the stay z whose end is meant.
SELECT f.template_fqn, f.payload_type::text AS payload_type,
  f.activate_event_pk AS create_event_pk, {place}(f.activate_event_id) AS create_event_id, f.activated_at_ix AS created_at_ix, f.activated_at_offset AS created_at_offset,
  z.deactivate_event_pk AS archive_event_pk, {place}(z.deactivate_event_id) AS archive_event_id, z.deactivated_at_ix AS archived_at_ix, z.deactivated_at_offset AS archived_at_offset,
  -- PQS redacts a contract that is between two synchronizers too, and that is not live.
  int8range(f.activated_at_ix, coalesce(z.deactivated_at_ix, CASE WHEN f.redaction_id IS NOT NULL THEN f.deactivated_at_ix END)) AS life_ix,
  f.contract_id, f.payload, f.contract_key, f.metadata, f.created_effective_at,
  coalesce(z.archived_effective_at, z.deactivated_at_record_time) AS archived_effective_at, f.redaction_id, f.package_name, f.package_version, f.package_id,
  f.signatories, f.observers, {witnesses} AS witnesses, f.divulged_only, f.creation_package_id, f.contract_key_hash,
  f.tpe_pk, f.activation_type = 'assign' AS assigned, z.archived_at_ix IS NULL AS unassigned
