-- The values that a definition takes for its parameters.

-- Why a definition cannot take a value for one of its parameters, or NULL.
CREATE OR REPLACE FUNCTION cindex_internal.parameter_misfit(d cindex_internal.definitions, name text, value text) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT CASE
    WHEN d.plan -> 'text_parameters' ? name AND cindex_internal.jq_is_list(value)
      THEN format('the parameter %s is a list, and index %s uses it as text: test it with IN', name, d.index_name)
    WHEN d.plan -> 'list_parameters' ? name AND starts_with(value, '[') AND NOT cindex_internal.jq_is_list(value)
      THEN format('the parameter %s is not a well-formed list: write it as ["a", "b"]', name)
  END
$$;

-- The parameters that a definition takes, with NULL for each that has no value which fits.
CREATE OR REPLACE FUNCTION cindex_internal.parameters_of(d cindex_internal.definitions) RETURNS TABLE (name text, value text)
LANGUAGE sql STABLE AS $$
  SELECT used.name, CASE WHEN cindex_internal.parameter_misfit(d, used.name, p.value) IS NULL THEN p.value END
  FROM jsonb_array_elements_text(d.plan -> 'parameters') AS used (name) LEFT JOIN cindex_internal.parameters AS p USING (name)
$$;

-- The values that a definition takes, or NULL while one is missing.
CREATE OR REPLACE FUNCTION cindex_internal.values_for(d cindex_internal.definitions) RETURNS jsonb
LANGUAGE sql STABLE AS $$
  SELECT CASE WHEN count(*) = count(p.value) THEN coalesce(jsonb_object_agg(name, p.value), jsonb_build_object()) END
  FROM cindex_internal.parameters_of(d) AS p
$$;

-- Whether a generation lacks a value, in which case its state says so.
CREATE OR REPLACE FUNCTION cindex_internal.awaits_parameters(g cindex_internal.generations) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  IF g.parameters IS NULL THEN
    PERFORM cindex_internal.move(g.id, 'needs_parameters', cindex_internal.reason('parameters_missing', jsonb_build_object('names', jsonb_agg(used.name))))
    FROM cindex_internal.parameters_of(cindex_internal.definition_of(g)) AS used WHERE used.value IS NULL;
  END IF;
  RETURN g.parameters IS NULL;
END $$;
