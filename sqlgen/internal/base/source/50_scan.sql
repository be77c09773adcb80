-- The Scan store holds only what the indexes asked for, from when they asked.

-- What each index on Scan needs kept. An exercise takes its stakeholders from its contract's create.
CREATE OR REPLACE VIEW cindex_internal.scan_needs AS
SELECT g.id AS generation, g.index_name, cindex_internal.records_of(d) <> 'exercises' AS reads_contracts, need.choice, need.name,
  greatest(g."offset" + 1, d.start_offset, 1) AS from_offset
FROM cindex_internal.generations AS g
JOIN cindex_internal.definitions AS d ON d.id = g.definition
CROSS JOIN unnest(coalesce(d.names, ARRAY['*'])) AS n (name)
CROSS JOIN LATERAL (
  SELECT false, array_to_string((string_to_array(n.name, ':'))[1:3], ':')
  UNION ALL SELECT true, n.name WHERE cindex_internal.records_of(d) = 'exercises'
) AS need (choice, name)
WHERE d.source = 'scan' AND g.phase <> 'retired';

-- Whether a name is an interface's, or one of its choices', as far as Scan has shown.
CREATE OR REPLACE FUNCTION cindex_internal.names_interface(name text) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT EXISTS (SELECT FROM cindex_internal.scan_interfaces WHERE entity = split_part(name, ':', 2) || ':' || split_part(name, ':', 3))
$$;

-- Why a generation cannot be filled from the store as it is. Those that can are absent.
CREATE OR REPLACE VIEW cindex_internal.scan_shortfalls AS
SELECT DISTINCT ON (n.generation) n.generation, n.index_name,
  CASE WHEN k.viewed THEN 'failed' ELSE 'waiting' END AS state,
  cindex_internal.reason(CASE WHEN k.viewed THEN 'scan_interface' WHEN k.after IS NULL THEN 'scan_not_kept' ELSE 'scan_kept_late' END,
    jsonb_build_object('name', n.name, 'through', k.after)) AS reason
FROM cindex_internal.scan_needs AS n
CROSS JOIN LATERAL (
  SELECT min(kept.after) AS after, n.reads_contracts AND cindex_internal.names_interface(n.name) AS viewed
  FROM cindex_internal.scan_kept AS kept
  -- An interface that no filter named was stored under its package's id.
  WHERE kept.choice = n.choice AND (kept.name = n.name OR kept.name = '*' AND NOT cindex_internal.names_interface(n.name))
) AS k
WHERE k.viewed OR k.after IS NULL OR k.after >= n.from_offset
ORDER BY n.generation, k.viewed DESC, k.after DESC, n.choice DESC, n.name;

-- Stops a generation that would look complete and not be.
CREATE OR REPLACE FUNCTION cindex_internal.awaits_scan(g cindex_internal.generations) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM cindex_internal.move(g.id, s.state, s.reason) FROM cindex_internal.scan_shortfalls AS s WHERE s.generation = g.id;
  RETURN FOUND;
END $$;

-- No filter can mend a payload that Scan could not render, so it is a reject under either on_error.
CREATE OR REPLACE FUNCTION cindex_internal.reject_unrendered(
  g cindex_internal.generations, d cindex_internal.definitions, lowest bigint, stop_offset bigint) RETURNS void
LANGUAGE sql AS $$
  WITH added AS (
    INSERT INTO cindex_internal.rejects
    SELECT g.id, u."offset", u.node_id, u.contract_id, u.template_fqn,
      CASE WHEN u.choice IS NULL THEN 'created' ELSE 'exercised' END, ARRAY[]::text[], NULL, 'Scan could not render the payload: ' || u.error
    FROM cindex_internal.scan_unrendered AS u
    WHERE u."offset" >= lowest AND u."offset" < stop_offset AND (u.choice IS NOT NULL) = (cindex_internal.records_of(d) = 'exercises')
      AND coalesce(concat_ws(':', u.template_fqn, u.choice) = ANY (d.names), true)
    ON CONFLICT DO NOTHING RETURNING 1
  )
  UPDATE cindex_internal.generations SET rejected = rejected + (SELECT count(*) FROM added) WHERE id = g.id AND EXISTS (SELECT FROM added)
$$;
