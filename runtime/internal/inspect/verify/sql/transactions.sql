-- The transactions between the offsets $1 and $2, as records.sql has records. Each stands in for a contract, and a seed is none.
SELECT t."offset" AS key_offset, 0 AS key_node, t.transaction_id COLLATE "C" AS key_contract, t."offset"::text AS "offset", '0' AS node_id,
  {{- range .}}
  (to_jsonb(t) -> '{{.}}')::text AS {{.}},
  {{- end}}
  '"committed"' AS event_type, '""' AS template_fqn, to_json(t.transaction_id)::text AS contract_id, to_json(t.transaction_id)::text AS _transaction_id,
  to_json(t.effective_at)::text AS effective_at, to_json(t.effective_at)::text AS committed_effective_at
FROM transactions AS t WHERE t."offset" BETWEEN $1::bigint AND $2::bigint AND t.transaction_id IS NOT NULL
ORDER BY 1
