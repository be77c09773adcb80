-- Streams, and the elements of arrays and objects.

CREATE OR REPLACE FUNCTION cindex_internal.jq_truthy(x jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT x <> 'null' AND x <> 'false'
$$;

-- An array as it is, and NULL for anything else.
CREATE OR REPLACE FUNCTION cindex_internal.jq_array(x jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE jsonb_typeof(x) WHEN 'array' THEN x END
$$;

-- What .[] gives, as an array, and NULL for a scalar.
CREATE OR REPLACE FUNCTION cindex_internal.jq_items(x jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE jsonb_typeof(x) WHEN 'array' THEN x WHEN 'object' THEN jsonb_path_query_array(x, 'strict $.*', '{}', true) END
$$;

-- The stream of an array's elements.
CREATE OR REPLACE FUNCTION cindex_internal.jq_elements(x jsonb) RETURNS jsonb[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN ARRAY(SELECT jsonb_array_elements(x));
END $$;

-- The keys and values of an object, or the indexes and elements of an array, numbered in order.
CREATE OR REPLACE FUNCTION cindex_internal.jq_members(x jsonb) RETURNS TABLE (key jsonb, value jsonb, n bigint)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT to_jsonb(n - 1), value, n
  FROM jsonb_array_elements(cindex_internal.jq_array(x)) WITH ORDINALITY AS elements (value, n)
  UNION ALL
  SELECT to_jsonb(key), value, n
  FROM jsonb_each(CASE jsonb_typeof(x) WHEN 'object' THEN x END) WITH ORDINALITY AS entries (key, value, n)
$$;

-- The values before a stream's error.
CREATE OR REPLACE FUNCTION cindex_internal.jq_values_of(stream jsonb[]) RETURNS jsonb[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT coalesce(stream[:array_position(stream, NULL) - 1], stream)
$$;

-- A stream's error as a stream, which is empty if it has none.
CREATE OR REPLACE FUNCTION cindex_internal.jq_error_of(stream jsonb[]) RETURNS jsonb[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT coalesce(stream[array_position(stream, NULL):array_position(stream, NULL) + 1], '{}')
$$;

-- The array of a stream's values, and NULL if it has an error.
CREATE OR REPLACE FUNCTION cindex_internal.jq_collect(stream jsonb[]) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN array_position(stream, NULL) IS NULL THEN to_jsonb(stream) END
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_only(stream jsonb[]) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE cardinality(stream) WHEN 1 THEN stream[1] END
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_only_error(stream jsonb[]) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF stream[1] IS NOT NULL AND stream[2] IS NOT NULL THEN
    RETURN cindex_internal.jq_raise('the expression gave more than one value');
  END IF;
  RETURN cindex_internal.jq_error_of(stream);
END $$;

-- The stream with the handler's outputs in place of a raised error.
CREATE OR REPLACE FUNCTION cindex_internal.jq_try(stream jsonb[], handler jsonb[]) RETURNS jsonb[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF cindex_internal.jq_is_raised(cindex_internal.jq_error_of(stream)) THEN
    RETURN cindex_internal.jq_values_of(stream) || handler;
  END IF;
  RETURN stream;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_first(stream jsonb[]) RETURNS jsonb[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN CASE WHEN stream[1] IS NULL THEN stream[:2] ELSE stream[:1] END;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_last(stream jsonb[]) RETURNS jsonb[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF array_position(stream, NULL) IS NULL THEN
    RETURN stream[cardinality(stream):];
  END IF;
  RETURN cindex_internal.jq_error_of(stream);
END $$;

-- limit counts down by subtraction while the count is above 0 in jq's order.
CREATE OR REPLACE FUNCTION cindex_internal.jq_limit(count jsonb, stream jsonb[]) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  n numeric := ceil(cindex_internal.jq_double(cindex_internal.jq_number(count)));
BEGIN
  IF jsonb_typeof(count) IN ('null', 'boolean') OR n <= 0 THEN
    RETURN '{}';
  ELSIF n IS NULL THEN
    RETURN cindex_internal.jq_cannot_calculate(count, '-', '1');
  ELSIF n > cardinality(cindex_internal.jq_values_of(stream)) THEN
    RETURN stream;
  END IF;
  RETURN stream[:n::integer];
END $$;

-- any, which stops at true, or all, which stops at false.
CREATE OR REPLACE FUNCTION cindex_internal.jq_quantify(conditions jsonb[], stops_at boolean) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  condition jsonb;
BEGIN
  FOREACH condition IN ARRAY conditions LOOP
    IF condition IS NULL THEN
      RETURN cindex_internal.jq_error_of(conditions);
    ELSIF cindex_internal.jq_truthy(condition) = stops_at THEN
      RETURN ARRAY[to_jsonb(stops_at)];
    END IF;
  END LOOP;
  RETURN ARRAY[to_jsonb(NOT stops_at)];
END $$;
