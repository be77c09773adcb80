-- The values of parameters, which belong to the database and not to its migrations.

CREATE OR REPLACE VIEW cindex_internal.parameter_uses AS
SELECT name, p.value, array_agg(d.index_name ORDER BY d.index_name) AS indexes
FROM cindex_internal.declared() AS d CROSS JOIN jsonb_array_elements_text(d.plan -> 'parameters') AS used (name)
LEFT JOIN cindex_internal.parameters AS p USING (name)
GROUP BY name, p.value;

CREATE OR REPLACE FUNCTION cindex_internal.check_values(given jsonb) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
  misfit CONSTANT text := (SELECT min(cindex_internal.parameter_misfit(d, p.key, p.value)) FROM cindex_internal.declared() AS d, jsonb_each_text(given) AS p);
BEGIN
  IF misfit IS NOT NULL THEN
    RAISE '%', misfit USING ERRCODE = 'CX001';
  END IF;
END $$;

-- Stores values, and returns the indexes that are built again because of them.
CREATE OR REPLACE FUNCTION cindex_internal.set_parameters(given jsonb) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
  unused text;
  d cindex_internal.definitions;
  rebuilt text[] := ARRAY[]::text[];
BEGIN
  PERFORM cindex_internal.lock_catalog(true), cindex_internal.check_values(given);
  SELECT string_agg(to_jsonb(k.name)::text, ', ') INTO unused FROM jsonb_object_keys(given) AS k (name)
  WHERE k.name NOT IN (SELECT u.name FROM cindex_internal.parameter_uses AS u);
  IF unused IS NOT NULL THEN
    RAISE 'no installed index takes the parameter %', unused USING ERRCODE = 'CX001', HINT = '`cindex params` lists them.';
  END IF;
  INSERT INTO cindex_internal.parameters SELECT * FROM jsonb_each_text(given) ON CONFLICT (name) DO UPDATE SET value = excluded.value;
  FOR d IN SELECT * FROM cindex_internal.declared() AS x WHERE x.source IS NOT NULL AND x.plan -> 'parameters' ?| ARRAY(SELECT jsonb_object_keys(given)) LOOP
    IF cindex_internal.ensure_generation(d) THEN
      rebuilt := rebuilt || d.index_name;
    END IF;
  END LOOP;
  RETURN rebuilt || cindex_internal.bind_views();
END $$;

-- Takes a configuration's values for the parameters that have none, and refuses any that differ.
CREATE OR REPLACE FUNCTION cindex_internal.bind_parameters(given jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  differing text;
  fresh jsonb;
BEGIN
  PERFORM cindex_internal.check_values(given);
  IF EXISTS (SELECT FROM cindex_internal.parameter_uses WHERE value IS NULL AND given ? name) THEN
    PERFORM cindex_internal.lock_catalog(true);
  END IF;
  SELECT string_agg(format('%s is %s in the configuration and %s in the database', name, given -> name, to_jsonb(value)), '; ')
      FILTER (WHERE value <> given ->> name),
    jsonb_object_agg(name, given -> name) FILTER (WHERE value IS NULL)
  INTO differing, fresh FROM cindex_internal.parameter_uses WHERE given ? name;
  IF differing IS NOT NULL THEN
    RAISE 'the parameter %', differing USING ERRCODE = 'CX001',
      HINT = 'Correct the configuration, or run `cindex params --apply` to rebuild the indexes that use it.';
  ELSIF fresh IS NOT NULL THEN
    PERFORM cindex_internal.set_parameters(fresh);
  END IF;
END $$;

-- Whether an expression reads a parameter whose value differs between two generations.
CREATE OR REPLACE FUNCTION cindex_internal.parameter_changed(expression text, old cindex_internal.generations, new cindex_internal.generations)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
  SELECT EXISTS (
    SELECT FROM jsonb_object_keys(old.parameters || new.parameters) AS name
    WHERE old.parameters -> name IS DISTINCT FROM new.parameters -> name AND strpos(expression, '{' || '{' || name || '}}') > 0)
$$;
