-- The roles that have a schema of views. Version 1 did not note whom it let connect.
SELECT jsonb_build_object('name', role_name, 'schema', schema_name, 'exists', to_regrole(quote_ident(role_name)) IS NOT NULL,
  'admitted', to_jsonb(p) -> 'admitted', 'revocable', has_database_privilege(current_database(), 'CONNECT WITH GRANT OPTION'))
FROM cindex_internal.party_roles AS p ORDER BY role_name COLLATE "C"
