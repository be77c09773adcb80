{{- /*
  The transactions between the offsets $1 and $2, as the lines of a ledger file. With .Earlier, it is those before $1 instead, marked as pruned,
  and each has only the creates of the contracts that the range ends or exercises, or with .Survivors of all that are live as it begins.
  A row is read as jsonb, since its columns differ between versions of PQS.
*/ -}}
WITH begun AS (
  SELECT c.contract_id, c.template_fqn, c.payload_type::text, c.payload, c.package_name, to_jsonb(c) - 'payload' AS r,
  {{- if .Stays}} c.activated_at_offset AS at, c.activate_event_id AS id{{else}} c.created_at_offset AS at, c.create_event_id AS id{{end}}
  {{- if .Earlier}}
  {{- if .Survivors}}
  FROM __contracts(NULL) AS c
  {{- else}}
  FROM (SELECT contract_id FROM {{template "ends" .}} UNION SELECT contract_id FROM exercises(NULL, $1, $2)) AS used,
    LATERAL (SELECT * FROM __contracts(NULL) AS s WHERE s.contract_id = used.contract_id OFFSET 0) AS c
  {{- end}}
  WHERE {{if .Stays}}c.activated_at_offset < $1 AND coalesce(c.deactivated_at_offset >= $1, true){{else}}c.created_at_offset < $1{{end}} AND
  {{- else if .Stays}}
  FROM __contracts(NULL) AS c WHERE c.activated_at_ix BETWEEN {{template "numbers"}} AND
  {{- else}}
  FROM creates(NULL, $1, $2) AS c WHERE
  {{- end}} c.redaction_id IS NULL
), stays AS (
  SELECT at, (id).node_id, (id)."offset" AS origin, contract_id,
    coalesce(min(template_fqn) FILTER (WHERE payload_type = 'template'), min(package_name) || ':Unrecorded:Template') AS template_fqn,
    coalesce((array_agg(payload) FILTER (WHERE payload_type = 'template'))[1], '{}') AS payload, (array_agg(r ORDER BY payload_type DESC))[1] AS r,
    jsonb_agg(jsonb_build_object('interface_fqn', template_fqn, 'view', payload) ORDER BY template_fqn) FILTER (WHERE payload_type = 'interface') AS views
  FROM begun GROUP BY 1, 2, 3, 4
), exercised AS (
  SELECT DISTINCT ON (e.exercised_at_offset, (e.exercise_event_id).node_id) e.* FROM exercises(NULL, $1, $2) AS e WHERE e.redaction_id IS NULL AND NOT {{.Earlier}}
), ended AS (
  SELECT {{if .Stays}}c.deactivated_at_offset AS at, (c.deactivate_event_id).node_id{{else}}c.archived_at_offset AS at, (c.archive_event_id).node_id{{end}}, c.contract_id,
    coalesce(min(c.template_fqn) FILTER (WHERE c.payload_type::text = 'template'), min(c.package_name) || ':Unrecorded:Template') AS template_fqn,
    (array_agg(to_jsonb(c) - 'payload'))[1] AS r
  FROM {{template "ends" .}} AND c.redaction_id IS NULL AND NOT {{.Earlier}} GROUP BY 1, 2, 3
), events (at, node_id, contract_id, facts, data) AS (
  SELECT at, node_id, contract_id, jsonb_build_object(
    'type', CASE r ->> 'activation_type' WHEN 'assign' THEN 'assigned' ELSE 'created' END, 'template_fqn', template_fqn, 'offset', nullif(origin, at),
    'package_version', r -> 'package_version', 'package_id', r -> 'package_id', 'creation_package_id', nullif(r -> 'creation_package_id', r -> 'package_id'),
    'signatories', r -> 'signatories', 'observers', r -> 'observers', 'witnesses', r -> 'witnesses',
    'metadata', encode(decode(substr(r ->> 'metadata', 3), 'hex'), 'base64'), 'contract_key_hash', encode(decode(substr(r ->> 'contract_key_hash', 3), 'hex'), 'base64'),
    'synchronizer_id', r -> 'synchronizer_id', 'reassignment_counter', r -> 'reassignment_counter',
    'created_at', CASE r ->> 'activation_type' WHEN 'assign' THEN r -> 'created_effective_at' END),
    jsonb_build_object('payload', payload) || CASE WHEN views IS NULL THEN '{}' ELSE jsonb_build_object('interface_views', views) END
      || CASE WHEN r -> 'contract_key' = 'null' THEN '{}' ELSE jsonb_build_object('contract_key', r -> 'contract_key') END
  FROM stays
  UNION ALL
  SELECT e.exercised_at_offset, (e.exercise_event_id).node_id, e.contract_id, jsonb_build_object(
    'type', 'exercised', 'choice', e.choice, 'consuming', e.consuming, 'interface_fqn', CASE WHEN i.name IS NOT NULL THEN e.template_fqn END,
    'template_fqn', CASE WHEN i.name IS NULL THEN e.template_fqn ELSE coalesce(
      (SELECT min(c.template_fqn) FROM lookup_contract(e.contract_id) AS c WHERE c.payload_type::text = 'template'), e.package_name || ':Unrecorded:Template') END,
    'package_version', e.package_version, 'package_id', e.package_id, 'witnesses', e.witnesses, 'controllers', e.controllers,
    'last_descendant_node_id', e.last_descendant_node_id), jsonb_build_object('argument', e.argument, 'result', e.result)
  FROM exercised AS e LEFT JOIN (SELECT name FROM ({{.Types}}) AS t (kind, name) WHERE kind = 'interface') AS i ON i.name = e.template_fqn
  UNION ALL
  SELECT at, node_id, contract_id, jsonb_build_object(
    'type', CASE r ->> 'deactivation_type' WHEN 'unassign' THEN 'unassigned' ELSE 'archived' END, 'template_fqn', template_fqn,
    'package_version', r -> 'package_version', 'package_id', r -> 'package_id', 'synchronizer_id', r -> 'synchronizer_id',
    'reassignment_counter', CASE r ->> 'deactivation_type' WHEN 'unassign' THEN (r ->> 'reassignment_counter')::bigint + 1 END), '{}'
  FROM ended WHERE (at, contract_id) NOT IN (SELECT exercised_at_offset, contract_id FROM exercised WHERE consuming)
), seeded AS (
  SELECT "offset" FROM transactions WHERE "offset" = oldest_offset() AND transaction_id IS NULL
), lists AS (
  SELECT at, part, jsonb_agg(jsonb_strip_nulls(facts || jsonb_build_object('node_id', node_id, 'contract_id', contract_id)) || data ORDER BY node_id, contract_id) AS events
  FROM (
    -- A seed can be of any size, so it takes a line for every 100 contracts.
    SELECT *, CASE WHEN at IN (TABLE seeded) THEN row_number() OVER (ORDER BY at, node_id, contract_id) / 100 END AS part FROM events
  ) AS e GROUP BY at, part
)
SELECT line::text FROM (
  SELECT at, part, jsonb_build_object('offset', at, 'seed', true, 'events', events) AS line FROM lists WHERE part IS NOT NULL
  UNION ALL
  -- A reassignment has only a record time.
  SELECT t."offset", NULL, jsonb_strip_nulls(jsonb_build_object(
    'offset', t."offset", 'pruned', nullif({{.Earlier}}, false), 'transaction_id', t.transaction_id, 'workflow_id', nullif(t.workflow_id, ''),
    'effective_at', coalesce(t.effective_at, (r ->> 'record_time')::timestamptz, 'epoch'), 'record_time', r -> 'record_time',
    'synchronizer_id', r -> 'synchronizer_id', 'paid_traffic_cost', r -> 'paid_traffic_cost')) || jsonb_build_object('events', coalesce(l.events, '[]'))
  FROM transactions AS t CROSS JOIN to_jsonb(t) AS r {{if not .Earlier}}LEFT {{end}}JOIN lists AS l ON l.at = t."offset"
  WHERE t.transaction_id IS NOT NULL{{if not .Earlier}} AND t."offset" BETWEEN $1 AND $2{{end}}
) AS lines ORDER BY at, part

{{- define "numbers"}}(SELECT min(ix) FROM transactions WHERE "offset" BETWEEN $1 AND $2) AND (SELECT max(ix) FROM transactions WHERE "offset" BETWEEN $1 AND $2){{end}}
{{- define "ends"}}{{if .Stays}}__contracts(NULL) AS c WHERE c.deactivated_at_ix BETWEEN {{template "numbers"}}{{else}}archives(NULL, $1, $2) AS c WHERE true{{end}}{{end}}
