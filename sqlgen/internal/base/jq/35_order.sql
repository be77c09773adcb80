-- jq's order: null, false, true, numbers, strings, arrays, objects. jsonb's own differs.

CREATE OR REPLACE FUNCTION cindex_internal.jq_rank(x jsonb) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE jsonb_typeof(x)
    WHEN 'null' THEN 1 WHEN 'boolean' THEN CASE x WHEN 'false' THEN 2 ELSE 3 END
    WHEN 'number' THEN 4 WHEN 'string' THEN 5 WHEN 'array' THEN 6 WHEN 'object' THEN 7
  END
$$;

-- An object is ordered as the pair of its sorted keys and its values in that order.
CREATE OR REPLACE FUNCTION cindex_internal.jq_keys_and_values(x jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN (
    SELECT coalesce(jsonb_build_array(jsonb_agg(key ORDER BY key COLLATE "C")) || jsonb_agg(value ORDER BY key COLLATE "C"), '[]')
    FROM jsonb_each(x));
END $$;

-- Negative, zero or positive, and NULL for values that are nested too deep.
CREATE OR REPLACE FUNCTION cindex_internal.jq_compare(a jsonb, b jsonb, depth integer DEFAULT 0) RETURNS integer
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  outcome integer := cindex_internal.jq_rank(a) - cindex_internal.jq_rank(b);
BEGIN
  IF outcome <> 0 OR a = b THEN
    RETURN outcome;
  ELSIF jsonb_typeof(a) = 'string' THEN
    RETURN CASE WHEN (a ->> 0) COLLATE "C" < (b ->> 0) THEN -1 ELSE 1 END;
  ELSIF (cindex_internal.jq_is_integer(a) OR cindex_internal.jq_is_decimal(a)) AND (cindex_internal.jq_is_integer(b) OR cindex_internal.jq_is_decimal(b)) THEN
    RETURN numeric_cmp(a::numeric, b::numeric);
  ELSIF jsonb_typeof(a) = 'number' THEN
    RETURN btfloat8cmp(cindex_internal.jq_double(a::numeric), cindex_internal.jq_double(b::numeric));
  ELSIF cindex_internal.jq_too_deep(depth) THEN
    RETURN NULL;
  ELSIF jsonb_typeof(a) = 'object' THEN
    a := cindex_internal.jq_keys_and_values(a);
    b := cindex_internal.jq_keys_and_values(b);
  END IF;
  FOR i IN 0..least(jsonb_array_length(a), jsonb_array_length(b)) - 1 LOOP
    outcome := cindex_internal.jq_compare(a -> i, b -> i, depth + 1);
    IF outcome IS DISTINCT FROM 0 THEN
      RETURN outcome;
    END IF;
  END LOOP;
  RETURN jsonb_array_length(a) - jsonb_array_length(b);
END $$;

-- Equality is wider than jsonb's only where two numbers are the same double.
-- It never defers, so below the depth limit numbers must be the same exactly.
CREATE OR REPLACE FUNCTION cindex_internal.jq_equal(a jsonb, b jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN a = b OR (jsonb_typeof(a) <> 'string' AND (cindex_internal.jq_compare(a, b) = 0) IS TRUE);
END $$;

-- Bytes that sort as the value does. NULL if it is too deep, or holds a float so
-- large that it equals several integers, for then there is no such order.
CREATE OR REPLACE FUNCTION cindex_internal.jq_sort_key(x jsonb, depth integer) RETURNS bytea
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  n numeric := cindex_internal.jq_number(x);
  is_float CONSTANT boolean := scale(n) > 0 AND NOT cindex_internal.jq_marks_decimal(n);
  rank bytea := convert_to(cindex_internal.jq_rank(x)::text, 'UTF8');
  -- No key starts with this byte and no string holds it, so a prefix sorts first.
  terminator constant bytea := decode('00', 'hex');
  body text := coalesce(cindex_internal.jq_string(x), '');
BEGIN
  IF cindex_internal.jq_too_deep(depth) OR (is_float AND abs(n) >= 9007199254740991) THEN
    RETURN NULL;
  ELSIF jsonb_typeof(x) IN ('array', 'object') THEN
    x := coalesce(cindex_internal.jq_array(x), cindex_internal.jq_keys_and_values(nullif(x, cindex_internal.jq_array(x))));
    RETURN (
      SELECT CASE WHEN count(key) = count(*) THEN rank || coalesce(string_agg(key, '' ORDER BY i), '') || terminator END
      FROM jsonb_array_elements(x) WITH ORDINALITY AS elements (element, i),
        cindex_internal.jq_sort_key(element, depth + 1) AS key);
  ELSIF n IS NOT NULL THEN
    n := trim_scale(CASE WHEN is_float THEN cindex_internal.jq_float(cindex_internal.jq_double(n)) ELSE n END);
    body := lpad(length(trunc(abs(n))::text)::text, 6, '0') || replace(abs(n)::text, '.', '');
    body := CASE WHEN n < 0 THEN '-' || translate(body, '0123456789', '9876543210') || '~' ELSE body END;
  END IF;
  RETURN rank || convert_to(body, 'UTF8') || terminator;
END $$;

-- sort, unique, min or max of an array, by the keys at the same positions.
CREATE OR REPLACE FUNCTION cindex_internal.jq_order(x jsonb, keys jsonb, operation text) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  sort_keys bytea[] := ARRAY(SELECT cindex_internal.jq_sort_key(jsonb_array_elements(keys), 0));
  sorted jsonb;
BEGIN
  IF array_position(sort_keys, NULL) IS NOT NULL THEN
    RETURN cindex_internal.jq_defer();
  END IF;
  SELECT coalesce(jsonb_agg(element ORDER BY key, n), '[]') INTO sorted
  FROM (
    SELECT element, key, n, row_number() OVER (PARTITION BY key ORDER BY n) AS among_equals
    FROM ROWS FROM (jsonb_array_elements(x), unnest(sort_keys)) WITH ORDINALITY AS elements (element, key, n)
  ) AS ranked
  WHERE operation <> 'unique' OR among_equals = 1;
  RETURN ARRAY[coalesce(CASE operation WHEN 'min' THEN sorted -> 0 WHEN 'max' THEN sorted -> -1 ELSE sorted END, 'null')];
END $$;
