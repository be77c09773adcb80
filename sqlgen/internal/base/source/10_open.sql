-- Reaching a source: a schema with PQS's public functions.

CREATE OR REPLACE FUNCTION cindex_internal.find_schemas(text) RETURNS TABLE (name text, usable boolean)
LANGUAGE sql STABLE AS $$
{find}
$$;

-- Its callers have several search paths, and each change of that would have it plan again.
CREATE OR REPLACE FUNCTION cindex_internal.source_schema(source text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  wanted CONSTANT text := CASE source WHEN 'scan' THEN 'cindex_scan'
    ELSE (SELECT s.schema_name FROM cindex_internal.sources AS s WHERE s.name = source) END;
  schemas text[];
  usable boolean;
BEGIN
  SELECT array_agg(f.name), bool_and(f.usable) INTO schemas, usable FROM cindex_internal.find_schemas(wanted) AS f
  WHERE (f.name = 'cindex_scan') = (source = 'scan');
  IF schemas IS NULL AND source = 'scan' THEN
    RAISE 'this database has no Scan store' USING ERRCODE = 'CX001', HINT = 'Run `cindex ingest scan`.';
  ELSIF schemas IS NULL THEN
    RAISE 'no PQS found in %', coalesce('schema ' || quote_ident(wanted), 'this database')
      USING ERRCODE = 'CX001', HINT = 'Start PQS, or check pqs_url and pqs_schema.';
  ELSIF cardinality(schemas) > 1 THEN
    RAISE 'several schemas hold a PQS: %', array_to_string(schemas, ', ')
      USING ERRCODE = 'CX001', HINT = 'Name one with pqs_schema.';
  ELSIF NOT usable THEN
    RAISE 'role % may not use the PQS schema %', current_user, quote_ident(schemas[1])
      USING ERRCODE = 'CX001', HINT = '`cindex doctor` prints the grants that it needs.';
  END IF;
  RETURN schemas[1];
END $$;

-- Remembers the configured schema of a source, once it has been found there.
CREATE OR REPLACE FUNCTION cindex_internal.use_schema(source text, configured text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  UPDATE cindex_internal.sources SET schema_name = configured
  WHERE name = source AND configured IS NOT NULL AND schema_name IS DISTINCT FROM configured;
  IF FOUND THEN
    PERFORM cindex_internal.source_schema(source);
  END IF;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.has_stays() RETURNS boolean
LANGUAGE sql STABLE AS $$
{has_stays}
$$;

-- A source with stays is read through the functions of 25_stays.sql, which then come first on the search path.
CREATE OR REPLACE FUNCTION cindex_internal.open_source(source text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  source := cindex_internal.source_schema(source);
  PERFORM FROM (
{open}
  ) AS settings;
  IF cindex_internal.has_stays() THEN
    source := set_config('search_path', 'cindex_internal, ' || current_setting('search_path'), true);
  END IF;
END $$;

-- The reason that an error gives for not reading a source.
CREATE OR REPLACE FUNCTION cindex_internal.unreadable(message text, hint text) RETURNS jsonb
LANGUAGE sql STABLE AS $$ SELECT cindex_internal.reason('unreadable', jsonb_build_object('message', concat_ws('. ', message, nullif(hint, '')))) $$;

-- Why a source cannot be read, or NULL. With one source out of reach, the other's indexes go on.
CREATE OR REPLACE FUNCTION cindex_internal.unreachable(source text) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog AS $$
DECLARE
  hint text;
BEGIN
  PERFORM cindex_internal.open_source(source);
  PERFORM latest_offset() FROM transactions LIMIT 0;
  RETURN NULL;
EXCEPTION WHEN SQLSTATE 'CX001' OR syntax_error_or_access_rule_violation THEN
  GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
  RETURN cindex_internal.unreadable(SQLERRM, hint);
END $$;

-- Where a source stands, for status. All NULL when it is empty or out of reach.
CREATE OR REPLACE FUNCTION cindex_internal.source_position(
  source text, OUT "offset" bigint, OUT ix bigint, OUT effective_at timestamptz, OUT oldest_ix bigint)
LANGUAGE plpgsql SET search_path = pg_catalog SET lock_timeout = '500ms' AS $$
BEGIN
  PERFORM cindex_internal.open_source(source);
  SELECT c."offset", c.ix INTO "offset", ix FROM latest_checkpoint() AS c;
  effective_at := (SELECT t.effective_at FROM transactions AS t WHERE t.ix <= source_position.ix AND t.effective_at IS NOT NULL ORDER BY t.ix DESC LIMIT 1);
  oldest_ix := (SELECT c.ix FROM oldest_checkpoint() AS c);
EXCEPTION WHEN SQLSTATE 'CX001' OR syntax_error_or_access_rule_violation OR lock_not_available THEN
  RETURN;
END $$;

-- Whether every caller may read what comes from a source.
CREATE OR REPLACE FUNCTION cindex_internal.is_public(source text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN source = 'scan';

GRANT EXECUTE ON FUNCTION cindex_internal.is_public TO PUBLIC;
