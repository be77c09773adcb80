-- The one way in which a generation changes its state or its phase.

CREATE TABLE IF NOT EXISTS cindex_internal.moves (
  before text NOT NULL,
  after  text NOT NULL,
  PRIMARY KEY (before, after)
);

DELETE FROM cindex_internal.moves;
INSERT INTO cindex_internal.moves
SELECT before, after FROM (VALUES
  -- A window can leave a generation in any of these, whichever of them it was in.
  ('{backfilling, live, waiting, halted, failed, needs_runtime}', '{backfilling, live, waiting, halted, failed, needs_runtime, gap, removed}'),
  -- No window takes one out of the next three. Only a value, an operator, a reset or a migration does.
  ('{backfilling, needs_parameters}', '{needs_parameters}'),
  ('{needs_parameters, gap}', '{backfilling, removed}'),
  ('{removed}', '{backfilling}'),
  -- The phases.
  ('{building}', '{serving, retired}'),
  ('{serving}', '{retired}'),
  ('{retired}', '{building}')
) AS allowed (befores, afters), unnest(befores::text[]) AS before, unnest(afters::text[]) AS after;

CREATE OR REPLACE FUNCTION cindex_internal.check_move(before text, after text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF NOT EXISTS (SELECT FROM cindex_internal.moves AS m WHERE (m.before, m.after) = ($1, $2)) THEN
    RAISE 'a generation cannot move from % to %', before, after USING ERRCODE = 'check_violation';
  END IF;
  RETURN after;
END $$;

-- A reason is a code with details. Routines test the code, and only describe makes words of it.
CREATE OR REPLACE FUNCTION cindex_internal.reason(code text, details jsonb DEFAULT jsonb_build_object()) RETURNS jsonb
LANGUAGE sql STABLE AS $$ SELECT details || jsonb_build_object('code', code) $$;

CREATE OR REPLACE FUNCTION cindex_internal.move(generation integer, state text, reason jsonb DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  UPDATE cindex_internal.generations AS g
  SET state = cindex_internal.check_move(g.state, move.state), reason = move.reason, attempted_at = clock_timestamp()
  WHERE g.id = generation;
END $$;

-- A retired generation gives no reason, since one can quote a record. Comparisons pass it over, so it notes that one was due.
CREATE OR REPLACE FUNCTION cindex_internal.move_phase(generation integer, phase text) RETURNS void
LANGUAGE sql AS $$
  UPDATE cindex_internal.generations AS g
  SET phase = cindex_internal.check_move(g.phase, $2), blocked = NULL, reason = CASE WHEN $2 <> 'retired' THEN g.reason END,
    promoted = false, restorable = g.restorable OR $2 = 'serving',
    unchecked_after = CASE WHEN $2 = 'retired' AND g.unchecked THEN (
      SELECT coalesce(s.lost_through, -1) FROM cindex_internal.sources AS s WHERE s.name = (cindex_internal.definition_of(g)).source) END
  WHERE g.id = generation
$$;
