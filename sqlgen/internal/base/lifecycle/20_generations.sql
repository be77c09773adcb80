-- Starting the generation that a definition and the values of its parameters call for.

-- Attaching a table, unlike creating a partition, does not block readers of the other generations.
CREATE OR REPLACE FUNCTION cindex_internal.add_partition(g cindex_internal.generations) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE TABLE cindex_internal.%I (LIKE %s); ALTER TABLE %2$s ATTACH PARTITION cindex_internal.%1$I FOR VALUES IN (%3$s)',
    cindex_internal.partition_name(g), cindex_internal.object_of(g, 'table'), g.id);
  PERFORM cindex_internal.set_replica_identities();
END $$;

-- Starts filling a definition afresh, beside whatever serves its index now.
CREATE OR REPLACE FUNCTION cindex_internal.begin_generation(d cindex_internal.definitions) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  g cindex_internal.generations;
BEGIN
  PERFORM cindex_internal.move_phase(id, 'retired') FROM cindex_internal.generations WHERE index_name = d.index_name AND phase = 'building';
  INSERT INTO cindex_internal.generations (index_name, definition, phase, parameters)
  VALUES (d.index_name, d.id, 'building', cindex_internal.values_for(d)) RETURNING * INTO g;
  PERFORM cindex_internal.uncover(g.id, -1), cindex_internal.awaits_parameters(g), cindex_internal.declare_rollups(g), cindex_internal.add_partition(g);
  -- With no rows to go on serving, there is nothing to wait for.
  IF NOT EXISTS (
    SELECT FROM cindex_internal.generations WHERE index_name = d.index_name AND phase = 'serving' AND "offset" IS NOT NULL
  ) AND cindex_internal.view_obstacle(g) IS NULL THEN
    PERFORM cindex_internal.publish(g);
  ELSE
    PERFORM cindex_internal.index_while_empty(g, serving) FROM cindex_internal.generations AS serving WHERE (serving.definition, serving.phase) = (d.id, 'serving');
  END IF;
END $$;

-- Has the retired generation that last served a definition with its present values build again, if that is right.
-- It catches up and is compared with the source beside the one that serves, and then swaps like any other.
CREATE OR REPLACE FUNCTION cindex_internal.restore_generation(d cindex_internal.definitions) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  g cindex_internal.generations;
BEGIN
  SELECT * INTO g FROM cindex_internal.generations
  WHERE (definition, phase, parameters) = (d.id, 'retired', cindex_internal.values_for(d)) AND restorable;
  IF NOT FOUND OR NOT cindex_internal.can_go_on(g) THEN
    RETURN false;
  END IF;
  PERFORM cindex_internal.move_phase(g.id, 'building'), cindex_internal.move(g.id, 'backfilling');
  -- The source has all that comes after its cursor, so it needs no rows of the one that serves.
  UPDATE cindex_internal.generations
  SET choice = NULL, blocked_by = NULL, carried_through = coalesce(cindex_internal.inexact_through(id), -1), indexed = -1,
    rewind_to = CASE WHEN rewind_to < "offset" THEN rewind_to END
  WHERE id = g.id RETURNING * INTO g;
  PERFORM cindex_internal.declare_rollups(g);
  PERFORM cindex_internal.rewind_generation(g, g.rewind_to) WHERE g.rewind_to IS NOT NULL;
  PERFORM cindex_internal.compare_soon(d.source, g.id);
  RETURN true;
END $$;

-- Makes sure that a generation follows a definition as it is declared now. True: that took another one.
CREATE OR REPLACE FUNCTION cindex_internal.ensure_generation(d cindex_internal.definitions) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  wanted CONSTANT jsonb := cindex_internal.values_for(d);
  g cindex_internal.generations;
  followed boolean := false;
BEGIN
  FOR g IN UPDATE cindex_internal.generations SET parameters = wanted WHERE definition = d.id AND phase <> 'retired' AND parameters IS NULL RETURNING * LOOP
    PERFORM cindex_internal.move(g.id, 'backfilling');
  END LOOP;
  FOR g IN SELECT * FROM cindex_internal.generations WHERE index_name = d.index_name AND phase <> 'retired' ORDER BY id LOOP
    IF g.definition = d.id AND g.parameters IS NOT DISTINCT FROM wanted AND NOT cindex_internal.lacks_bases(g) THEN
      followed := true;
      PERFORM cindex_internal.awaits_parameters(g), cindex_internal.declare_rollups(g);
    ELSIF g.phase = 'building' THEN
      PERFORM cindex_internal.move_phase(g.id, 'retired');
    END IF;
  END LOOP;
  IF NOT followed THEN
    IF NOT cindex_internal.restore_generation(d) THEN
      PERFORM cindex_internal.begin_generation(d);
    END IF;
  END IF;
  RETURN NOT followed;
END $$;
