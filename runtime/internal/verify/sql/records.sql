-- PQS's rows between the offsets $1 and $2, in the order of their keys. $3 is the source.
SELECT key_offset, key_node, contract_id, item FROM (
{{- range $i, $read := .Reads}}
  {{if $i}}UNION ALL{{end}}
  SELECT
    {{if $.ByPosition}}e.exercised_at_offset{{else}}0::bigint{{end}} AS key_offset,
    {{if $.ByPosition}}(e.exercise_event_id).node_id{{else}}0{{end}} AS key_node,
    e.contract_id COLLATE "C" AS contract_id, e.template_fqn COLLATE "C" AS template_fqn,
    row_to_json(item.*)::text AS item
  FROM {{.Function}}(${{.NameParameter}}::text, $1::bigint, $2::bigint) AS e, LATERAL (
    SELECT {{range $.Columns}}e.{{.}}, {{end}}
      '{{.Event}}'::text AS event_type, e.{{.Event}}_at_offset AS "offset", (e.{{.ID}}).node_id,
      (SELECT t.transaction_id FROM transactions AS t WHERE t.ix = e.{{.Event}}_at_ix) AS _transaction_id,
      {{- if and $.HoldsContracts (eq .Event "archived")}}
      (SELECT t.transaction_id FROM transactions AS t WHERE t.ix = e.created_at_ix) AS _created_transaction_id,
      {{- end}}
      EXISTS (
        SELECT FROM cindex_internal.redactions AS r
        WHERE r.source = $3 AND r.contract_id = e.contract_id AND
          {{if $.ByPosition}}(r."offset", r.node_id) = (e.exercised_at_offset, (e.exercise_event_id).node_id){{else}}r."offset" IS NULL{{end}}
      ) AS _erased
  ) AS item
  -- PQS 3.4 rounds a lower bound down.
  WHERE e.{{.Event}}_at_offset >= $1::bigint
{{- end}}
) AS records
ORDER BY key_offset, key_node, contract_id, template_fqn
