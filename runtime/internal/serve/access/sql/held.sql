-- What the roles of user $1 give: parties to read as, parties to audit, and whether it is an operator.
SELECT array_agg(party.name) FILTER (WHERE role.kind = 'reader' AND party.name IS NOT NULL),
  array_agg(party.name) FILTER (WHERE role.kind = 'auditor' AND party.name IS NOT NULL),
  coalesce(bool_or(role.kind = 'operator'), false)
FROM cindex_internal.role_members AS holder
JOIN cindex_internal.roles AS role ON role.name = holder.role
LEFT JOIN cindex_internal.role_members AS party ON party.role = role.name AND party.kind = 'party'
WHERE holder.kind = 'user' AND holder.name = $1
