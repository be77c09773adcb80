-- The arithmetic operators on values of any type.

CREATE OR REPLACE FUNCTION cindex_internal.jq_add(a jsonb, b jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  CASE jsonb_typeof(a) || ' ' || jsonb_typeof(b)
    WHEN 'number number' THEN RETURN cindex_internal.jq_calculate(a::numeric, '+', b::numeric);
    WHEN 'string string' THEN RETURN ARRAY[to_jsonb((a ->> 0) || (b ->> 0))];
    WHEN 'array array', 'object object' THEN RETURN ARRAY[a || b];
    ELSE RETURN CASE 'null'::jsonb WHEN a THEN ARRAY[b] WHEN b THEN ARRAY[a] ELSE cindex_internal.jq_cannot_calculate(a, '+', b) END;
  END CASE;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_subtract(a jsonb, b jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF jsonb_typeof(a) = 'number' AND jsonb_typeof(b) = 'number' THEN
    RETURN cindex_internal.jq_calculate(a::numeric, '-', b::numeric);
  ELSIF jsonb_typeof(a) <> 'array' OR jsonb_typeof(b) <> 'array' THEN
    RETURN cindex_internal.jq_cannot_calculate(a, '-', b);
  ELSIF NOT cindex_internal.jq_within_limits(jsonb_array_length(a), 0, jsonb_array_length(b)) THEN
    RETURN cindex_internal.jq_defer();
  END IF;
  RETURN ARRAY[to_jsonb(ARRAY(
    SELECT element FROM jsonb_array_elements(a) WITH ORDINALITY AS elements (element, n)
    WHERE NOT EXISTS (SELECT FROM jsonb_array_elements(b) AS removed WHERE cindex_internal.jq_equal(element, removed))
    ORDER BY n))];
END $$;

-- The deep merge of two objects, and NULL if they are nested too deep.
CREATE OR REPLACE FUNCTION cindex_internal.jq_merge(a jsonb, b jsonb, depth integer) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF cindex_internal.jq_too_deep(depth) THEN
    RETURN NULL;
  END IF;
  RETURN (
    SELECT CASE WHEN count(merged) = count(*) THEN a || b || coalesce(jsonb_object_agg(key, merged), '{}') END
    FROM (
      SELECT key, cindex_internal.jq_merge(a -> key, value, depth + 1) AS merged
      FROM jsonb_each(b)
      WHERE jsonb_typeof(value) = 'object' AND jsonb_typeof(a -> key) = 'object'
      OFFSET 0
    ) AS shared);
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_multiply(a jsonb, b jsonb, repeats integer) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  repeated text := coalesce(cindex_internal.jq_string(a), cindex_internal.jq_string(b));
  times numeric := coalesce(cindex_internal.jq_number(a), cindex_internal.jq_number(b));
  merged jsonb;
BEGIN
  IF jsonb_typeof(a) = 'number' AND jsonb_typeof(b) = 'number' THEN
    RETURN cindex_internal.jq_calculate(a::numeric, '*', b::numeric);
  ELSIF jsonb_typeof(a) = 'object' AND jsonb_typeof(b) = 'object' THEN
    IF cindex_internal.jq_fits(ARRAY[pg_column_size(a), pg_column_size(b)], repeats) THEN
      merged := cindex_internal.jq_merge(a, b, 0);
    END IF;
    RETURN CASE WHEN merged IS NULL THEN cindex_internal.jq_defer() ELSE ARRAY[merged] END;
  ELSIF repeated IS NULL OR times IS NULL OR scale(times) > 0 THEN
    RETURN cindex_internal.jq_cannot_calculate(a, '*', b);
  ELSIF times <= 0 THEN
    RETURN ARRAY['null'::jsonb];
  ELSIF NOT cindex_internal.jq_within_limits(1, greatest(octet_length(repeated), 1) * least(times, 1e9), repeats) THEN
    RETURN cindex_internal.jq_defer();
  END IF;
  RETURN ARRAY[to_jsonb(repeat(repeated, times::integer))];
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_split(x jsonb, separator jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF jsonb_typeof(x) <> 'string' OR jsonb_typeof(separator) <> 'string' THEN
    RETURN cindex_internal.jq_raise('split input and separator must be strings');
  END IF;
  RETURN ARRAY[to_jsonb(string_to_array(x ->> 0, nullif(separator ->> 0, '')))];
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_divide(a jsonb, b jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  CASE jsonb_typeof(a) || ' ' || jsonb_typeof(b)
    WHEN 'number number' THEN RETURN cindex_internal.jq_calculate(a::numeric, '/', b::numeric);
    WHEN 'string string' THEN RETURN cindex_internal.jq_split(a, b);
    ELSE RETURN cindex_internal.jq_cannot_calculate(a, '/', b);
  END CASE;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_remainder(a jsonb, b jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF jsonb_typeof(a) <> 'number' OR jsonb_typeof(b) <> 'number' THEN
    RETURN cindex_internal.jq_cannot_calculate(a, '%', b);
  ELSIF cindex_internal.jq_is_decimal(a) OR cindex_internal.jq_is_decimal(b) THEN
    RETURN cindex_internal.jq_calculate_decimals(a::numeric, '%', b::numeric);
  ELSIF NOT (cindex_internal.jq_is_integer(a) AND cindex_internal.jq_is_integer(b)) THEN
    RETURN cindex_internal.jq_defer();
  ELSIF b = '0' THEN
    RETURN cindex_internal.jq_cannot_calculate(a, '%', b);
  END IF;
  RETURN ARRAY[to_jsonb(a::numeric % b::numeric)];
END $$;
