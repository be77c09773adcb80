-- The schema of views that a party's role reads. They stand on cindex_internal, not on the
-- stable views, so that a swap neither waits for their readers nor counts them as dependents.

-- The views that are missing, point at what no longer serves, or should go (behind is NULL).
CREATE OR REPLACE VIEW cindex_internal.party_changes AS
SELECT role_name, name, wanted.behind, wanted.generation
FROM (
  SELECT p.role_name, r.* FROM cindex_internal.party_roles AS p, (
    SELECT name, view_name, generation FROM cindex_internal.relations UNION ALL SELECT '_rejects', 'served_rejects', 0
  ) AS r (name, behind, generation)
) AS wanted
FULL JOIN cindex_internal.party_views AS made USING (role_name, name)
WHERE (wanted.behind, wanted.generation) IS DISTINCT FROM (made.behind, made.generation);

CREATE OR REPLACE FUNCTION cindex_internal.party_as_of(p cindex_internal.party_roles, name text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT quote_ident(p.schema_name) || substr(cindex_internal.as_of_name(name), length('cindex.')) $$;

-- The condition on an index's rows. It calls none of our functions: they would run under the reader's search_path.
CREATE OR REPLACE FUNCTION cindex_internal.party_condition(p cindex_internal.party_roles) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT format('_readers && (%L::text[] COLLATE "C")', p.parties) || CASE WHEN p.observer
    THEN format(' AND (%s)', string_agg(format('%L = ANY (_observers) AND %1$L = ANY (_readers)', party), ' OR ')) ELSE '' END
  FROM unnest(p.parties) AS party
$$;

-- The queries behind a party's view of an index or a rollup, and behind its as_of function if it has one.
CREATE OR REPLACE FUNCTION cindex_internal.party_queries(p cindex_internal.party_roles, public_name text, OUT current text, OUT past text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
  r cindex_internal.relations;
  id text;
  columns text;
  condition text := cindex_internal.party_condition(p);
BEGIN
  IF public_name = '_rejects' THEN
    current := format('SELECT index_name, "offset", node_id, contract_id, template_fqn, event_type, column_name, error'
      ' FROM cindex_internal.served_rejects WHERE public OR readers && %L::text[]', CASE WHEN NOT p.observer THEN p.parties END);
    RETURN;
  END IF;
  SELECT * INTO STRICT r FROM cindex_internal.relations WHERE name = public_name;
  id := left(r.view_name, -length('_rows'));
  columns := (SELECT string_agg(quote_ident(c ->> 'sql_name'), ', ') FROM jsonb_array_elements(r.columns) AS c);
  IF r.source = 'scan' THEN
    condition := 'true';
  ELSIF r.kind = 'rollup' THEN
    r.view_name := id || '_visible';
    condition := coalesce(CASE WHEN NOT p.observer
      THEN quote_ident(cindex_internal.viewer_column(r.plan, r.columns)) || format(' = ANY (%L::text[])', p.parties) END, 'false');
  END IF;
  current := format('SELECT %s FROM cindex_internal.%I WHERE _generation = %s AND %s', columns, r.view_name, r.generation, condition);
  IF cindex_internal.holds_contracts(r.kind) THEN
    past := format('SELECT %s FROM cindex_internal.%I(%s, $1) WHERE %s', columns, id || '_as_of', r.generation, condition);
  END IF;
END $$;

-- Whatever a party has built on the view goes with it: it must not hold up the operator.
CREATE OR REPLACE FUNCTION cindex_internal.drop_party_view(p cindex_internal.party_roles, public_name text) RETURNS void
LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
  EXECUTE format('DROP VIEW IF EXISTS %I.%I CASCADE', p.schema_name, public_name);
  DELETE FROM cindex_internal.party_views WHERE role_name = p.role_name AND name = public_name;
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.point_party_view(p cindex_internal.party_roles, change cindex_internal.party_changes) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
  target CONSTANT text := format('%I.%I', p.schema_name, change.name);
  as_of CONSTANT text := cindex_internal.party_as_of(p, change.name) || '(at_offset bigint)';
  queries record;
BEGIN
  SELECT * INTO queries FROM cindex_internal.party_queries(p, change.name);
  -- A barrier lets simple comparisons through to the scan, where EXPLAIN ANALYZE would count the hidden rows that they match.
  queries.current := queries.current || ' OFFSET 0';
  BEGIN
    EXECUTE format('CREATE OR REPLACE VIEW %s WITH (security_barrier) AS %s', target, queries.current);
  EXCEPTION WHEN invalid_table_definition THEN
    PERFORM cindex_internal.drop_party_view(p, change.name);
    EXECUTE format('CREATE VIEW %s WITH (security_barrier) AS %s', target, queries.current);
  END;
  EXECUTE format('REVOKE ALL ON %s FROM PUBLIC, %I; GRANT SELECT ON %1$s TO %2$I', target, p.role_name);
  IF queries.past IS NULL THEN
    EXECUTE format('DROP FUNCTION IF EXISTS %s CASCADE', as_of);
  ELSE
    EXECUTE format('CREATE OR REPLACE FUNCTION %s RETURNS SETOF %s LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS %L',
      as_of, target, queries.past);
    EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC; GRANT EXECUTE ON FUNCTION %1$s TO %I', as_of, p.role_name);
  END IF;
  INSERT INTO cindex_internal.party_views VALUES (p.role_name, change.name, change.behind, change.generation)
  ON CONFLICT (role_name, name) DO UPDATE SET behind = excluded.behind, generation = excluded.generation;
END $$;

-- Brings the parties' views in line with what is served. It neither waits for a reader nor
-- fails: a view that cannot be changed now is noted, and left to the next survey.
CREATE OR REPLACE FUNCTION cindex_internal.tend_party_views() RETURNS void
LANGUAGE plpgsql SET lock_timeout = '10ms' AS $$
DECLARE
  p cindex_internal.party_roles;
  change cindex_internal.party_changes;
  failure text;
BEGIN
  IF NOT EXISTS (SELECT FROM cindex_internal.party_roles) THEN
    RETURN;
  END IF;
  FOR p IN SELECT * FROM cindex_internal.party_roles
    WHERE role_name IN (SELECT role_name FROM cindex_internal.party_changes) FOR NO KEY UPDATE SKIP LOCKED
  LOOP
    failure := NULL;
    FOR change IN SELECT * FROM cindex_internal.party_changes WHERE role_name = p.role_name LOOP
      BEGIN
        IF change.behind IS NULL THEN
          PERFORM cindex_internal.drop_party_view(p, change.name);
        ELSE
          PERFORM cindex_internal.point_party_view(p, change);
        END IF;
      EXCEPTION WHEN OTHERS THEN
        failure := format('view %s is out of date: %s', change.name,
          CASE SQLSTATE WHEN '55P03' THEN 'an open transaction is using it; the next refresh tries again' ELSE SQLERRM END);
      END;
    END LOOP;
    UPDATE cindex_internal.party_roles SET trouble = failure WHERE role_name = p.role_name AND trouble IS DISTINCT FROM failure;
  END LOOP;
END $$;
