-- How a row spells its ids and parties. Stored rows and database indexes depend on these results, so they must never change.
-- A body that follows RETURN is bound when it is created, so a party's role that reads through it cannot redirect it.

-- The id of a contract or a transaction in half the bytes: a zero and its hexadecimal digits, or else a one and its text.
CREATE OR REPLACE FUNCTION cindex_internal.pack_id(id text) RETURNS bytea
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN octet_length(id) % 2 = 0 AND id COLLATE "C" !~ '[^0-9a-f]'
  THEN decode('00', 'hex') || decode(id, 'hex') ELSE decode('01', 'hex') || convert_to(id, 'UTF8') END;

-- convert_from is only stable, which a database index does not allow.
CREATE OR REPLACE FUNCTION cindex_internal.utf8_text(bytes bytea) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 1 RETURN convert_from(bytes, 'UTF8');

CREATE OR REPLACE FUNCTION cindex_internal.unpack_id(packed bytea) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE get_byte(packed, 0) WHEN 0 THEN encode(substr(packed, 2), 'hex') ELSE cindex_internal.utf8_text(substr(packed, 2)) END;

GRANT EXECUTE ON FUNCTION cindex_internal.utf8_text, cindex_internal.unpack_id TO PUBLIC;

-- What tells the rows of contracts apart. 19 bytes are the most that cost a B-tree no more than 16 do.
CREATE OR REPLACE FUNCTION cindex_internal.contract_key(id text) RETURNS bytea
LANGUAGE sql STABLE PARALLEL SAFE RETURN substr(sha256(convert_to(id, 'UTF8')), 1, 19);

-- The seven hexadecimal digits that sort closest to some text that is not all such digits.
CREATE OR REPLACE FUNCTION cindex_internal.nearest_digits(head text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  rest CONSTANT text COLLATE "C" := ltrim(head, '0123456789abcdef');
BEGIN
  RETURN rpad(left(head, length(head) - length(rest)) || CASE WHEN rest >= 'g' THEN 'fffffff' WHEN rest >= ':' THEN 'a' ELSE '' END, 7, '0');
END $$;

-- A number that never falls as a contract id rises. Squashing and seeding put many contracts on one offset
-- and node, where their ids order them. A database index holds this in their place, and leaves few ties to sort.
CREATE OR REPLACE FUNCTION cindex_internal.tie_break(id text) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ('x' || CASE WHEN length(left(id, 7)) = 7 AND ltrim(left(id, 7), '0123456789abcdef') = ''
  THEN left(id, 7) ELSE cindex_internal.nearest_digits(left(id, 7)) END)::bit(28)::integer;

-- A row's _absences lists the times when its contract was on none of the participant's synchronizers. Each has the offset, node_id,
-- effective_at and transaction_id of the unassignment, and, once the contract is back, until. This is the one that covers an offset.
CREATE OR REPLACE FUNCTION cindex_internal.absence_at(absences jsonb, at_offset bigint) RETURNS jsonb
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN jsonb_path_query_first(absences, '$[*] ? (@.offset <= $at && !exists(@.until ? (@ <= $at)))', jsonb_build_object('at', at_offset));
GRANT EXECUTE ON FUNCTION cindex_internal.absence_at TO PUBLIC;

-- The key of a group of a rollup.
CREATE OR REPLACE FUNCTION cindex_internal.group_key(VARIADIC texts text[]) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT sha256(convert_to(texts::text, 'UTF8')) $$;

-- The groups that a jsonb column of a stored view's input puts its row in. Null is a value like any other.
CREATE OR REPLACE FUNCTION cindex_internal.list_of(value jsonb) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE jsonb_typeof(value) WHEN 'array' THEN ARRAY(SELECT jsonb_array_elements_text(value)) ELSE ARRAY[value #>> ARRAY[]::text[]] END;

-- Each is mixed with the hash of the group's other values, so that one key finds one group, and not all rows of an element.
CREATE OR REPLACE FUNCTION cindex_internal.list_hashes(list text[], others bigint) RETURNS bigint[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN ARRAY(SELECT coalesce(hashtextextended(element COLLATE "C", 0), 0) # others FROM unnest(list) AS element);

-- A number from -1 up, as text that sorts as it does.
CREATE OR REPLACE FUNCTION cindex_internal.sortable(n bigint) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN lpad((n::numeric + 1)::text, 19, '0');

-- The first instant of a day in a time zone. Where the clocks show midnight twice, PostgreSQL alone would take the second.
CREATE OR REPLACE FUNCTION cindex_internal.day_start(day date, zone text) RETURNS timestamptz
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  by_old_clock CONSTANT timestamptz := timezone(zone, day - interval '1 day') + interval '24 hours';
BEGIN
  RETURN least(timezone(zone, day::timestamp), CASE WHEN timezone(zone, by_old_clock) = day::timestamp THEN by_old_clock END);
END $$;

-- The start of the span of some days that holds a time, where one such span begins on the day "origin".
CREATE OR REPLACE FUNCTION cindex_internal.day_bucket(at timestamptz, zone text, days integer, origin date) RETURNS timestamptz
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  day CONSTANT date := timezone(zone, at);
BEGIN
  RETURN cindex_internal.day_start(day - ((day - origin) % days + days) % days, zone);
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.month_bucket(at timestamptz, zone text, months integer) RETURNS timestamptz
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  month CONSTANT timestamp := date_trunc('month', timezone(zone, at));
  since CONSTANT interval := age(month, '1970-01-01');
  number CONSTANT integer := 12 * extract(year FROM since) + extract(month FROM since);
BEGIN
  RETURN cindex_internal.day_start((month - make_interval(months => (number % months + months) % months))::date, zone);
END $$;

-- A record's readers, in any order and perhaps repeated, and its observers, as one value. A NULL parts the two.
CREATE OR REPLACE FUNCTION cindex_internal.spell_audience(readers text[], observers text[]) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE RETURN (array_append(readers, NULL) || observers)::text;

CREATE OR REPLACE FUNCTION cindex_internal.read_audience(spelling text, OUT readers text[], OUT observers text[])
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET array_nulls = on AS $$
DECLARE
  parties CONSTANT text[] := spelling;
  middle CONSTANT integer := array_position(parties, NULL);
BEGIN
  readers := ARRAY(SELECT DISTINCT party COLLATE "C" FROM unnest(parties[:middle - 1]) AS party ORDER BY 1);
  observers := parties[middle + 1:];
END $$;

-- The id of an audience, which is added if it is new. The caller holds the generation's row, so nobody else adds it.
CREATE OR REPLACE FUNCTION cindex_internal.audience_id(generation_id integer, readers text[], observers text[]) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  wanted CONSTANT bytea := sha256(convert_to(cindex_internal.spell_audience(readers, observers), 'UTF8'));
  found_id bigint;
BEGIN
  SELECT a.id INTO found_id FROM cindex_internal.audiences AS a WHERE (a.generation, a.digest) = (generation_id, wanted);
  IF NOT FOUND THEN
    INSERT INTO cindex_internal.audiences (generation, digest, readers, observers)
    VALUES (generation_id, wanted, readers, observers) RETURNING id INTO found_id;
  END IF;
  RETURN found_id;
END $$;

-- The ids of a window's audiences, by spelling. Being volatile, it sees those of the window before, which the caller's snapshot may not.
CREATE OR REPLACE FUNCTION cindex_internal.audience_ids(generation_id integer, spellings text[]) RETURNS jsonb
LANGUAGE plpgsql STRICT SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN (
    SELECT jsonb_object_agg(spelling, cindex_internal.audience_id(generation_id, a.readers, a.observers))
    FROM unnest(spellings) AS spelling, cindex_internal.read_audience(spelling) AS a);
END $$;
