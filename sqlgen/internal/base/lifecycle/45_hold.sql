-- Keeping an empty table from taking the place of a full one, as a misspelt key in a filter would have it.

-- The reason why new cannot take over from old once it has dealt with the pruned rows, or NULL. A rebuild of the
-- same filter is never held for being empty: then the source has changed, and the old rows are the wrong ones.
CREATE OR REPLACE FUNCTION cindex_internal.swap_obstacle(old cindex_internal.generations, new cindex_internal.generations) RETURNS jsonb
LANGUAGE sql STABLE AS $$
  SELECT CASE
    WHEN NOT new.promoted AND (old.definition, old.parameters) IS DISTINCT FROM (new.definition, new.parameters) AND old.documents > new.documents
      -- Rows that were carried over without being tested say nothing for a new `where`.
      AND (new.documents = 0 OR new.matched_at IS NULL AND cindex_internal.records_obstacle(old, new) IS NOT NULL)
    THEN cindex_internal.reason('empty')
    ELSE cindex_internal.view_obstacle(new)
  END
$$;
