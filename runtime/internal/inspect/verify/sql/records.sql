-- PQS's rows between the offsets $1 and $2, in the order of their keys. $3 is the source.
-- Each field is a column of JSON text, which saves taking an object apart again.
SELECT * FROM (
{{- range $i, $read := .Reads}}
  {{if $i}}UNION ALL{{end}}
  SELECT
    {{if $.ByPosition}}e.exercised_at_offset{{else}}0::bigint{{end}} AS key_offset,
    {{if $.ByPosition}}(e.exercise_event_id).node_id{{else}}0{{end}} AS key_node,
    e.contract_id COLLATE "C" AS key_contract,
    {{- range $.Columns}}
    to_json(e.{{.}})::text AS {{.}},
    {{- end}}
    {{- range $.OfTransaction}}
    (SELECT (to_jsonb(t) -> '{{.}}')::text FROM transactions AS t WHERE t.ix = e.{{$read.Event}}_at_ix) AS {{.}},
    {{- end}}
    {{- if $.Stays}}
    (e.assigned AND pruned_offset() IS NOT NULL)::text AS _may_have_moved,
    {{- end}}
    '"{{if eq .Function "departures"}}departed{{else}}{{.Event}}{{end}}"'::text AS event_type, e.{{.Event}}_at_offset::text AS "offset", (e.{{.ID}}).node_id::text AS node_id,
    (SELECT to_json(t.transaction_id)::text FROM transactions AS t WHERE t.ix = e.{{.Event}}_at_ix) AS _transaction_id,
    {{- if and $.HoldsContracts (eq .Event "archived")}}
    (SELECT to_json(t.transaction_id)::text FROM transactions AS t WHERE t.ix = e.created_at_ix)
    {{- else}} NULL::text{{end}} AS _created_transaction_id,
    EXISTS (
      SELECT FROM cindex_internal.redactions AS r
      WHERE r.source = $3 AND r.contract_id = e.contract_id AND
        {{if $.ByPosition}}(r."offset", r.node_id) = (e.exercised_at_offset, (e.exercise_event_id).node_id){{else}}r."offset" IS NULL{{end}}
    )::text AS _erased
  FROM {{.Function}}(${{.NameParameter}}::text, $1::bigint, $2::bigint) AS e
  -- PQS 3.4 rounds a lower bound down.
  WHERE e.{{.Event}}_at_offset >= $1::bigint
{{- end}}
) AS records
ORDER BY key_offset, key_node, key_contract, btrim(template_fqn, '"') COLLATE "C"
