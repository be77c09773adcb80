-- fromjson and tonumber. jq's reader takes more than JSON, and gives a stream.
-- These functions answer for one plain value, for none, and for text that fails
-- at its first character, and defer the rest.

-- Whether the cast to jsonb will succeed and read the text as jq does.
CREATE OR REPLACE FUNCTION cindex_internal.jq_is_plain_json(spelt text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  -- The text with each string reduced to " and each other complete value to 0.
  shape text COLLATE "C" := spelt;
  previous text;
BEGIN
  IF octet_length(spelt) > 100000 OR strpos(spelt, chr(1)) > 0 THEN
    RETURN false;
  END IF;
  shape := regexp_replace(shape,
    E'"(?:[^"\\\\\\x01-\\x1f]|\\\\["\\\\/bfnrt]|\\\\u(?!0000|[dD][89a-fA-F])[0-9a-fA-F]{4})*"', chr(1), 'g');
  IF shape ~ '"|[0-9]{200}' THEN
    RETURN false;
  END IF;
  shape := regexp_replace(shape, 'true|false|null|-?(?:0|[1-9][0-9]*)(?:[.][0-9]+)?', '0', 'g');
  shape := translate(shape, E'\x01 \t\r\n', '"');
  FOR depth IN 1..128 LOOP
    previous := shape;
    shape := regexp_replace(shape, '[[](?:["0](?:,["0])*)?[]]|[{](?:":["0](?:,":["0])*)?[}]', '0', 'g');
    EXIT WHEN shape = previous;
  END LOOP;
  RETURN shape IN ('"', '0');
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_fromjson(x jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  spelt text COLLATE "C" := btrim(cindex_internal.jq_string(x), E' \t\r\n');
BEGIN
  IF spelt IS NULL THEN
    RETURN cindex_internal.jq_unusable(x, 'string');
  ELSIF spelt = '' THEN
    RETURN '{}';
  ELSIF octet_length(spelt) <= 400 AND spelt ~ '^[-+]?[0-9]+(?:[.][0-9]+)?$' THEN
    RETURN ARRAY[to_jsonb(spelt::numeric)];
  ELSIF octet_length(spelt) <= 400 AND spelt ~ '^[-+]?[0-9]+(?:[.][0-9]+)?[eE][-+]?[0-9][0-9]?$' THEN
    RETURN ARRAY[to_jsonb(spelt::numeric + 0.0)];
  ELSIF (x ->> 0) COLLATE "C" !~ E'^(?:[-+0-9"#[{ \t\r\n]|null|true|false|NaN|Infinity)' THEN
    RETURN cindex_internal.jq_raise(
      'cannot parse ' || cindex_internal.jq_tojson(x) || ' as JSON: byte offset 0: value expected');
  ELSIF cindex_internal.jq_is_plain_json(spelt) THEN
    RETURN ARRAY[spelt::jsonb];
  END IF;
  RETURN cindex_internal.jq_defer();
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.jq_tonumber(x jsonb) RETURNS jsonb[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
  parsed jsonb[] := CASE jsonb_typeof(x) WHEN 'number' THEN ARRAY[x] ELSE cindex_internal.jq_fromjson(x) END;
BEGIN
  IF jsonb_typeof(parsed[1]) <> 'number' THEN
    RETURN cindex_internal.jq_raise('cannot parse as number');
  END IF;
  RETURN parsed;
END $$;

-- Whether a parameter's value is a list, which is spelt as a JSON array of strings.
CREATE OR REPLACE FUNCTION cindex_internal.jq_is_list(value text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT regexp_replace(value COLLATE "C", E'"(?:[^"\\\\\\x01-\\x1f]|\\\\["\\\\/])*"', chr(1), 'g') ~ E'^[[] *(?:\x01 *(?:, *\x01 *)*)?[]]$'
$$;

-- The texts of a parameter's value.
CREATE OR REPLACE FUNCTION cindex_internal.jq_texts(value text) RETURNS SETOF text
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN QUERY SELECT jsonb_array_elements_text(coalesce((CASE WHEN cindex_internal.jq_is_list(value) THEN value END)::jsonb, jsonb_build_array(value)));
END $$;
