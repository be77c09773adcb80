-- Which generations must take over together, so that no view stops while it moves to new versions of its inputs.

-- The new generations of the views that would stop if a generation took over without them.
CREATE OR REPLACE FUNCTION cindex_internal.awaited_views(n cindex_internal.generations) RETURNS SETOF cindex_internal.generations
LANGUAGE sql STABLE AS $$
  SELECT DISTINCT ON (next.id) next.* FROM cindex_internal.own_states AS old
  JOIN cindex_internal.view_inputs AS i ON i.input = old.id
  JOIN cindex_internal.generations AS v ON v.id = i.generation AND v.phase = 'serving'
  JOIN cindex_internal.generations AS next ON next.index_name = v.index_name AND next.phase = 'building'
  WHERE (old.index_name, old.phase) = (n.index_name, 'serving') AND old.current AND NOT n.promoted AND NOT cindex_internal.is_spent(v.index_name)
$$;

-- Those of some ready generations, and of the views that are ready, that need wait for no other.
CREATE OR REPLACE FUNCTION cindex_internal.without_waiting(ready integer[]) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
  held integer[];
BEGIN
  ready := ready || ARRAY(
    SELECT g.id FROM cindex_internal.generations AS g JOIN cindex_internal.effective_states AS e USING (id)
    WHERE g.objects IS NOT NULL AND g.phase = 'building' AND g.blocked IS NULL AND (e.current AND NOT cindex_internal.paused(g) OR cindex_internal.is_spent(g.index_name)));
  LOOP
    held := ARRAY(
      SELECT n.id FROM cindex_internal.generations AS n
      WHERE n.id = ANY (ready) AND (EXISTS (SELECT FROM cindex_internal.awaited_views(n) AS v WHERE v.id <> ALL (ready))
        OR NOT cindex_internal.is_spent(n.index_name) AND EXISTS (
          SELECT FROM cindex_internal.view_inputs AS i JOIN cindex_internal.generations AS x ON x.id = i.input
          WHERE i.generation = n.id AND x.phase <> 'serving' AND x.id <> ALL (ready))));
    EXIT WHEN cardinality(held) = 0;
    ready := ARRAY(SELECT unnest(ready) EXCEPT SELECT unnest(held));
  END LOOP;
  RETURN ready;
END $$;

-- What a new version that has caught up is waiting for, in words, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.describe_wait(generation_id integer) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT format('it takes over together with the new version of view %s. `cindex promote %s` goes on without that, and the view stops until it is ready',
    min(v.index_name), n.index_name)
  FROM cindex_internal.generations AS n, cindex_internal.awaited_views(n) AS v WHERE n.id = generation_id GROUP BY n.index_name
$$;

-- The same as its owner, for the readers of cindex._status.
CREATE OR REPLACE FUNCTION cindex_internal.awaited_text(generation_id integer) RETURNS text
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp RETURN cindex_internal.describe_wait(generation_id);

GRANT EXECUTE ON FUNCTION cindex_internal.awaited_text TO PUBLIC;
