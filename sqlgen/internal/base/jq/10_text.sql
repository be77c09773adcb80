-- The jq_ functions are what generated SQL calls to compute jq expressions.
-- None of them raises, whatever it is given.
--
-- A stream is a jsonb[] of outputs in which a NULL element is an error. The next
-- element is the raised value, or NULL to defer the record to gojq, and the rest
-- is ignored. A function that can fail in several ways gives a stream of at most
-- one value. One that fails in a single way gives NULL.
--
-- Functions in LANGUAGE sql with one expression are there for the planner to
-- inline, which STRICT or SET would prevent. An arm of a CASE can be evaluated
-- while planning, so a cast is made safe by guarding its argument.

-- Compact JSON. Escapes are set aside as control characters, which jsonb never
-- prints raw, so that every second piece between quotes is outside a string.
CREATE OR REPLACE FUNCTION cindex_internal.jq_tojson(x jsonb) RETURNS text
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  printed text := replace(x::text, chr(127), E'\\u007f');
BEGIN
  IF octet_length(printed) > 1100 AND strpos(printed, repeat('0', 1100)) > 0 THEN
    printed := replace(coalesce(cindex_internal.jq_plain(x, 0), x)::text, chr(127), E'\\u007f');
  END IF;
  IF jsonb_typeof(x) NOT IN ('array', 'object') THEN
    RETURN printed;
  END IF;
  printed := replace(replace(printed, E'\\\\', chr(1)), E'\\"', chr(2));
  SELECT string_agg(CASE WHEN n % 2 = 1 THEN replace(piece, ' ', '') ELSE piece END, '"' ORDER BY n)
  INTO printed
  FROM string_to_table(printed, '"') WITH ORDINALITY AS pieces (piece, n);
  RETURN replace(replace(printed, chr(2), E'\\"'), chr(1), E'\\\\');
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_tostring(x jsonb) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE jsonb_typeof(x) WHEN 'string' THEN x ->> 0 ELSE cindex_internal.jq_tojson(x) END
$$;

-- The text of a string, and NULL for anything else.
CREATE OR REPLACE FUNCTION cindex_internal.jq_string(x jsonb) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE jsonb_typeof(x) WHEN 'string' THEN x ->> 0 END
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_startswith(s text, prefix text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT starts_with(s, prefix)
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_endswith(s text, suffix text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT right(s, length(suffix)) = suffix
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_ltrimstr(s text, prefix text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE starts_with(s, prefix) WHEN true THEN substr(s, length(prefix) + 1) WHEN false THEN s END
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_rtrimstr(s text, suffix text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE cindex_internal.jq_endswith(s, suffix)
    WHEN true THEN left(s, length(s) - length(suffix))
    WHEN false THEN s
  END
$$;

-- These are the characters that Unicode calls white space.
CREATE OR REPLACE FUNCTION cindex_internal.jq_trim(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT btrim(s, E' \t\n\x0b\f\r\u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000')
$$;
