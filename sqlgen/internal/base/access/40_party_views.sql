-- The schema of views that a party's role reads. They stand on cindex_internal, not on the
-- stable views, so that their readers cannot hold up a swap, and their objects do not count as dependents.

-- The views that are missing, point at what no longer serves, or should go (behind is NULL).
CREATE OR REPLACE VIEW cindex_internal.party_changes AS
SELECT role_name, name, wanted.behind, wanted.generation
FROM (
  SELECT p.role_name, s.* FROM cindex_internal.party_roles AS p, (
    SELECT name, id, generation, outdated FROM cindex_internal.served
    UNION ALL VALUES ('_rejects', 'served_rejects', 0, false), ('_status', 'served_status', 0, false)
  ) AS s (name, behind, generation, outdated)
) AS wanted
FULL JOIN cindex_internal.party_views AS made USING (role_name, name)
WHERE (wanted.behind, wanted.generation) IS DISTINCT FROM (made.behind, made.generation) AND wanted.outdated IS NOT TRUE;

-- A party's view of an index, a rollup, a SQL view, the rejects or the status.
CREATE OR REPLACE FUNCTION cindex_internal.party_view(p cindex_internal.party_roles, public_name text, OUT wanted cindex_internal.public_view)
LANGUAGE plpgsql STABLE AS $$
DECLARE
  reading CONSTANT text[] := CASE WHEN NOT p.observer THEN p.parties END;
  s cindex_internal.served;
  condition text;
BEGIN
  IF public_name = '_rejects' THEN
    wanted := (p.schema_name, public_name, 'cindex_internal.served_rejects'::regclass,
      ARRAY['index_name', 'offset', 'node_id', 'contract_id', 'template_fqn', 'event_type', 'column_name', 'error'],
      format('FROM cindex_internal.served_rejects WHERE %L OR public OR cindex_internal.sees_row(readers, NULL, %L, NULL)', p.everything, reading), NULL::text);
    RETURN;
  ELSIF public_name = '_status' THEN
    wanted := (p.schema_name, public_name, 'cindex_internal.served_status'::regclass,
      ARRAY['name', 'offset', 'history_from'], 'FROM cindex_internal.served_status'::text, NULL::text);
    RETURN;
  END IF;
  SELECT * INTO STRICT s FROM cindex_internal.served WHERE name = public_name;
  IF s.public OR p.everything THEN
    condition := 'true';
  ELSIF s.source IS NULL THEN
    wanted := cindex_internal.stable_view(public_name, s.objects, s.columns, s.generation);
    wanted.schema_name := p.schema_name;
    wanted.current := (
      SELECT format('FROM (%s) AS seen WHERE %2$s = (SELECT cindex_internal.guard_view(%2$s, false))',
        cindex_internal.seen_rows(r, format('%L::text[]', reading), format('%L::text[]', CASE WHEN p.observer THEN p.parties END)), r.generation)
      FROM cindex_internal.readable AS r WHERE r.generation = s.generation);
    RETURN;
  ELSIF s.objects ? 'visible' THEN
    s.objects := s.objects || jsonb_build_object('rows', s.objects -> 'visible', 'as_of', s.objects -> 'visible_as_of');
    condition := coalesce((
      SELECT format('cindex_internal.sees_total(%I, %L)', c ->> 'sql_name', reading)
      FROM jsonb_array_elements(s.columns) AS c WHERE c -> 'name' = s.plan -> 'visible_to'), 'false');
  ELSE
    condition := format('cindex_internal.may_see(_readers, %L) AND cindex_internal.sees_row(_readers, _observers, %L, %L)',
      p.parties, reading, CASE WHEN p.observer THEN p.parties END);
  END IF;
  wanted := cindex_internal.stable_view(public_name, s.objects, s.columns, s.generation);
  wanted.schema_name := p.schema_name;
  wanted.current := wanted.current || ' AND ' || condition;
  wanted.past := wanted.past || ' WHERE ' || condition;
END $$;

-- Whatever a party has built on the view goes with it: it must not hold up the operator.
CREATE OR REPLACE FUNCTION cindex_internal.drop_party_view(p cindex_internal.party_roles, public_name text) RETURNS void
LANGUAGE sql AS $$
  SELECT cindex_internal.drop_views(p.schema_name, public_name, true);
  DELETE FROM cindex_internal.party_views WHERE role_name = p.role_name AND name = public_name
$$;

CREATE OR REPLACE FUNCTION cindex_internal.change_party_view(p cindex_internal.party_roles, change cindex_internal.party_changes) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  wanted cindex_internal.public_view;
  privilege text;
  object text;
BEGIN
  IF change.behind IS NULL THEN
    PERFORM cindex_internal.drop_party_view(p, change.name);
    RETURN;
  END IF;
  wanted := cindex_internal.party_view(p, change.name);
  IF cindex_internal.dependents(wanted) IS NOT NULL THEN
    PERFORM cindex_internal.drop_party_view(p, change.name);
  END IF;
  PERFORM cindex_internal.point_view(wanted);
  PERFORM cindex_internal.publish_offset_at(p.schema_name) WHERE change.name = '_status';
  FOR privilege, object IN
    SELECT 'SELECT', format('%I.%I', p.schema_name, change.name)
    UNION ALL SELECT 'EXECUTE', format('FUNCTION %I.%I(bigint)', p.schema_name, cindex_internal.as_of_name(change.name)) WHERE wanted.past IS NOT NULL
  LOOP
    EXECUTE format('REVOKE ALL ON %s FROM PUBLIC', object);
    -- An administrator can have dropped or renamed the role.
    IF to_regrole(quote_ident(p.role_name)) IS NOT NULL THEN
      EXECUTE format('REVOKE ALL ON %s FROM %I; GRANT %3$s ON %1$s TO %2$I', object, p.role_name, privilege);
    END IF;
  END LOOP;
  INSERT INTO cindex_internal.party_views VALUES (p.role_name, change.name, change.behind, change.generation)
  ON CONFLICT (role_name, name) DO UPDATE SET behind = excluded.behind, generation = excluded.generation;
END $$;

-- Brings the parties' views in line with what is served. It waits for all their readers together no longer than patience, and new
-- readers queue behind it. It never fails: a view that cannot be changed now is noted, and left to the next refresh.
-- One that points at a retired generation raises until then, which ends its readers' transactions and so frees it.
CREATE OR REPLACE FUNCTION cindex_internal.update_party_views(patience interval DEFAULT '10ms') RETURNS void
LANGUAGE plpgsql SET lock_timeout = '500ms' AS $$
DECLARE
  deadline CONSTANT timestamptz := clock_timestamp() + patience;
  p cindex_internal.party_roles;
  change cindex_internal.party_changes;
  failure jsonb;
BEGIN
  IF NOT EXISTS (SELECT FROM cindex_internal.party_roles) THEN
    RETURN;
  END IF;
  FOR p IN SELECT * FROM cindex_internal.party_roles
    WHERE role_name IN (SELECT role_name FROM cindex_internal.party_changes) FOR NO KEY UPDATE SKIP LOCKED
  LOOP
    failure := NULL;
    FOR change IN SELECT * FROM cindex_internal.party_changes WHERE role_name = p.role_name LOOP
      PERFORM set_config('lock_timeout', greatest(extract(epoch FROM deadline - clock_timestamp()) * 1000, 10)::integer::text, true);
      BEGIN
        PERFORM cindex_internal.change_party_view(p, change);
      EXCEPTION
        WHEN lock_not_available THEN
          failure := cindex_internal.reason('party_view_in_use', jsonb_build_object('view', change.name));
        WHEN OTHERS THEN
          failure := cindex_internal.reason('party_view_failed', jsonb_build_object('view', change.name, 'message', SQLERRM));
      END;
    END LOOP;
    UPDATE cindex_internal.party_roles SET reason = failure WHERE role_name = p.role_name AND reason IS DISTINCT FROM failure;
  END LOOP;
END $$;

-- The roles as `cindex party list` shows them.
CREATE OR REPLACE VIEW cindex_internal.party_status AS
SELECT role_name, schema_name, parties, observer, everything,
  cindex_internal.describe(reason, '') || CASE reason ->> 'code' WHEN 'party_view_in_use' THEN '; the next refresh tries again' ELSE '' END AS message
FROM cindex_internal.party_roles;
