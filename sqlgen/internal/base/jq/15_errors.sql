-- Errors, limits, and the report on a record that fails.

CREATE OR REPLACE FUNCTION cindex_internal.jq_raise(message text) RETURNS jsonb[]
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT ARRAY[NULL, to_jsonb(message)]
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_defer() RETURNS jsonb[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT ARRAY[NULL, NULL]::jsonb[]
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_unusable(x jsonb, wanted text) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN cindex_internal.jq_raise('cannot use ' || cindex_internal.jq_tojson(x) || ' as ' || wanted);
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_not_iterable(x jsonb) RETURNS jsonb[]
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT cindex_internal.jq_unusable(x, 'iterable (array or object)')
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_cannot_calculate(a jsonb, op text, b jsonb) RETURNS jsonb[]
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT cindex_internal.jq_raise(
    concat_ws(' ', 'cannot calculate', cindex_internal.jq_tojson(a), op, cindex_internal.jq_tojson(b))
    || CASE WHEN cindex_internal.jq_is_decimal(a) OR cindex_internal.jq_is_decimal(b) THEN ': a decimal takes only decimals, integers and number literals' ELSE '' END)
$$;

-- The next three tests take the stream that says why a value is absent, or NULL if it is present.
CREATE OR REPLACE FUNCTION cindex_internal.jq_is_empty(why jsonb[]) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT (cardinality(why) = 0) IS TRUE
$$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_is_raised(why jsonb[]) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT why[2] IS NOT NULL
$$;

-- The report on a column with no value. The where has no name.
CREATE OR REPLACE FUNCTION cindex_internal.jq_failure(column_name text, why jsonb[]) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
  IF cardinality(why) > 0 AND why[2] IS NULL OR why IS NULL THEN
    RETURN '{"deferred": true}';
  END IF;
  RETURN jsonb_build_object('column', column_name,
    'error', coalesce(left(cindex_internal.jq_tostring(cindex_internal.jq_digits(why[2])), 1000), 'the expression gave no value'));
END $$;

-- That report, for one of the values of each.
CREATE OR REPLACE FUNCTION cindex_internal.jq_item_failure(failure jsonb, item integer) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN CASE WHEN failure ? 'error' THEN failure || jsonb_build_object('error', format('item %s: %s', item, failure ->> 'error')) ELSE failure END;
END $$;

-- How often the inside of a loop runs for one record. The cap is past every limit, and keeps products in range.
CREATE OR REPLACE FUNCTION cindex_internal.jq_repeats(turns integer, outer_repeats integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT least(coalesce(turns, 0)::bigint * outer_repeats, 1000000)::integer
$$;

-- Whether a record may make so many values, of so many bytes together, at a place that it reaches so often.
CREATE OR REPLACE FUNCTION cindex_internal.jq_within_limits(count numeric, bytes numeric, repeats integer) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT count * greatest(repeats, 1) <= 10000 AND bytes * greatest(repeats, 1) <= 1000000
$$;

-- True if values of these sizes are within the limits, and otherwise NULL.
CREATE OR REPLACE FUNCTION cindex_internal.jq_fits(sizes integer[], repeats integer) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  size integer;
  total bigint := 0;
BEGIN
  FOREACH size IN ARRAY sizes LOOP
    total := total + coalesce(size, 0);
  END LOOP;
  RETURN nullif(cindex_internal.jq_within_limits(1, total, repeats), false);
END $$;

