SELECT role.name, role.organisation, role.kind,
  ARRAY(SELECT m.name FROM cindex_internal.role_members AS m WHERE m.role = role.name AND m.kind = 'party' ORDER BY 1),
  ARRAY(SELECT m.name FROM cindex_internal.role_members AS m WHERE m.role = role.name AND m.kind = 'user' ORDER BY 1)
FROM cindex_internal.roles AS role
ORDER BY role.organisation, role.name
