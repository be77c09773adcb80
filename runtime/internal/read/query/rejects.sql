-- The rejects of index $1, or of all when it is empty, after a position.
SELECT index_name, "offset", node_id, contract_id, template_fqn, event_type, column_name, error
FROM cindex_internal.{view}
WHERE $1::text IN ('', index_name) AND (index_name, "offset", node_id, contract_id) > ($2::text, $3::bigint, $4::integer, $5::text)
ORDER BY index_name, "offset", node_id, contract_id
LIMIT $6
