-- Inside jsonb, a decimal that calculates is a number whose scale is 1,100 more than its own. No other number that
-- an expression meets has such a scale: a ledger's numbers are strings, and a longer literal is left to gojq.
-- So a decimal stays one through every function that only moves values about, and the zeros take no room.

CREATE OR REPLACE FUNCTION cindex_internal.jq_number(x jsonb) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT (CASE jsonb_typeof(x) WHEN 'number' THEN x END)::numeric
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_from_decimal(n numeric) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT to_jsonb(n * (1 + 0e-1100))
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_marks_decimal(n numeric) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT (scale(n) BETWEEN 1100 AND 2100) IS TRUE
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_is_decimal(x jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT cindex_internal.jq_marks_decimal(cindex_internal.jq_number(x))
$$;

-- The value of a decimal or an integer, and NULL for a float.
CREATE OR REPLACE FUNCTION cindex_internal.jq_exact(n numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN cindex_internal.jq_marks_decimal(n) THEN round(n, scale(n) - 1100) WHEN scale(n) = 0 THEN n END
$$;

-- A decimal as its string, and anything else as it is.
CREATE OR REPLACE FUNCTION cindex_internal.jq_digits(x jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF cindex_internal.jq_is_decimal(x) THEN
    RETURN to_jsonb(cindex_internal.jq_exact(x::numeric)::text);
  END IF;
  RETURN x;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_too_deep(depth integer) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT depth > 128
$$;

-- jq_digits for a value and all that is inside it. NULL if it is nested too deep.
CREATE OR REPLACE FUNCTION cindex_internal.jq_plain(x jsonb, depth integer) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF cindex_internal.jq_too_deep(depth) THEN
    RETURN NULL;
  ELSIF jsonb_typeof(x) = 'array' THEN
    RETURN (
      SELECT CASE WHEN count(plain) = count(*) THEN coalesce(jsonb_agg(plain ORDER BY n), '[]') END
      FROM jsonb_array_elements(x) WITH ORDINALITY AS elements (element, n), cindex_internal.jq_plain(element, depth + 1) AS plain);
  ELSIF jsonb_typeof(x) = 'object' THEN
    RETURN (
      SELECT CASE WHEN count(plain) = count(*) THEN coalesce(jsonb_object_agg(key, plain), '{}') END
      FROM jsonb_each(x), cindex_internal.jq_plain(value, depth + 1) AS plain);
  END IF;
  RETURN cindex_internal.jq_digits(x);
END $$;
