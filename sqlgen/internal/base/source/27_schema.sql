-- Whether the open source is one that this cindex can read.

-- Why it is not, or NULL. A newer revision is read while its functions are the last ones that were known or accepted. With none of those, they need only known names.
CREATE OR REPLACE FUNCTION cindex_internal.schema_obstacle(s cindex_internal.sources, accept boolean DEFAULT false) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
  features record;
  seen record;
  newer integer;
BEGIN
  IF to_regclass('__cindex_copy') IS NOT NULL THEN
    RETURN (SELECT cindex_internal.reason('copy_stopped', jsonb_build_object('message', c.obstacle)) FROM __cindex_copy AS c WHERE c.obstacle IS NOT NULL);
  END IF;
  SELECT * INTO features FROM (
{features}
  ) AS f;
  IF features.misfit THEN
    RETURN cindex_internal.unreadable('it has contracts on several synchronizers, in a form that this cindex does not know', 'Upgrade cindex.');
  ELSIF NOT features.has_revision THEN
    RETURN NULL;
  END IF;
  newer := (
{newer}
  );
  SELECT * INTO seen FROM (
{functions}
  ) AS f;
  IF newer IS NOT NULL AND NOT accept AND coalesce(seen.digest <> s.functions, seen.unknown IS NOT NULL) THEN
    RETURN cindex_internal.reason('unknown_schema', jsonb_build_object('revision', newer, 'unknown', seen.unknown));
  END IF;
  UPDATE cindex_internal.sources AS x SET functions = seen.digest WHERE x.name = s.name AND x.functions IS DISTINCT FROM seen.digest;
  RETURN NULL;
END $$;

-- A copy of a PQS holds only what the indexes asked for. This stops a generation that would look complete and not be.
CREATE OR REPLACE FUNCTION cindex_internal.awaits_copy(g cindex_internal.generations, d cindex_internal.definitions) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  IF to_regclass('__cindex_copy') IS NULL THEN
    RETURN false;
  END IF;
  PERFORM cindex_internal.move(g.id, 'waiting', cindex_internal.reason('not_copied')) WHERE NOT EXISTS (
    SELECT FROM __cindex_copy AS c WHERE c.whole ? (cindex_internal.records_of(d) || ' *')
      OR c.whole ?& ARRAY(SELECT cindex_internal.records_of(d) || ' ' || unnest(coalesce(d.names, ARRAY['*']))));
  RETURN FOUND;
END $$;
