-- Builtins on arrays and objects.

CREATE OR REPLACE FUNCTION cindex_internal.jq_length(x jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  CASE jsonb_typeof(x)
    WHEN 'null' THEN RETURN ARRAY['0'::jsonb];
    WHEN 'boolean' THEN RETURN cindex_internal.jq_raise(x::text || ' has no length');
    WHEN 'number' THEN RETURN cindex_internal.jq_magnitude(x::numeric);
    WHEN 'string' THEN RETURN ARRAY[to_jsonb(length(x ->> 0))];
    ELSE RETURN ARRAY[to_jsonb(jsonb_array_length(cindex_internal.jq_items(x)))];
  END CASE;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_keys_unsorted(x jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF jsonb_typeof(x) NOT IN ('array', 'object') THEN
    RETURN cindex_internal.jq_not_iterable(x);
  END IF;
  RETURN ARRAY[to_jsonb(ARRAY(SELECT key FROM cindex_internal.jq_members(x) ORDER BY n))];
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_keys(x jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF jsonb_typeof(x) <> 'object' THEN
    RETURN cindex_internal.jq_keys_unsorted(x);
  END IF;
  RETURN ARRAY[to_jsonb(ARRAY(SELECT key FROM jsonb_object_keys(x) AS key ORDER BY key COLLATE "C"))];
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_to_entries(x jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF jsonb_typeof(x) NOT IN ('array', 'object') THEN
    RETURN cindex_internal.jq_not_iterable(x);
  END IF;
  RETURN ARRAY[to_jsonb(ARRAY(
    SELECT jsonb_build_object('key', key, 'value', value) FROM cindex_internal.jq_members(x) ORDER BY n))];
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_from_entries(x jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  entries jsonb := cindex_internal.jq_items(x);
  bad jsonb;
BEGIN
  IF entries IS NULL THEN
    RETURN cindex_internal.jq_not_iterable(x);
  END IF;
  SELECT entry INTO bad FROM jsonb_array_elements(entries) WITH ORDINALITY AS each (entry, n)
  WHERE jsonb_typeof(entry -> 'key') IS DISTINCT FROM 'string'
  ORDER BY n LIMIT 1;
  IF jsonb_typeof(bad) IN ('object', 'null') THEN
    RETURN cindex_internal.jq_defer();
  ELSIF bad IS NOT NULL THEN
    RETURN cindex_internal.jq_cannot_index(bad, '"key"');
  END IF;
  RETURN ARRAY(
    SELECT coalesce(jsonb_object_agg(entry ->> 'key', entry -> 'value' ORDER BY n), '{}')
    FROM jsonb_array_elements(entries) WITH ORDINALITY AS each (entry, n));
END $$;

-- The end of map_values. There is one array of outputs for each member of x.
CREATE OR REPLACE FUNCTION cindex_internal.jq_replace_values(x jsonb, outputs jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF jsonb_typeof(x) <> 'object' THEN
    RETURN jsonb_path_query_array(outputs, 'strict $[*][*]', '{}', true);
  END IF;
  RETURN (
    SELECT coalesce(jsonb_object_agg(key, output -> 0), '{}')
    FROM ROWS FROM (jsonb_object_keys(x), jsonb_array_elements(outputs)) AS members (key, output)
    WHERE key IS NOT NULL AND output <> '[]');
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_reverse(x jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF jsonb_typeof(x) <> 'array' THEN
    RETURN cindex_internal.jq_unusable(x, 'array');
  END IF;
  RETURN ARRAY[to_jsonb(ARRAY(SELECT value FROM cindex_internal.jq_members(x) ORDER BY n DESC))];
END $$;

-- The builtin add. Strings, arrays and objects are joined in one pass, as far as their type lasts.
CREATE OR REPLACE FUNCTION cindex_internal.jq_add(x jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  terms jsonb[] := array_remove(cindex_internal.jq_elements(cindex_internal.jq_items(x)), 'null');
  kind text := jsonb_typeof(terms[1]);
  done integer := least(cardinality(terms), 1);
  total jsonb[] := ARRAY[coalesce(terms[1], 'null')];
  term jsonb;
BEGIN
  IF terms IS NULL THEN
    RETURN cindex_internal.jq_not_iterable(x);
  ELSIF kind IN ('string', 'array', 'object') THEN
    SELECT coalesce(min(n) - 1, cardinality(terms)) INTO done
    FROM unnest(terms) WITH ORDINALITY AS each (value, n) WHERE jsonb_typeof(value) <> kind;
    total := ARRAY[CASE kind
      WHEN 'string' THEN (
        SELECT to_jsonb(string_agg(value ->> 0, '' ORDER BY n)) FROM unnest(terms[:done]) WITH ORDINALITY AS each (value, n))
      WHEN 'array' THEN jsonb_path_query_array(to_jsonb(terms[:done]), 'strict $[*][*]', '{}', true)
      ELSE (
        SELECT coalesce(jsonb_object_agg(key, value ORDER BY n), '{}')
        FROM unnest(terms[:done]) WITH ORDINALITY AS each (object, n), jsonb_each(object))
    END];
  END IF;
  FOREACH term IN ARRAY terms[done + 1:] LOOP
    total := cindex_internal.jq_add(total[1], term);
    EXIT WHEN total[1] IS NULL;
  END LOOP;
  RETURN total;
END $$;

-- join makes strings of the elements, slices off the last, and adds the separator to the rest. Its errors show those steps.
CREATE OR REPLACE FUNCTION cindex_internal.jq_join(x jsonb, separator jsonb, repeats integer) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  glue text := coalesce(cindex_internal.jq_string(separator), '');
BEGIN
  IF jsonb_typeof(x) = 'object' THEN
    SELECT coalesce(jsonb_object_agg(key, cindex_internal.jq_tostring(value)), '{}') INTO x FROM jsonb_each(x);
    RETURN cindex_internal.jq_unusable(x, 'rangeable (array or string)');
  ELSIF jsonb_typeof(x) <> 'array' THEN
    RETURN cindex_internal.jq_not_iterable(x);
  ELSIF jsonb_array_length(x) > 1 AND jsonb_typeof(separator) NOT IN ('string', 'null') THEN
    RETURN cindex_internal.jq_cannot_calculate(to_jsonb(cindex_internal.jq_tostring(x -> 0)), '+', separator);
  ELSIF NOT cindex_internal.jq_within_limits(1, pg_column_size(x) + jsonb_array_length(x)::bigint * octet_length(glue), repeats) THEN
    RETURN cindex_internal.jq_defer();
  END IF;
  RETURN ARRAY(
    SELECT to_jsonb(coalesce(string_agg(cindex_internal.jq_tostring(element), glue ORDER BY n), ''))
    FROM jsonb_array_elements(x) WITH ORDINALITY AS elements (element, n));
END $$;
