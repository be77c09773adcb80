-- decimal, int and time. Each gives NULL for what it refuses. The spelling that
-- Daml uses is tested inline, and the rest is left to a function that knows them all.
-- A short pattern with no counted repeat costs less than btrim or translate.

CREATE OR REPLACE FUNCTION cindex_internal.jq_parse_decimal(x jsonb) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  spelt text COLLATE "C" := x ->> 0;
  mantissa text;
  whole text;
  fraction text;
  exponent numeric;
BEGIN
  IF NOT (jsonb_typeof(x) = 'string' OR cindex_internal.jq_is_integer(x))
    OR spelt !~ '^[-+]?([0-9][0-9_]*([.][0-9_]*)?|[.][0-9][0-9_]*)([eE][-+]?0*[0-9]{1,18})?$'
  THEN
    RETURN NULL;
  END IF;
  spelt := replace(replace(spelt, '_', ''), 'E', 'e');
  mantissa := ltrim(split_part(spelt, 'e', 1), '+-');
  whole := split_part(mantissa, '.', 1);
  fraction := split_part(mantissa, '.', 2);
  exponent := coalesce(nullif(split_part(spelt, 'e', 2), ''), '0')::numeric - length(fraction);
  mantissa := ltrim(whole || fraction, '0');
  IF exponent < -1000 OR (mantissa <> '' AND length(mantissa) + exponent > 1000) THEN
    RETURN NULL;
  END IF;
  RETURN (CASE WHEN starts_with(spelt, '-') THEN '-0' ELSE '0' END || mantissa || 'e' || least(exponent, 1000))::numeric;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_decimal(x jsonb) RETURNS numeric
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT coalesce(
    (CASE
      WHEN jsonb_typeof(x) = 'string' AND pg_column_size(x) < 100 AND (x ->> 0) COLLATE "C" ~ '^-?[0-9]+[.]?[0-9]*$'
      THEN x ->> 0
    END)::numeric,
    cindex_internal.jq_parse_decimal(nullif(x, 'null')))
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_parse_int(x jsonb) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  n numeric;
BEGIN
  IF jsonb_typeof(x) IN ('string', 'number') AND (x ->> 0) COLLATE "C" ~ '^[-+]?0*[0-9]{1,19}$' THEN
    n := x ->> 0;
  END IF;
  RETURN CASE WHEN n BETWEEN -9223372036854775808 AND 9223372036854775807 THEN n END;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_int(x jsonb) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT coalesce(
    (CASE
      WHEN jsonb_typeof(x) IN ('string', 'number') AND octet_length(x ->> 0) <= 18 AND (x ->> 0) COLLATE "C" ~ '^-?[0-9]+$'
      THEN x ->> 0
    END)::bigint,
    cindex_internal.jq_parse_int(nullif(x, 'null')))
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_time_in_range(t timestamptz) RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN t >= '0001-01-01 00:00:00+00 BC' AND t < '10000-01-01 00:00:00+00' THEN t END
$$;

-- Version 1 stops where jiff does, a day short of Daml's latest time.
CREATE OR REPLACE FUNCTION cindex_internal.jq_early_time(t timestamptz) RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT nullif(least(coalesce(t, 'infinity'), '9999-12-30 22:00:01+00'), '9999-12-30 22:00:01+00')
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_parse_time(x jsonb) RETURNS timestamptz
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  -- Year, month and day, the time of day, and the offset with its sign. Zones in brackets are ignored.
  part text[] := regexp_match(cindex_internal.jq_string(x) COLLATE "C",
    '^([0-9]{4}|[-+][0-9]{6})(-[0-9]{2}-[0-9]{2}|[0-9]{4})[Tt ]([0-9:.,]{2,18})([Zz]|[-+][0-9:.,]{2,18})(?:[[][^][]+[]])*$');
  clock_form constant text := '^[0-9]{2}(:[0-5][0-9](:SS([.,][0-9]{1,9})?)?|[0-5][0-9](SS([.,][0-9]{1,9})?)?)?$';
  year integer := part[1];
  month integer := left(replace(part[2], '-', ''), 2);
  day integer := right(part[2], 2);
  clock text := rpad(translate(part[3], ',.:', ''), 12, '0');
  shift text := rpad(translate(substr(part[4], 2), ',.:', ''), 6, '0');
  date date;
  seconds integer;
BEGIN
  IF part IS NULL OR part[1] = '-000000' OR year NOT BETWEEN -1 AND 10000 OR month NOT BETWEEN 1 AND 12
    OR part[3] COLLATE "C" !~ replace(clock_form, 'SS', '([0-5][0-9]|60)') OR left(clock, 2)::integer > 23
    OR (part[4] NOT IN ('Z', 'z') AND substr(part[4], 2) COLLATE "C" !~ replace(clock_form, 'SS', '[0-5][0-9]'))
    OR left(shift, 2)::integer > 25
  THEN
    RETURN NULL;
  END IF;
  -- PostgreSQL has no year 0: the year before 1 is -1.
  date := make_date(CASE WHEN year > 0 THEN year ELSE year - 1 END, month, 1) + (day - 1);
  IF extract(day FROM date) <> day THEN
    RETURN NULL;
  END IF;
  seconds := left(shift, 2)::integer * 3600 + substr(shift, 3, 2)::integer * 60 + right(shift, 2)::integer;
  seconds := left(clock, 2)::integer * 3600 + substr(clock, 3, 2)::integer * 60 + least(substr(clock, 5, 2)::integer, 59)
    + CASE WHEN starts_with(part[4], '-') THEN seconds ELSE -seconds END;
  RETURN cindex_internal.jq_time_in_range(
    (date + seconds * interval '1 second' + right(clock, 6)::integer * interval '1 microsecond') AT TIME ZONE 'UTC');
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_time(x jsonb) RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT coalesce(
    (CASE
      WHEN jsonb_typeof(x) = 'string' AND (x ->> 0) COLLATE "C" ~ (
        '^[12][0-9]{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)'
        || 'T(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:[.][0-9]{1,6})?(?:Z|[+]00:00)$')
      THEN x ->> 0
    END)::timestamptz,
    cindex_internal.jq_parse_time(nullif(x, 'null')))
$$;

-- The string that time gives.
CREATE OR REPLACE FUNCTION cindex_internal.jq_time_text(t timestamptz) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT to_char(t AT TIME ZONE 'UTC',
    CASE WHEN t < '0001-01-01 00:00:00+00' THEN '"0000"' ELSE 'YYYY' END || '-MM-DD"T"HH24:MI:SS.US"Z"')
$$;
