-- Every name that PQS knows. No public function lists those that have no rows.
SELECT kind, name, package_name, name || array_remove(aliases, name), consuming
FROM (
  SELECT payload_type::text, concat_ws(':', package_name, module_name, entity_name), package_name, aliases, NULL::boolean
  FROM __contract_tpe
  UNION
  SELECT 'choice', concat_ws(':', package_name, module_name, entity_name, choice), package_name, aliases, consuming
  FROM __exercise_tpe
) AS types (kind, name, package_name, aliases, consuming)
ORDER BY name COLLATE "C", kind
