-- What is kept beside a generation's rows, and must follow when they change outside a window.

-- Deletes those of some audiences of a generation, or of all, that no row has any more.
CREATE OR REPLACE FUNCTION cindex_internal.forget_audiences(g cindex_internal.generations, candidates bigint[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($q$
    DELETE FROM cindex_internal.audiences AS a
    WHERE a.generation = $1 AND ($2 IS NULL OR a.id = ANY ($2)) AND NOT EXISTS (SELECT FROM cindex_internal.%I AS t WHERE t._audience = a.id)
  $q$, cindex_internal.partition_name(g)) USING g.id, candidates;
END $$;

-- Sets a generation's counters and audiences from its rows.
CREATE OR REPLACE FUNCTION cindex_internal.recount(g cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($q$
    UPDATE cindex_internal.generations SET
      documents = (SELECT count(*) FROM %s AS t WHERE t._shown),
      rejected = (SELECT count(*) FROM cindex_internal.rejects WHERE generation = $1),
      set_aside = (SELECT count(*) FROM cindex_internal.set_aside WHERE generation = $1)
    WHERE id = $1
  $q$, cindex_internal.rows_of(g)) USING g.id;
  PERFORM cindex_internal.forget_audiences(g, NULL);
END $$;
