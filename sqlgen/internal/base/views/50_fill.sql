-- Filling a stored view, or catching up after more changes than a window should take on. Each step is one transaction.

-- Whether a view that has stopped is due for another try.
CREATE OR REPLACE FUNCTION cindex_internal.may_retry(g cindex_internal.generations, retry_before timestamptz) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT g.attempted_at < retry_before OR EXISTS (SELECT FROM cindex_internal.noted_groups WHERE generation = g.id AND id > (g.reason ->> 'noted')::bigint)
$$;

CREATE OR REPLACE FUNCTION cindex_internal.noted_count(generation_id integer) RETURNS bigint
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN (SELECT coalesce(sum(size), 0) FROM cindex_internal.noted_groups WHERE generation = generation_id);

GRANT EXECUTE ON FUNCTION cindex_internal.noted_count TO PUBLIC;

-- The first of a generation's notes, with about so many groups.
CREATE OR REPLACE FUNCTION cindex_internal.first_notes(generation_id integer, most bigint) RETURNS bigint[]
LANGUAGE sql STABLE AS $$
  SELECT array_agg(id) FROM (SELECT id, sum(size) OVER (ORDER BY id) - size AS before FROM cindex_internal.noted_groups WHERE generation = generation_id) AS n
  WHERE before < most
$$;

-- Takes one step. Beginning to listen, and going live, hold the catalog alone: a window that is under way would miss either.
CREATE OR REPLACE FUNCTION cindex_internal.fill_step(seen cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  step CONSTANT integer := 10000;
  noted CONSTANT bigint := cindex_internal.noted_count(seen.id);
  last CONSTANT boolean := seen.stage = 'filled' AND seen.state = 'backfilling' AND noted <= step;
  g cindex_internal.generations;
BEGIN
  PERFORM cindex_internal.lock_catalog(seen.stage = 'bound' OR last);
  SELECT * INTO g FROM cindex_internal.generations WHERE (id, state, stage) = (seen.id, seen.state, seen.stage) AND phase <> 'retired' FOR NO KEY UPDATE;
  IF NOT FOUND OR NOT cindex_internal.can_update(g) THEN
    RETURN;
  ELSIF (CASE g.state WHEN 'halted' THEN cindex_internal.try_groups(g, ARRAY[g.reason -> 'values']) IS NULL ELSE g.state = 'failed' END) THEN
    PERFORM cindex_internal.move(g.id, 'backfilling');
  ELSIF g.state = 'halted' THEN
    PERFORM cindex_internal.halt_view(g, ARRAY[g.reason -> 'values'], g.reason ->> 'error');
  ELSIF g.stage = 'bound' THEN
    UPDATE cindex_internal.generations SET stage = 'listening' WHERE id = g.id;
    PERFORM cindex_internal.listen();
  ELSIF g.stage = 'listening' THEN
    EXECUTE cindex_internal.noting(g, 'TABLE ' || cindex_internal.object(g.objects, 'groups'));
    UPDATE cindex_internal.generations SET stage = 'filling', groups = cindex_internal.noted_count(id),
      lacking = CASE WHEN (cindex_internal.definition_of(g)).plan -> 'view' ? 'reads_missing' THEN cindex_internal.gaps_of_view(id) END
    WHERE id = g.id;
  ELSIF last THEN
    IF cindex_internal.update_view(g, cindex_internal.first_notes(g.id, 9223372036854775807), true, false) THEN
      PERFORM cindex_internal.move(g.id, 'live');
    END IF;
  ELSIF g.stage = 'filled' AND noted > 5 * step THEN
    -- Running totals are cheaper to set once at the end.
    UPDATE cindex_internal.generations SET stage = 'filling', groups = noted WHERE id = g.id;
  ELSIF cindex_internal.update_view(g, cindex_internal.first_notes(g.id, step), false, false) AND g.stage = 'filling' AND noted <= step THEN
    EXECUTE coalesce('SELECT ' || cindex_internal.object(g.objects, 'total') || '()', 'SELECT');
    UPDATE cindex_internal.feeds SET generation = NULL WHERE generation = g.id;
    UPDATE cindex_internal.generations SET stage = 'filled' WHERE id = g.id;
  END IF;
  PERFORM cindex_internal.follow_changes();
END $$;

-- Takes a step for the first view, among some names or all, that has one to take. False: none has.
CREATE OR REPLACE FUNCTION cindex_internal.fill_view(names text[], retry_before timestamptz) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  g cindex_internal.generations;
BEGIN
  FOR g IN
    SELECT * FROM cindex_internal.generations
    WHERE stage IS NOT NULL AND phase <> 'retired' AND state IN ('backfilling', 'halted', 'failed') AND coalesce(index_name = ANY (names), true) ORDER BY id
  LOOP
    IF (g.state = 'backfilling' OR cindex_internal.may_retry(g, retry_before)) AND cindex_internal.can_update(g) THEN
      BEGIN
        PERFORM cindex_internal.fill_step(g);
      EXCEPTION
        WHEN transaction_rollback OR lock_not_available THEN RAISE;
        WHEN OTHERS THEN PERFORM cindex_internal.move(g.id, 'failed', cindex_internal.reason('error', jsonb_build_object('message', SQLERRM)));
      END;
      RETURN true;
    END IF;
  END LOOP;
  RETURN false;
END $$;

-- Some names, and those of all that views tie them to. A view is right only when its inputs advance together.
CREATE OR REPLACE FUNCTION cindex_internal.with_tied(names text[]) RETURNS text[]
LANGUAGE sql STABLE STRICT AS $$
  WITH RECURSIVE ties AS (
    SELECT v.index_name AS reader, x.index_name AS input FROM cindex_internal.view_inputs AS i
    JOIN cindex_internal.generations AS v ON v.id = i.generation JOIN cindex_internal.generations AS x ON x.id = i.input
    WHERE v.phase <> 'retired' AND v.state <> 'removed'
  ), reached (name) AS (
    SELECT unnest(names) UNION SELECT CASE name WHEN reader THEN input ELSE reader END FROM reached JOIN ties ON name IN (reader, input)
  )
  SELECT array_agg(name) FROM reached
$$;
