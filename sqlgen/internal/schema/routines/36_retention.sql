-- Retention removes a prefix of an index's history. Live contracts stay, and so do totals.

-- The condition on the rows up to offset $1 that retention may remove.
CREATE OR REPLACE FUNCTION cindex_internal.expired(g cindex_internal.generations) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT format('_generation = %s AND _offset > %s AND _offset <= $1', g.id, coalesce(g.retained_through, -1))
    || CASE WHEN cindex_internal.holds_contracts((cindex_internal.definition_of(g)).kind)
      THEN ' AND (_archived_at_offset IS NOT NULL OR _divulged_only)' ELSE '' END
$$;

-- Removes a generation's rows and rejects up to an offset, folding the rows into the bases of its rollups.
CREATE OR REPLACE FUNCTION cindex_internal.remove_through(g cindex_internal.generations, through bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  removed bigint;
  oldest bigint;
BEGIN
  PERFORM set_config('cindex.folding', 'on', true);
  EXECUTE format('WITH gone AS (DELETE FROM cindex_internal.%I WHERE %s RETURNING _offset) SELECT count(*), min(_offset) FROM gone',
    g.definition, cindex_internal.expired(g)) INTO removed, oldest USING through;
  PERFORM set_config('cindex.folding', 'off', true);
  WITH gone AS (DELETE FROM cindex_internal.rejects WHERE generation = g.id AND "offset" <= through RETURNING 1)
  UPDATE cindex_internal.generations
  SET retained_through = through, removed_from = least(removed_from, oldest), rejected = rejected - (SELECT count(*) FROM gone),
    documents = documents - CASE (cindex_internal.definition_of(g)).kind WHEN 'active' THEN 0 ELSE removed END
  WHERE id = g.id;
  RETURN removed;
END $$;

-- The offset up to which a generation's retention lets rows go now, or NULL. Given a limit,
-- it looks at no more rows than that, and the rest of the last one's transaction.
CREATE OR REPLACE FUNCTION cindex_internal.retention_edge(g cindex_internal.generations, most bigint, OUT through bigint, OUT more boolean)
LANGUAGE plpgsql AS $$
DECLARE
  limits CONSTANT jsonb := (cindex_internal.definition_of(g)).plan -> 'retention';
  highest CONSTANT bigint := least(g."offset" - coalesce((limits ->> 'max_offsets')::bigint, 0),
    (SELECT min(h.through) FROM cindex_internal.holds AS h WHERE h.index_name = g.index_name AND g."offset" IS NOT NULL));
  cutoff CONSTANT timestamptz := now() - make_interval(secs => (limits ->> 'max_age_seconds')::bigint);
  seen bigint;
  young bigint;
BEGIN
  EXECUTE format($q$
    WITH next AS (SELECT _offset, _effective_at FROM cindex_internal.%I WHERE _offset > $1 AND _offset <= $2 ORDER BY _offset LIMIT $3),
      young AS (SELECT min(_offset) AS first FROM next WHERE _effective_at >= $4)
    SELECT count(*), max(_offset) FILTER (WHERE coalesce(_offset < first, true)), min(first) FROM next, young
  $q$, cindex_internal.partition_name(g)) INTO seen, through, young USING coalesce(g.retained_through, -1), highest, most, cutoff;
  more := coalesce(seen = most AND young IS NULL, false);
  IF cutoff IS NULL AND NOT more AND highest > coalesce(g.retained_through, 0) THEN
    through := highest;
  END IF;
END $$;

-- The indexes among some names, or all, that have a retention.
CREATE OR REPLACE FUNCTION cindex_internal.retained_indexes(names text[]) RETURNS SETOF text
LANGUAGE sql STABLE AS $$
  SELECT cindex_internal.check_names(names);
  SELECT g.index_name FROM cindex_internal.generations AS g JOIN cindex_internal.definitions AS d ON d.id = g.definition
  WHERE g.role = 'serving' AND d.plan ? 'retention' AND d.id = ANY (ARRAY(SELECT id FROM cindex_internal.declared()))
    AND coalesce(g.index_name = ANY ($1), true) ORDER BY 1
$$;

-- Applies an index's retention to one batch of rows, or counts all that it would remove.
-- An index that is still filling lacks the database index for that, and waits.
CREATE OR REPLACE FUNCTION cindex_internal.prune(index_name text, dry_run boolean, OUT removed bigint, OUT through bigint, OUT more boolean)
LANGUAGE plpgsql AS $$
DECLARE
  g cindex_internal.generations;
BEGIN
  PERFORM cindex_internal.lock_catalog(false);
  SELECT * INTO g FROM cindex_internal.generations AS x WHERE x.index_name = prune.index_name AND x.role = 'serving' FOR NO KEY UPDATE;
  removed := 0;
  more := false;
  IF g.indexed IS NOT NULL AND g.state NOT IN ('removed', 'gap') AND (cindex_internal.definition_of(g)).plan ? 'retention' THEN
    SELECT * INTO through, more FROM cindex_internal.retention_edge(g, CASE WHEN NOT dry_run THEN 10000 END);
  END IF;
  IF through IS NULL THEN
    through := g.retained_through;
  ELSIF dry_run THEN
    EXECUTE format('SELECT count(*) FROM cindex_internal.%I WHERE %s', g.definition, cindex_internal.expired(g)) INTO removed USING through;
  ELSE
    removed := cindex_internal.remove_through(g, through);
  END IF;
END $$;

-- Prepares a generation for a rewind below what its retention has removed, and returns the offset to
-- rewind to: the beginning if the source can deliver it all again. Otherwise the removed rows stay lost.
CREATE OR REPLACE FUNCTION cindex_internal.rewind_retention(g cindex_internal.generations, point bigint) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog AS $$
DECLARE
  d CONSTANT cindex_internal.definitions := cindex_internal.definition_of(g);
  matters CONSTANT boolean := g.removed_from IS NOT NULL
    AND (cindex_internal.holds_contracts(d.kind) OR EXISTS (SELECT FROM cindex_internal.totals WHERE generation = g.id));
BEGIN
  IF matters THEN
    PERFORM cindex_internal.open_source(d.source);
    IF g.tolerated IS NULL AND cindex_internal.all_lost_through() IS NULL THEN
      point := -1;
    END IF;
  END IF;
  IF g.removed_from > point THEN
    PERFORM cindex_internal.clear_parts(g, true);
  END IF;
  UPDATE cindex_internal.generations
  SET retained_through = nullif(point, -1), removed_from = CASE WHEN removed_from <= point THEN removed_from END,
    counts_redacted = counts_redacted AND coalesce(removed_from <= point, false),
    spoilt = point >= 0 AND (spoilt OR matters AND (removed_from <= point OR cindex_internal.holds_contracts(d.kind)))
  WHERE id = g.id;
  RETURN point;
END $$;

-- Passes over a create that retention has removed before. Only its event id still says where it was.
CREATE OR REPLACE FUNCTION cindex_internal.skip_removed() RETURNS trigger
LANGUAGE plpgsql AS $$
DECLARE
  through CONSTANT bigint := (SELECT g.retained_through FROM cindex_internal.generations AS g WHERE g.id = NEW._generation);
  contract CONSTANT text COLLATE "default" := NEW._contract_id;
BEGIN
  IF through IS NOT NULL AND EXISTS (SELECT FROM lookup_contract(contract) AS c WHERE (c.create_event_id)."offset" <= through) THEN
    RETURN NULL;
  END IF;
  RETURN NEW;
END $$;

-- Squashing and seeding deliver the creates of live contracts again, up to lost. A stored row keeps its
-- create out, but a removed one cannot, and a base would count it twice.
CREATE OR REPLACE FUNCTION cindex_internal.guard_removed(g cindex_internal.generations, lost bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF (cindex_internal.definition_of(g)).kind = 'creates' AND lost IS NOT NULL THEN
    EXECUTE format('CREATE OR REPLACE TRIGGER skip_removed BEFORE INSERT ON cindex_internal.%I FOR EACH ROW WHEN (NEW._offset <= %s) '
      'EXECUTE FUNCTION cindex_internal.skip_removed()', cindex_internal.partition_name(g), lost);
  END IF;
END $$;

-- Raises unless a generation knows how it stood at an offset.
CREATE OR REPLACE FUNCTION cindex_internal.answerable(generation_id integer, at_offset bigint) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
  g cindex_internal.generations;
  reason text;
BEGIN
  SELECT * INTO STRICT g FROM cindex_internal.generations WHERE id = generation_id;
  reason := CASE
    WHEN at_offset IS NULL OR at_offset < 0 THEN 'that is no offset'
    WHEN at_offset > coalesce(g."offset", -1) THEN coalesce('it has read only up to offset ' || g."offset", 'it has read nothing yet')
    WHEN at_offset < g.retained_through THEN format('retention has removed its history before offset %s', g.retained_through)
    ELSE (
      SELECT format('PQS had pruned its history before offset %s', m.through) FROM jsonb_to_recordset(g.missing) AS m (after bigint, through bigint)
      WHERE at_offset > coalesce(m.after, -1) AND at_offset < m.through ORDER BY m.through DESC LIMIT 1)
  END;
  IF reason IS NOT NULL THEN
    RAISE 'index % cannot be read as of offset %: %', g.index_name, at_offset, reason USING ERRCODE = 'CX003';
  END IF;
  RETURN true;
END $$;

-- One batch of retention for some indexes, or all. True: there is more.
CREATE OR REPLACE FUNCTION cindex_internal.retain(names text[]) RETURNS boolean
LANGUAGE sql AS $$
  SELECT coalesce(bool_or(p.more), false) FROM cindex_internal.retained_indexes(names) AS name, cindex_internal.prune(name, false) AS p
$$;
