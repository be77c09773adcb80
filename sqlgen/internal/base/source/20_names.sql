-- Which templates and choices the open source knows. PQS learns a name with its package, and until then raises on it while planning.

-- This changes when the source is dropped and made again, or the PQS that it is a copy of.
CREATE OR REPLACE FUNCTION cindex_internal.type_oid() RETURNS oid
LANGUAGE sql STABLE AS $$ SELECT coalesce(to_regtype('__cindex_copy'), to_regtype('contract'))::oid $$;

-- PQS gives this error no code of its own.
CREATE OR REPLACE FUNCTION cindex_internal.says_unknown_name(message text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT starts_with(message, 'Identifier not found') $$;

-- Those of the names that one of the source's functions takes.
CREATE OR REPLACE FUNCTION cindex_internal.known_names(records text, names text[]) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
  known text[] := ARRAY[]::text[];
  name text;
BEGIN
  FOREACH name IN ARRAY names LOOP
    BEGIN
      EXECUTE format('SELECT FROM %I(%L, NULL, NULL) LIMIT 0', records, name);
      known := known || name;
    EXCEPTION WHEN raise_exception THEN
      IF NOT cindex_internal.says_unknown_name(SQLERRM) THEN
        RAISE;
      END IF;
    END;
  END LOOP;
  RETURN known;
END $$;

-- The same, without asking for those that a window has found in the source as it is now.
CREATE OR REPLACE FUNCTION cindex_internal.names_there(source_name text, records text, names text[]) RETURNS text[]
LANGUAGE plpgsql AS $$
BEGIN
  IF names <@ ARRAY(
    SELECT unnest(g.known_names) FROM cindex_internal.generations_of(source_name) AS g, cindex_internal.sources AS s
    WHERE s.name = source_name AND s.type_oid = cindex_internal.type_oid())
  THEN
    RETURN names;
  END IF;
  RETURN CASE WHEN names IS NOT NULL THEN cindex_internal.known_names(records, names) END;
END $$;

-- The names that PQS knew when the calling statement was planned. It is IMMUTABLE so that
-- it runs then: PQS skips the other partitions only for a name that is a constant.
-- No routine that indexes share may call it, since that routine's plan would keep the first answer.
CREATE OR REPLACE FUNCTION cindex_internal.planned_names() RETURNS text[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN current_setting('cindex.known_names');
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.known_or_other(name text, known text[]) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT CASE WHEN name = ANY (known) THEN name ELSE known[1] END $$;

-- Stops a kept plan that would miss the records of a name. advance then drops the session's plans.
CREATE OR REPLACE FUNCTION cindex_internal.plan_covers(planned text[], known text[]) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF NOT planned @> known THEN
    RAISE 'PQS has learnt a name since this connection planned its read' USING ERRCODE = 'serialization_failure';
  END IF;
  RETURN true;
END $$;
