-- Comparisons as version 2 has them, which refuse values that only jq's order of types would tell apart.

CREATE OR REPLACE FUNCTION cindex_internal.jq_clashes(number jsonb, other jsonb, ordering boolean) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE jsonb_typeof(other)
    WHEN 'string' THEN cindex_internal.jq_is_decimal(number) OR ordering AND jsonb_typeof(number) = 'number'
    WHEN 'number' THEN cindex_internal.jq_is_decimal(number) AND NOT (cindex_internal.jq_is_integer(other) OR cindex_internal.jq_is_decimal(other))
    ELSE false
  END
$$;

-- Whether comparing two values comes down to a decimal and a string or a float. If they
-- are to be ordered, any number and a string are such a pair. NULL if they are nested too deep.
CREATE OR REPLACE FUNCTION cindex_internal.jq_mismatched(a jsonb, b jsonb, ordering boolean, depth integer) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  outcome boolean;
BEGIN
  IF jsonb_typeof(a) <> jsonb_typeof(b) OR jsonb_typeof(a) NOT IN ('array', 'object') THEN
    RETURN cindex_internal.jq_clashes(a, b, ordering) OR cindex_internal.jq_clashes(b, a, ordering);
  ELSIF cindex_internal.jq_too_deep(depth) THEN
    RETURN NULL;
  ELSIF jsonb_typeof(a) = 'object' THEN
    a := cindex_internal.jq_keys_and_values(a);
    b := cindex_internal.jq_keys_and_values(b);
  END IF;
  FOR i IN 0..least(jsonb_array_length(a), jsonb_array_length(b)) - 1 LOOP
    outcome := cindex_internal.jq_mismatched(a -> i, b -> i, ordering, depth + 1);
    IF outcome IS NOT FALSE OR cindex_internal.jq_compare(a -> i, b -> i) <> 0 THEN
      RETURN outcome;
    END IF;
  END LOOP;
  RETURN false;
END $$;

-- The stream of -1, 0 or 1.
CREATE OR REPLACE FUNCTION cindex_internal.jq_contrast(a jsonb, b jsonb, ordering boolean) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  mismatched CONSTANT boolean := cindex_internal.jq_mismatched(a, b, ordering, 0);
  outcome CONSTANT integer := cindex_internal.jq_compare(a, b);
BEGIN
  IF mismatched THEN
    RETURN cindex_internal.jq_raise(
      format('cannot compare %s with %s: convert both with decimal() or int()', cindex_internal.jq_tojson(a), cindex_internal.jq_tojson(b)));
  ELSIF mismatched IS NULL OR outcome IS NULL THEN
    RETURN cindex_internal.jq_defer();
  END IF;
  RETURN ARRAY[to_jsonb(sign(outcome)::integer)];
END $$;

-- The keys of a sort, unless two that would be neighbours are mismatched.
CREATE OR REPLACE FUNCTION cindex_internal.jq_comparable(keys jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  sorted CONSTANT jsonb := (cindex_internal.jq_order(keys, keys, 'sort'))[1];
BEGIN
  FOR i IN 1..coalesce(jsonb_array_length(sorted), 0) - 1 LOOP
    IF cindex_internal.jq_mismatched(sorted -> (i - 1), sorted -> i, true, 0) THEN
      RETURN cindex_internal.jq_raise('cannot order decimals together with text or floats');
    END IF;
  END LOOP;
  RETURN ARRAY[keys];
END $$;
