-- Finding the rows of stored views that are out of date though no row of an input has changed.

-- The query for the groups with a row whose time to be computed again has come, or NULL if the view has no such times.
CREATE OR REPLACE FUNCTION cindex_internal.overdue_groups(g cindex_internal.generations) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT format('SELECT DISTINCT %s FROM %s WHERE %I <= now()', (SELECT string_agg(quote_ident(name), ', ') FROM jsonb_array_elements_text(v -> 'per') AS name),
    cindex_internal.object(g.objects, 'table'), v ->> 'recompute_at')
  FROM cindex_internal.definition_of(g) AS d, LATERAL (SELECT d.plan -> 'view') AS plan (v) WHERE v ? 'recompute_at'
$$;

CREATE OR REPLACE FUNCTION cindex_internal.is_overdue(g cindex_internal.generations) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
  overdue boolean;
BEGIN
  EXECUTE coalesce('SELECT EXISTS (' || cindex_internal.overdue_groups(g) || ')', 'SELECT false') INTO overdue;
  RETURN overdue;
END $$;

-- Notes those groups. A view that reads _missing is computed afresh when that has changed.
CREATE OR REPLACE FUNCTION cindex_internal.note_stale() RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  g cindex_internal.generations;
BEGIN
  FOR g IN
    SELECT x.* FROM cindex_internal.generations AS x JOIN cindex_internal.definitions AS d ON d.id = x.definition
    WHERE x.state = 'live' AND x.stage IS NOT NULL AND x.phase <> 'retired' AND d.plan -> 'view' ?| ARRAY['recompute_at', 'reads_missing'] ORDER BY x.id
  LOOP
    IF g.lacking <> cindex_internal.gaps_of_view(g.id) THEN
      UPDATE cindex_internal.generations SET stage = 'listening' WHERE id = g.id;
      PERFORM cindex_internal.move(g.id, 'backfilling');
    ELSIF NOT cindex_internal.has_notes(g.id) AND cindex_internal.is_overdue(g) THEN
      EXECUTE cindex_internal.noting(g, cindex_internal.overdue_groups(g));
    END IF;
  END LOOP;
END $$;
