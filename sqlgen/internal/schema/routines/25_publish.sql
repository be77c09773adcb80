-- Putting a generation into service: its view, its as_of function and its rollups.

CREATE OR REPLACE FUNCTION cindex_internal.rows_view(g cindex_internal.generations) RETURNS regclass
LANGUAGE sql STABLE AS $$ SELECT format('cindex_internal.%I', g.definition || '_rows')::regclass $$;

CREATE OR REPLACE FUNCTION cindex_internal.drop_relation(kind text, relation regclass) RETURNS void
LANGUAGE plpgsql AS $$ BEGIN EXECUTE format('DROP %s %s', kind, relation); END $$;

-- The function that stands beside an index's view. A long name gives way to a hash.
CREATE OR REPLACE FUNCTION cindex_internal.as_of_name(name text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
  SELECT format('cindex.%I', CASE WHEN length(name) > 57 THEN left(name, 48) || '_' || left(encode(sha256(name::bytea), 'hex'), 8) ELSE name END || '_as_of')
$$;

CREATE OR REPLACE FUNCTION cindex_internal.drop_views(public_name text) RETURNS void
LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
  EXECUTE format('DROP FUNCTION IF EXISTS %s(bigint)', cindex_internal.as_of_name(public_name));
  PERFORM cindex_internal.drop_relation('VIEW', v) FROM cindex_internal.views_of(public_name) AS v;
  DELETE FROM cindex_internal.former_views WHERE name = public_name;
END $$;

-- Names the users' objects that depend on one of ours in any way, or gives NULL.
CREATE OR REPLACE FUNCTION cindex_internal.users_of(catalog regclass, object oid) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog AS $$
  SELECT string_agg(DISTINCT format('%s reads %s',
    coalesce(pg_describe_object('pg_class'::regclass, r.ev_class, 0), pg_describe_object(d.classid, d.objid, 0)),
    pg_describe_object(catalog, object, 0)), '; ')
  FROM pg_depend AS d LEFT JOIN pg_rewrite AS r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
  WHERE (d.refclassid, d.refobjid, d.deptype) = (catalog, object, 'n') AND r.ev_class IS DISTINCT FROM object
$$;

-- Whether a view would have to be made afresh to stand before another relation.
CREATE OR REPLACE FUNCTION cindex_internal.reshapes(public_name text, behind regclass) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT EXISTS (SELECT FROM cindex_internal.compare_columns(to_regclass(format('cindex.%I', public_name)), behind) AS c WHERE NOT c.in_place)
$$;

-- The users' objects that keep the rollups which a generation's definition declares from being served, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.rollup_obstacle(g cindex_internal.generations) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT string_agg(users, '; ') FROM (
    SELECT cindex_internal.dependents(r ->> 'name', format('cindex_internal.%I', (r ->> 'id') || '_rows')::regclass)
    FROM jsonb_array_elements((cindex_internal.definition_of(g)).plan -> 'rollups') AS r
    UNION ALL
    SELECT cindex_internal.users_of('pg_class', v) FROM unnest(cindex_internal.withdrawn_rollups(g)) AS name, cindex_internal.views_of(name) AS v
  ) AS found (users)
$$;

-- Why a generation cannot take over its index's views yet, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.view_obstacle(g cindex_internal.generations) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT nullif(concat_ws('; ',
      cindex_internal.dependents(g.index_name, cindex_internal.rows_view(g)), cindex_internal.rollup_obstacle(g),
      CASE WHEN cindex_internal.reshapes(g.index_name, cindex_internal.rows_view(g))
        THEN cindex_internal.users_of('pg_proc', to_regprocedure(cindex_internal.as_of_name(g.index_name) || '(bigint)')) END), '')
    || ', which the new version drops or retypes; change or drop that object, and the next refresh swaps'
$$;

-- Serves a generation's rollups, and drops the views of those that are withdrawn.
CREATE OR REPLACE FUNCTION cindex_internal.publish_rollups(g cindex_internal.generations, withdrawn text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM cindex_internal.drop_views(name) FROM unnest(withdrawn) AS name;
  PERFORM cindex_internal.point_view(r.name, format('cindex_internal.%I', r.id || '_rows')::regclass, g.id) FROM cindex_internal.shown_rollups(g) AS r;
  -- A name can pass from the rollup of one index to another index, or to its rollup.
  UPDATE cindex_internal.totals AS t SET shown = false FROM cindex_internal.rollups AS r, cindex_internal.generations AS other
  WHERE r.id = t.rollup AND other.id = t.generation AND other.role = 'serving' AND other.index_name <> g.index_name
    AND (r.name = g.index_name OR r.name IN (SELECT own.name FROM cindex_internal.shown_rollups(g) AS own));
END $$;

-- Makes a generation the one that serves its index.
CREATE OR REPLACE FUNCTION cindex_internal.publish(g cindex_internal.generations) RETURNS void
LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
BEGIN
  IF cindex_internal.reshapes(g.index_name, cindex_internal.rows_view(g)) THEN
    EXECUTE format('DROP FUNCTION IF EXISTS %s(bigint)', cindex_internal.as_of_name(g.index_name));
  END IF;
  PERFORM cindex_internal.point_view(g.index_name, cindex_internal.rows_view(g), g.id);
  IF cindex_internal.holds_contracts(d.kind) THEN
    EXECUTE format('CREATE OR REPLACE FUNCTION %s(at_offset bigint) RETURNS SETOF cindex.%I LANGUAGE sql STABLE AS %L',
      cindex_internal.as_of_name(g.index_name), g.index_name, format('SELECT %s FROM cindex_internal.%I(%s, $1)',
        (SELECT string_agg(quote_ident(c ->> 'sql_name'), ', ') FROM jsonb_array_elements(d.columns) AS c), d.id || '_as_of', g.id));
  END IF;
  PERFORM cindex_internal.publish_rollups(g, cindex_internal.withdrawn_rollups(g));
  UPDATE cindex_internal.generations SET role = 'retired', message = NULL WHERE index_name = g.index_name AND role = 'serving';
  UPDATE cindex_internal.generations SET role = 'serving', blocked = NULL WHERE id = g.id;
  PERFORM cindex_internal.clear_retired_bases();
  PERFORM cindex_internal.tend_party_views();
END $$;
