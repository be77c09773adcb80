-- Keys, indexes and slices.

CREATE OR REPLACE FUNCTION cindex_internal.jq_cannot_index(x jsonb, index jsonb) RETURNS jsonb[]
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT cindex_internal.jq_raise(
    'cannot index ' || cindex_internal.jq_tojson(x) || ' with ' || cindex_internal.jq_tojson(index))
$$;

-- For keys that lead nowhere: JSON null if they leave at null or an absent key, and NULL if at anything else.
CREATE OR REPLACE FUNCTION cindex_internal.jq_absent(x jsonb, keys text[]) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  FOR found_keys IN REVERSE cardinality(keys) - 1..0 LOOP
    CASE coalesce(jsonb_typeof(x #> keys[:found_keys]), 'absent')
      WHEN 'absent' THEN CONTINUE;
      WHEN 'object', 'null' THEN RETURN 'null';
      ELSE RETURN NULL;
    END CASE;
  END LOOP;
  RETURN NULL;
END $$;

-- The value at some keys, or NULL if that is an error. No key may look like an integer.
-- A first key that is null or absent is common enough to be tested inline.
CREATE OR REPLACE FUNCTION cindex_internal.jq_get(x jsonb, VARIADIC keys text[]) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT coalesce(x #> keys, CASE WHEN coalesce(x -> keys[1], 'null') = 'null' AND jsonb_typeof(x) IN ('object', 'null') THEN 'null'
    ELSE cindex_internal.jq_absent(x, keys) END)
$$;

-- jq_get on a field of the record, where NULL stands for JSON null.
CREATE OR REPLACE FUNCTION cindex_internal.jq_field(x jsonb, VARIADIC keys text[]) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT coalesce(x #> keys, CASE WHEN coalesce(x -> keys[1], 'null') = 'null' AND jsonb_typeof(x) IN ('object', 'null') THEN 'null'
    ELSE cindex_internal.jq_absent(coalesce(x, 'null'), keys) END)
$$;

-- Why jq_get or jq_field gave NULL.
CREATE OR REPLACE FUNCTION cindex_internal.jq_get_error(x jsonb, VARIADIC keys text[]) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  key text;
BEGIN
  FOREACH key IN ARRAY keys LOOP
    IF jsonb_typeof(x) <> 'object' THEN
      RETURN cindex_internal.jq_cannot_index(x, to_jsonb(key));
    END IF;
    x := x -> key;
  END LOOP;
  RETURN '{}';
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_slice(x jsonb, low jsonb, high jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  size integer := coalesce(length(cindex_internal.jq_string(x)), jsonb_array_length(cindex_internal.jq_array(x)));
  start numeric := coalesce(cindex_internal.jq_number(low), 0);
  stop numeric := coalesce(cindex_internal.jq_number(high), size);
BEGIN
  IF size IS NULL THEN
    RETURN cindex_internal.jq_unusable(x, 'rangeable (array or string)');
  ELSIF low <> 'null' AND NOT cindex_internal.jq_is_integer(low) THEN
    RETURN cindex_internal.jq_unusable(low, 'integer');
  ELSIF high <> 'null' AND NOT cindex_internal.jq_is_integer(high) THEN
    RETURN cindex_internal.jq_unusable(high, 'integer');
  END IF;
  start := CASE WHEN start < 0 THEN greatest(start + size, 0) ELSE least(start, size) END;
  stop := greatest(start, CASE WHEN stop < 0 THEN stop + size ELSE least(stop, size) END);
  IF jsonb_typeof(x) = 'string' THEN
    RETURN ARRAY[to_jsonb(substr(x ->> 0, start::integer + 1, (stop - start)::integer))];
  END IF;
  RETURN ARRAY[to_jsonb((cindex_internal.jq_elements(x))[start::integer + 1:stop::integer])];
END $$;

-- The positions at which an array holds a run of elements.
CREATE OR REPLACE FUNCTION cindex_internal.jq_positions(x jsonb, run jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  elements jsonb[] := cindex_internal.jq_elements(x);
  size integer := jsonb_array_length(run);
BEGIN
  IF NOT cindex_internal.jq_within_limits(cardinality(elements), 0, size) THEN
    RETURN cindex_internal.jq_defer();
  END IF;
  RETURN ARRAY[to_jsonb(ARRAY(
    SELECT i FROM generate_series(0, cardinality(elements) - size) AS i
    WHERE size > 0 AND cindex_internal.jq_equal(to_jsonb(elements[i + 1:i + size]), run)
    ORDER BY i))];
END $$;

-- What .[index] finds. The stream is empty if it finds nothing.
CREATE OR REPLACE FUNCTION cindex_internal.jq_find(x jsonb, index jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF jsonb_typeof(x) IN ('object', 'null') THEN
    RETURN array_remove(ARRAY[x -> cindex_internal.jq_string(index)], NULL);
  ELSIF jsonb_typeof(x) = 'array' AND cindex_internal.jq_is_integer(index) THEN
    RETURN array_remove(ARRAY[x -> greatest(-1e9, least(index::numeric, 1e9))::integer], NULL);
  ELSIF jsonb_typeof(x) = 'array' AND jsonb_typeof(index) = 'array' THEN
    RETURN cindex_internal.jq_positions(x, index);
  ELSIF jsonb_typeof(x) IN ('array', 'string') AND jsonb_typeof(index) = 'object' THEN
    RETURN cindex_internal.jq_slice(x, coalesce(index -> 'start', 'null'), coalesce(index -> 'end', 'null'));
  END IF;
  RETURN cindex_internal.jq_cannot_index(x, index);
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_index(x jsonb, index jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN coalesce(nullif(cindex_internal.jq_find(x, index), '{}'), ARRAY['null'::jsonb]);
END $$;

-- jq_index at a constant position, inlined for an array.
CREATE OR REPLACE FUNCTION cindex_internal.jq_nth(x jsonb, index jsonb) RETURNS jsonb[]
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE jsonb_typeof(x) WHEN 'array' THEN ARRAY[coalesce(x -> index::integer, 'null')] ELSE cindex_internal.jq_index(x, index) END
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_has(x jsonb, index jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  outcome jsonb[];
BEGIN
  -- A search always gives its positions, so it need not be run.
  IF jsonb_typeof(x) = 'array' AND jsonb_typeof(index) = 'array' THEN
    RETURN ARRAY['true'::jsonb];
  END IF;
  outcome := cindex_internal.jq_find(x, index);
  RETURN CASE cardinality(outcome) WHEN 2 THEN outcome ELSE ARRAY[to_jsonb(cardinality(outcome) = 1)] END;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_getpath(x jsonb, path jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  indexes jsonb := cindex_internal.jq_items(path);
  outcome jsonb[] := ARRAY[x];
BEGIN
  IF indexes IS NULL THEN
    RETURN cindex_internal.jq_not_iterable(path);
  ELSIF cindex_internal.jq_too_deep(jsonb_array_length(indexes)) THEN
    RETURN cindex_internal.jq_defer();
  END IF;
  FOR i IN 0..jsonb_array_length(indexes) - 1 LOOP
    outcome := cindex_internal.jq_index(outcome[1], indexes -> i);
    EXIT WHEN outcome[1] IS NULL;
  END LOOP;
  RETURN outcome;
END $$;
