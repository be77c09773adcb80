-- The rows and the rejects of generation $1, in the order of their keys. $2 is the source.
SELECT
  {{if .ByPosition}}s."offset", s.node_id{{else}}0::bigint, 0{{end}}, s.contract_id,
  CASE WHEN EXISTS (
    SELECT FROM cindex_internal.redactions AS r
    WHERE r.source = $2 AND r.contract_id = s.contract_id COLLATE "default" AND
      {{if .ByPosition}}(r."offset", r.node_id) = (s."offset", s.node_id){{else}}r."offset" IS NULL{{end}}
  ) THEN (s.item::jsonb || jsonb_build_object('_erased', true))::text ELSE s.item::text END AS whole
FROM (
  SELECT t._offset, t._node_id, t._contract_id, row_to_json(t.*) FROM cindex_internal.{{.Table}} AS t WHERE t._generation = $1::integer
  UNION ALL
  SELECT r."offset", r.node_id, r.contract_id, json_build_object(
    '_rejected', r.event_type, '_offset', r."offset", '_node_id', r.node_id, '_contract_id', r.contract_id,
    '_template_fqn', r.template_fqn, '_readers', r.readers, '_failed_column', r.column_name)
  FROM cindex_internal.rejects AS r WHERE r.generation = $1::integer
    -- What Scan could not render has no record to compare with.
    AND NOT ($2 = 'scan' AND EXISTS (SELECT FROM cindex_internal.scan_unrendered AS u WHERE (u."offset", u.node_id) = (r."offset", r.node_id)))
) AS s ("offset", node_id, contract_id, item)
ORDER BY {{if .ByPosition}}s."offset", s.node_id, {{end}}s.contract_id COLLATE "C"
