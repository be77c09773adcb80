-- Exact arithmetic. A function that gives a number gives NULL for what it refuses.

CREATE OR REPLACE FUNCTION cindex_internal.jq_bounded(n numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN scale(n) <= 1000 AND abs(n) < 1e1000 THEN n END
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_too_long() RETURNS jsonb[]
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT cindex_internal.jq_raise('a decimal has more than 1000 digits before or after its point')
$$;

-- Why a quotient or a remainder is NULL.
CREATE OR REPLACE FUNCTION cindex_internal.jq_division_error(a numeric, b numeric) RETURNS jsonb[]
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN b = 0 THEN cindex_internal.jq_raise('cannot divide ' || a::text || ' by zero') ELSE cindex_internal.jq_too_long() END
$$;

-- a / b, rounded half to even at some places. PostgreSQL's own division would round first.
CREATE OR REPLACE FUNCTION cindex_internal.jq_quotient(a numeric, b numeric, places integer) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  unit CONSTANT numeric := '1e' || -places;
  step CONSTANT numeric := nullif(b, 0) * unit;
  steps CONSTANT numeric := div(a, step);
  twice_left CONSTANT numeric := 2 * abs(a - steps * step);
BEGIN
  RETURN cindex_internal.jq_bounded(unit * (steps + CASE
    WHEN twice_left > abs(step) OR twice_left = abs(step) AND steps % 2 <> 0 THEN trunc(sign(a) * sign(b)) ELSE 0 END));
END $$;

-- The stream of a decimal, or the error for one that is too long.
CREATE OR REPLACE FUNCTION cindex_internal.jq_decimal_stream(n numeric) RETURNS jsonb[]
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
  RETURN CASE WHEN cindex_internal.jq_bounded(n) IS NULL THEN cindex_internal.jq_too_long() ELSE ARRAY[cindex_internal.jq_from_decimal(n)] END;
END $$;

-- Arithmetic on two numbers of which one is a decimal, both as jsonb holds them.
CREATE OR REPLACE FUNCTION cindex_internal.jq_calculate_decimals(a numeric, op text, b numeric) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  x CONSTANT numeric := cindex_internal.jq_exact(a);
  y CONSTANT numeric := cindex_internal.jq_exact(b);
BEGIN
  IF x IS NULL OR y IS NULL THEN
    RETURN cindex_internal.jq_cannot_calculate(to_jsonb(a), op, to_jsonb(b));
  ELSIF greatest(abs(x), abs(y)) >= 1e1000 THEN
    RETURN cindex_internal.jq_too_long();
  ELSIF y = 0 AND op IN ('/', '%') THEN
    RETURN cindex_internal.jq_division_error(x, y);
  END IF;
  RETURN cindex_internal.jq_decimal_stream(CASE op
    WHEN '+' THEN x + y WHEN '-' THEN x - y WHEN '*' THEN x * y WHEN '/' THEN cindex_internal.jq_quotient(x, y, 10) ELSE x % nullif(y, 0) END);
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_promote(x jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF jsonb_typeof(x) <> 'number' OR cindex_internal.jq_is_decimal(x) THEN
    RETURN ARRAY[x];
  END IF;
  RETURN cindex_internal.jq_decimal_stream(x::numeric);
END $$;

-- round(places) or trunc(places).
CREATE OR REPLACE FUNCTION cindex_internal.jq_to_places(x jsonb, places jsonb, direction text) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  n CONSTANT numeric := cindex_internal.jq_exact(cindex_internal.jq_number(x));
  count CONSTANT numeric := cindex_internal.jq_number(places);
BEGIN
  IF n IS NULL THEN
    RETURN cindex_internal.jq_unusable(x, 'decimal');
  ELSIF (scale(count) = 0 AND abs(count) <= 1000) IS NOT TRUE THEN
    RETURN cindex_internal.jq_unusable(places, 'a number of places');
  END IF;
  RETURN cindex_internal.jq_decimal_stream(CASE direction
    WHEN 'round' THEN cindex_internal.jq_quotient(cindex_internal.jq_bounded(n), 1, count::integer) ELSE trunc(cindex_internal.jq_bounded(n), count::integer) END);
END $$;
