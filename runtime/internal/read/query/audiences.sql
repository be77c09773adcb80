-- The audiences of a generation whose rows the transaction's scope may see. They only say where in a database index to look.
SELECT a.id FROM cindex_internal.audiences AS a
WHERE a.generation = {generation}
  AND cindex_internal.may_see(a.readers, (SELECT cindex_internal.scope_list('cindex.parties') || cindex_internal.scope_list('cindex.observers')))
  AND cindex_internal.sees_row(a.readers, a.observers, (SELECT cindex_internal.scope_list('cindex.parties')), (SELECT cindex_internal.scope_list('cindex.observers')))
