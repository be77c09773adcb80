{{/* The rows of a span, as a copy's tables have them. A stay that ends after the number .Through is still open. */}}
{{define "__transactions" -}}
SELECT ix, "offset", transaction_id, effective_at, workflow_id, trace_context, external_transaction_hash
  {{- if .Modern}}, paid_traffic_cost{{end}}{{if .Stays}}, synchronizer_id AS domain_id, record_time{{end}}
FROM transactions WHERE "offset" BETWEEN {{.From}} AND {{.To}}
{{- end}}

{{define "__contracts" -}}
SELECT ({{.Keys}}::jsonb ->> template_fqn)::bigint AS tpe_pk,
  {{- if .Stays}}
  activate_event_pk AS create_event_pk, activate_event_id AS create_event_id, activated_at_ix AS created_at_ix,
  CASE WHEN deactivated_at_ix <= {{.Through}} THEN deactivate_event_pk END AS archive_event_pk,
  CASE WHEN deactivated_at_ix <= {{.Through}} THEN deactivate_event_id END AS archive_event_id,
  CASE WHEN deactivated_at_ix <= {{.Through}} THEN deactivated_at_ix END AS archived_at_ix,
  activation_type = 'assign' AS assigned, (deactivation_type = 'unassign' AND deactivated_at_ix <= {{.Through}}) IS TRUE AS unassigned,
  synchronizer_id, reassignment_counter, created_effective_at AS created_at,
  {{- else}}
  create_event_pk, create_event_id, created_at_ix,
  CASE WHEN archived_at_ix <= {{.Through}} THEN archive_event_pk END AS archive_event_pk,
  CASE WHEN archived_at_ix <= {{.Through}} THEN archive_event_id END AS archive_event_id,
  CASE WHEN archived_at_ix <= {{.Through}} THEN archived_at_ix END AS archived_at_ix,
  {{- end}}
  contract_id, payload, contract_key, metadata, redaction_id, ARRAY[package_name, package_version, package_id] AS package,
  signatories, observers, witnesses, divulged_only IS TRUE AS divulged_only
  {{- if .Modern}}, nullif(creation_package_id, package_id) AS creation_package_id, contract_key_hash{{end}}
{{- if .Stays}}
FROM __contracts({{.Name}}) WHERE activated_at_ix BETWEEN {{.First}} AND {{.Last}}
{{- else}}
FROM creates({{.Name}}, {{.From}}, {{.To}})
{{- end}}
{{- end}}

{{define "__exercises" -}}
SELECT ({{.Keys}}::jsonb ->> choice_fqn)::bigint AS tpe_pk, ({{.Keys}}::jsonb ->> template_fqn)::bigint AS contract_tpe_pk,
  exercise_event_pk, exercise_event_id, exercised_at_ix, contract_id, argument, result, redaction_id,
  ARRAY[package_name, package_version, package_id] AS package, signatories, observers, controllers, last_descendant_node_id, witnesses
FROM exercises({{.Name}}, {{.From}}, {{.To}})
{{- end}}

{{/* The ends, in the span, of the stays that began before it. */}}
{{define "__tmp_archived_contracts" -}}
SELECT ({{.Keys}}::jsonb ->> template_fqn)::bigint AS tpe_pk, contract_id, redaction_id,
{{- if .Stays}}
  activate_event_pk AS create_event_pk, deactivate_event_pk AS archive_event_pk, deactivate_event_id AS archive_event_id,
  deactivated_at_ix AS archived_at_ix, (deactivation_type = 'unassign') IS TRUE AS unassigned
FROM __contracts({{.Name}}) WHERE deactivated_at_ix BETWEEN {{.First}} AND {{.Last}} AND activated_at_ix < {{.First}}
{{- else}}
  create_event_pk, archive_event_pk, archive_event_id, archived_at_ix
FROM archives({{.Name}}, {{.From}}, {{.To}}) WHERE created_at_ix < {{.First}}
{{- end}}
{{- end}}
