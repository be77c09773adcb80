-- What a caller of the server may see. The read path reaches rows only through these views and functions,
-- unless the caller may see everything. They follow two settings, and show nothing without them.

CREATE OR REPLACE FUNCTION cindex_internal.scope_list(setting text) RETURNS text[]
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT nullif(current_setting(setting, true), '')::text[] $$;

-- Whether one and the same of the parties is both an observer and a reader.
CREATE OR REPLACE FUNCTION cindex_internal.observes(parties text[], observers text[], readers text[]) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 1 AS $$
DECLARE
  party text;
BEGIN
  FOREACH party IN ARRAY observers LOOP
    IF party = ANY (parties) AND party = ANY (readers) THEN
      RETURN true;
    END IF;
  END LOOP;
  RETURN false;
END $$;

-- The column that names who may see a row of a rollup, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.viewer_column(plan jsonb, columns jsonb) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
  SELECT c ->> 'sql_name' FROM jsonb_array_elements(columns) AS c WHERE c ->> 'name' = plan ->> 'visible_to'
$$;

-- Gives a definition its _scoped view and _seen_at function, and each of its rollups a _scoped view.
CREATE OR REPLACE FUNCTION cindex_internal.install_scopes(d cindex_internal.definitions) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  -- As subqueries, the settings are parsed once for a statement.
  parties CONSTANT text := $q$(SELECT cindex_internal.scope_list('cindex.parties'))$q$;
  observers CONSTANT text := $q$(SELECT cindex_internal.scope_list('cindex.observers'))$q$;
  -- Unlike &&, arrayoverlap uses no index. The planner cannot see the settings, so that choice is left to the query.
  seen CONSTANT text := format(
    'arrayoverlap(_readers, %s) OR arrayoverlap(_observers, %s) AND cindex_internal.observes(%2$s, _observers, _readers)', parties, observers);
  r cindex_internal.rollups;
BEGIN
  IF to_regclass(format('cindex_internal.%I', d.id || '_scoped')) IS NULL THEN
    EXECUTE format('CREATE VIEW cindex_internal.%I AS SELECT * FROM cindex_internal.%I WHERE %s', d.id || '_scoped', d.id || '_rows', seen);
  END IF;
  PERFORM cindex_internal.install_events(d, seen);
  IF cindex_internal.holds_contracts(d.kind) THEN
    EXECUTE format('CREATE OR REPLACE FUNCTION cindex_internal.%I(integer, bigint) RETURNS SETOF cindex_internal.%I LANGUAGE sql STABLE AS %L',
      d.id || '_seen_at', d.id || '_rows', format('SELECT * FROM cindex_internal.%I($1, $2) WHERE %s', d.id || '_as_of', seen));
  END IF;
  FOR r IN SELECT * FROM cindex_internal.rollups WHERE definition = d.id AND to_regclass(format('cindex_internal.%I', id || '_scoped')) IS NULL LOOP
    EXECUTE format('CREATE VIEW cindex_internal.%I AS SELECT * FROM cindex_internal.%I WHERE %s', r.id || '_scoped', r.id || '_visible',
      coalesce(quote_ident(cindex_internal.viewer_column(r.plan, r.columns)) || format(' = ANY (%s::text[])', parties), 'false'));
  END LOOP;
END $$;

-- Drops all that shows a definition or a rollup to parties, so that it can be dropped itself.
CREATE OR REPLACE FUNCTION cindex_internal.drop_scopes(id text) RETURNS void
LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
  PERFORM cindex_internal.drop_party_view(p, v.name)
  FROM cindex_internal.party_views AS v JOIN cindex_internal.party_roles AS p USING (role_name) WHERE v.behind = id || '_rows';
  EXECUTE format('DROP FUNCTION IF EXISTS cindex_internal.%I; DROP VIEW IF EXISTS cindex_internal.%I, cindex_internal.%I, cindex_internal.%I',
    id || '_seen_at', id || '_scoped', id || '_heard', id || '_events');
END $$;

CREATE OR REPLACE VIEW cindex_internal.served_rejects AS
SELECT g.index_name COLLATE "C" AS index_name, r."offset", r.node_id, r.contract_id, r.template_fqn, r.event_type, r.column_name, r.error,
  r.readers, d.source = 'scan' AS public
FROM cindex_internal.rejects AS r
JOIN cindex_internal.generations AS g ON g.id = r.generation AND g.role = 'serving'
JOIN cindex_internal.definitions AS d ON d.id = g.definition;

-- A reject does not record its observers, so observing shows none.
CREATE OR REPLACE VIEW cindex_internal.scoped_rejects AS
SELECT * FROM cindex_internal.served_rejects WHERE public OR readers && (SELECT cindex_internal.scope_list('cindex.parties'));
