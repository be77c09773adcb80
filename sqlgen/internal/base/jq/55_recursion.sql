-- Builtins that descend into a value, or that make long streams.

-- Whether x has anything past the depth limit.
CREATE OR REPLACE FUNCTION cindex_internal.jq_is_deep(x jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT jsonb_path_exists(x, 'strict $.**{129}')
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_holds(a jsonb, b jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  CASE jsonb_typeof(a) || ' ' || jsonb_typeof(b)
    WHEN 'string string' THEN
      RETURN strpos(a ->> 0, b ->> 0) > 0;
    WHEN 'array array' THEN
      RETURN NOT EXISTS (
        SELECT FROM jsonb_array_elements(b) AS wanted
        WHERE NOT EXISTS (SELECT FROM jsonb_array_elements(a) AS held WHERE cindex_internal.jq_holds(held, wanted)));
    WHEN 'object object' THEN
      RETURN NOT EXISTS (SELECT FROM jsonb_each(b) WHERE cindex_internal.jq_holds(a -> key, value) IS NOT TRUE);
    ELSE
      RETURN cindex_internal.jq_equal(a, b);
  END CASE;
END $$;

-- Each part of b can be tried against each part of a, so the limit is on the product of their sizes.
CREATE OR REPLACE FUNCTION cindex_internal.jq_contains(a jsonb, b jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF cindex_internal.jq_is_deep(b) OR pg_column_size(a)::bigint * pg_column_size(b) > 10000000 THEN
    RETURN cindex_internal.jq_defer();
  END IF;
  RETURN ARRAY[to_jsonb(cindex_internal.jq_holds(a, b))];
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_flatten(x jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF cindex_internal.jq_is_deep(x) THEN
    RETURN cindex_internal.jq_defer();
  END IF;
  -- In lax mode [*] opens an array and keeps anything else.
  x := jsonb_path_query_array(x, 'lax $[*]');
  WHILE jsonb_path_exists(x, 'strict $[*] ? (@.type() == "array")') LOOP
    x := jsonb_path_query_array(x, 'lax $[*][*]');
  END LOOP;
  RETURN ARRAY[x];
END $$;

-- flatten with a depth adds its flattened parts, so an array with no parts gives null.
CREATE OR REPLACE FUNCTION cindex_internal.jq_flatten(x jsonb, depth jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  items jsonb[] := cindex_internal.jq_elements(cindex_internal.jq_items(x));
  item jsonb;
  part jsonb[];
  parts jsonb[] := '{}';
BEGIN
  IF cindex_internal.jq_compare(depth, '0') <= 0 THEN
    RETURN ARRAY[x];
  ELSIF items IS NULL THEN
    RETURN cindex_internal.jq_not_iterable(x);
  ELSIF cindex_internal.jq_is_deep(x) THEN
    RETURN cindex_internal.jq_defer();
  END IF;
  FOREACH item IN ARRAY items LOOP
    part := ARRAY[jsonb_build_array(item)];
    IF jsonb_typeof(item) = 'array' THEN
      part := cindex_internal.jq_subtract(depth, '1');
      part := coalesce(cindex_internal.jq_flatten(item, part[1]), part);
    END IF;
    IF part[1] IS NULL THEN
      RETURN part;
    END IF;
    parts := array_append(parts, part[1]);
  END LOOP;
  RETURN cindex_internal.jq_add(to_jsonb(parts));
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_recurse(x jsonb, repeats integer) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  parts jsonb[];
BEGIN
  IF cindex_internal.jq_within_limits(1, pg_column_size(x), repeats) AND NOT cindex_internal.jq_is_deep(x) THEN
    parts := ARRAY(SELECT jsonb_path_query(x, 'strict $.**'));
  END IF;
  IF cindex_internal.jq_within_limits(cardinality(parts), pg_column_size(parts), repeats) THEN
    RETURN parts;
  END IF;
  RETURN cindex_internal.jq_defer();
END $$;

-- The pair [path, value] for everything below x, a parent before its children.
CREATE OR REPLACE FUNCTION cindex_internal.jq_paths(x jsonb, repeats integer) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  parts jsonb[] := cindex_internal.jq_recurse(x, repeats);
BEGIN
  -- Each path repeats the keys above it, so paths can be far larger than x.
  IF parts[1] IS NULL OR cardinality(parts)::bigint * pg_column_size(x) * repeats > 50000000 THEN
    RETURN cindex_internal.jq_defer();
  END IF;
  parts := ARRAY(
    WITH RECURSIVE below (path, value, place) AS (
      SELECT '[]'::jsonb, x, '{}'::bigint[]
      UNION ALL
      SELECT below.path || member.key, member.value, below.place || member.n
      FROM below, cindex_internal.jq_members(below.value) AS member
    )
    SELECT jsonb_build_array(path, value) FROM below WHERE path <> '[]' ORDER BY place);
  RETURN CASE
    WHEN cindex_internal.jq_within_limits(1, pg_column_size(parts), repeats) THEN parts
    ELSE cindex_internal.jq_defer()
  END;
END $$;

-- range adds its step again and again, so floats drift as they do in jq.
CREATE OR REPLACE FUNCTION cindex_internal.jq_range(start jsonb, stop jsonb, step jsonb, repeats integer) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  direction integer := sign(cindex_internal.jq_compare(step, '0'));
  low numeric := cindex_internal.jq_number(start);
  high numeric := cindex_internal.jq_number(stop);
  stride numeric := cindex_internal.jq_number(step);
  outputs jsonb[] := '{}';
BEGIN
  IF cindex_internal.jq_compare(start, stop) = 0 OR direction * cindex_internal.jq_compare(start, stop) > 0 THEN
    RETURN outputs;
  ELSIF num_nulls(low, high, stride) > 0 OR direction = 0 OR greatest(abs(low), abs(high), abs(stride)) > 1e30
    OR NOT cindex_internal.jq_within_limits(ceil((high - low) / nullif(stride, 0)), 0, repeats)
  THEN
    RETURN cindex_internal.jq_defer();
  ELSIF scale(low) + scale(high) + scale(stride) = 0 THEN
    RETURN ARRAY(SELECT to_jsonb(generate_series(low, high - direction, stride)));
  END IF;
  WHILE direction * cindex_internal.jq_compare(start, stop) < 0 LOOP
    outputs := array_append(outputs, start);
    start := (cindex_internal.jq_add(start, step))[1];
    IF start IS NULL OR NOT cindex_internal.jq_within_limits(cardinality(outputs), 0, repeats) THEN
      RETURN cindex_internal.jq_defer();
    END IF;
  END LOOP;
  RETURN outputs;
END $$;
