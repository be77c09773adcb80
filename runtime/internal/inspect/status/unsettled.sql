-- The sources whose history is no longer the one that was read, and the parties' views that are out of date.
-- The branches of a CASE run in order, so each source is open when it is asked.
SELECT format('the history of source %s has changed, and no refresh has followed it', s.name) FROM cindex_internal.sources AS s
WHERE CASE
  WHEN NOT EXISTS (SELECT FROM cindex_internal.declared() AS d WHERE d.source = s.name) THEN false
  WHEN cindex_internal.unreachable(s.name) IS NOT NULL THEN false
  WHEN cindex_internal.open_source(s.name)::text <> '' THEN false
  ELSE NOT cindex_internal.history_holds(s.name) END
UNION ALL
SELECT format('for role %I, %s', role_name, message) FROM cindex_internal.party_status WHERE message IS NOT NULL
