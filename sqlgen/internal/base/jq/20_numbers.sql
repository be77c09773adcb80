-- jq has exact integers and doubles. In jsonb a double is a number with a fraction digit.

CREATE OR REPLACE FUNCTION cindex_internal.jq_is_integer(x jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT (scale(cindex_internal.jq_number(x)) = 0) IS TRUE
$$;

-- The nearest double. The cast alone raises on overflow and underflow.
CREATE OR REPLACE FUNCTION cindex_internal.jq_double(n numeric) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF abs(n) > 1.7976931348623158e308 THEN
    RETURN sign(n)::float8 * 'Infinity';
  ELSIF abs(n) < 2.4703282292062328e-324 THEN
    RETURN 0;
  END IF;
  RETURN n::float8;
END $$;

-- The shortest digits that read back as f, with a fraction digit.
CREATE OR REPLACE FUNCTION cindex_internal.jq_float(f float8) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET extra_float_digits = 1 AS $$
DECLARE
  n numeric := f::text::numeric;
  shorter numeric;
BEGIN
  -- PostgreSQL passes over digits that lie exactly halfway to the next double, such as 1e23.
  IF abs(n) > 9e15 THEN
    FOR digits IN 15..16 LOOP
      shorter := round(n, digits - length(trunc(abs(n))::text));
      IF cindex_internal.jq_double(shorter) = f THEN
        RETURN shorter + 0.0;
      END IF;
    END LOOP;
  END IF;
  RETURN n + 0.0;
END $$;

-- Arithmetic on two numbers. It defers before a double could overflow or underflow.
CREATE OR REPLACE FUNCTION cindex_internal.jq_calculate(a numeric, op text, b numeric) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  x float8;
  y float8;
BEGIN
  IF cindex_internal.jq_marks_decimal(a) OR cindex_internal.jq_marks_decimal(b) THEN
    RETURN cindex_internal.jq_calculate_decimals(a, op, b);
  ELSIF scale(a) = 0 AND scale(b) = 0 AND op <> '/' THEN
    IF greatest(abs(a), abs(b)) >= 1e499 THEN
      RETURN cindex_internal.jq_defer();
    END IF;
    RETURN ARRAY[to_jsonb(CASE op WHEN '+' THEN a + b WHEN '-' THEN a - b ELSE a * b END)];
  END IF;
  IF greatest(abs(a), abs(b)) > 1e150 OR least(nullif(abs(a), 0), nullif(abs(b), 0)) < 1e-150 OR (op = '/' AND b = 0) THEN
    RETURN cindex_internal.jq_defer();
  END IF;
  x := a;
  y := b;
  RETURN ARRAY[to_jsonb(cindex_internal.jq_float(
    CASE op WHEN '+' THEN x + y WHEN '-' THEN x - y WHEN '*' THEN x * y ELSE x / nullif(y, 0) END))];
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_negate(x jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF jsonb_typeof(x) <> 'number' THEN
    RETURN cindex_internal.jq_unusable(x, 'number');
  END IF;
  RETURN ARRAY[to_jsonb(-x::numeric)];
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_abs(x jsonb) RETURNS jsonb[]
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN cindex_internal.jq_number(x) >= 0 THEN ARRAY[x] ELSE cindex_internal.jq_negate(x) END
$$;

-- The length of a number. The least Int64 wraps round to itself, as it does in jaq.
CREATE OR REPLACE FUNCTION cindex_internal.jq_magnitude(n numeric) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF scale(n) > 0 THEN
    RETURN cindex_internal.jq_calculate(abs(n), '+', 0);
  END IF;
  RETURN ARRAY[to_jsonb(CASE n WHEN -9223372036854775808 THEN n ELSE abs(n) END)];
END $$;

-- floor, ceil or round. Below 2^52 a double's shortest digits round as the double does.
CREATE OR REPLACE FUNCTION cindex_internal.jq_to_whole(x jsonb, direction text) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  n numeric := cindex_internal.jq_number(x);
BEGIN
  IF n IS NULL THEN
    RETURN cindex_internal.jq_unusable(x, 'number');
  ELSIF scale(n) = 0 THEN
    RETURN ARRAY[x];
  ELSIF cindex_internal.jq_is_decimal(x) THEN
    RETURN cindex_internal.jq_decimal_stream(CASE direction WHEN 'floor' THEN floor(n) WHEN 'ceil' THEN ceil(n) ELSE cindex_internal.jq_quotient(n, 1, 0) END);
  ELSIF abs(n) >= 9e18 THEN
    RETURN cindex_internal.jq_defer();
  ELSIF abs(n) >= 4503599627370496 THEN
    RETURN ARRAY[to_jsonb(n::float8::bigint)];
  END IF;
  n := cindex_internal.jq_float(cindex_internal.jq_double(n));
  RETURN ARRAY[to_jsonb(CASE direction WHEN 'floor' THEN floor(n) WHEN 'ceil' THEN ceil(n) ELSE round(n) END)];
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_floor(x jsonb) RETURNS jsonb[]
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT cindex_internal.jq_to_whole(x, 'floor')
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_ceil(x jsonb) RETURNS jsonb[]
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT cindex_internal.jq_to_whole(x, 'ceil')
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_round(x jsonb) RETURNS jsonb[]
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT cindex_internal.jq_to_whole(x, 'round')
$$;
