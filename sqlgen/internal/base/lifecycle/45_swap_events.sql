-- What readers of events are told when one generation takes over from another.

-- The columns that both have under one name, each as text in the same form.
CREATE OR REPLACE FUNCTION cindex_internal.compared_columns(g cindex_internal.generations, other cindex_internal.generations) RETURNS text[]
LANGUAGE sql STABLE AS $$
  SELECT array_agg(format(CASE own.type WHEN its.type THEN '%I::text' ELSE $q$to_jsonb(%I) #>> '{}'$q$ END, own.held) ORDER BY name COLLATE "C")
  FROM cindex_internal.columns_of(cindex_internal.definition_of(g)) AS own JOIN cindex_internal.columns_of(cindex_internal.definition_of(other)) AS its USING (name)
$$;

-- Logs how new differs from old, as far as old has read. Readers get the rest from new's rows.
CREATE OR REPLACE FUNCTION cindex_internal.log_swap(old cindex_internal.generations, new cindex_internal.generations) RETURNS void
LANGUAGE sql AS $$
  SELECT cindex_internal.log_changes(old,
    cindex_internal.events_of(old, '_offset <= ' || old."offset"::text, cindex_internal.compared_columns(old, new)),
    cindex_internal.events_of(new, '_offset <= ' || old."offset"::text, cindex_internal.compared_columns(new, old)),
    'discarded', cindex_internal.inexact_through(new.id), (cindex_internal.expiry(new.id)).through,
    CASE WHEN cindex_internal.records_obstacle(old, new) IS NULL THEN (cindex_internal.expiry(old.id)).through END)
  WHERE old."offset" IS NOT NULL AND (cindex_internal.definition_of(old)).source = (cindex_internal.definition_of(new)).source
$$;

-- Takes that back, when the swap could not be made in the same transaction.
CREATE OR REPLACE FUNCTION cindex_internal.unlog_swap(before cindex_internal.feeds) RETURNS void
LANGUAGE sql AS $$
  DELETE FROM cindex_internal.corrections WHERE feed = before.name AND number > before.corrected;
  UPDATE cindex_internal.feeds SET corrected = before.corrected WHERE name = before.name
$$;
