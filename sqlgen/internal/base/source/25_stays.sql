-- The adapter for a source that keeps a row for each stay of a contract on a synchronizer. These functions have the names of PQS's
-- own, and give what those gave before: a contract's first stay is its create. history/06_absences.sql adds the times between stays.

DO $$ BEGIN
  CREATE TYPE cindex_internal.event_place AS ("offset" bigint, node_id integer);
  CREATE TYPE cindex_internal.contract_record AS (
    template_fqn text, payload_type text, create_event_pk bigint, create_event_id cindex_internal.event_place, created_at_ix bigint, created_at_offset bigint,
    archive_event_pk bigint, archive_event_id cindex_internal.event_place, archived_at_ix bigint, archived_at_offset bigint, life_ix int8range,
    contract_id text, payload jsonb, contract_key jsonb, metadata bytea, created_effective_at timestamptz, archived_effective_at timestamptz,
    redaction_id text, package_name text, package_version text, package_id text, signatories text[], observers text[], witnesses text[],
    divulged_only boolean, creation_package_id text, contract_key_hash bytea, tpe_pk bigint, assigned boolean, unassigned boolean);
EXCEPTION WHEN duplicate_object THEN NULL;
END $$;

-- PQS inlines its functions only into SQL functions, and PQS need not be there when these are made.
SELECT set_config('cindex.checked_bodies', current_setting('check_function_bodies'), false), set_config('check_function_bodies', 'off', false);

-- Nothing of ours may depend on PQS's own type for an event id.
CREATE OR REPLACE FUNCTION cindex_internal.place(id anyelement) RETURNS cindex_internal.event_place
LANGUAGE sql IMMUTABLE AS $$ SELECT CASE WHEN id IS NOT NULL THEN ROW((id)."offset", (id).node_id)::cindex_internal.event_place END $$;

CREATE OR REPLACE FUNCTION cindex_internal.ix_from(lowest bigint) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (SELECT t.ix FROM transactions AS t WHERE t."offset" >= lowest ORDER BY t."offset" LIMIT 1);
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.ix_through(highest bigint) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (SELECT t.ix FROM transactions AS t WHERE t."offset" <= highest ORDER BY t."offset" DESC LIMIT 1);
END $$;

CREATE OR REPLACE FUNCTION cindex_internal.first_stays(text) RETURNS SETOF cindex_internal.contract_record
LANGUAGE sql STABLE AS $$
{first_stays}
$$;

CREATE OR REPLACE FUNCTION cindex_internal.ended_stays(text, bigint, bigint) RETURNS SETOF cindex_internal.contract_record
LANGUAGE sql STABLE AS $$
{ended_stays}
WHERE z.deactivated_at_ix BETWEEN (SELECT cindex_internal.ix_from($2)) AND (SELECT cindex_internal.ix_through($3))
$$;

CREATE OR REPLACE FUNCTION cindex_internal.creates(text, bigint, bigint) RETURNS SETOF cindex_internal.contract_record
LANGUAGE sql STABLE AS $$
  SELECT * FROM cindex_internal.first_stays($1) WHERE created_at_ix BETWEEN (SELECT cindex_internal.ix_from($2)) AND (SELECT cindex_internal.ix_through($3))
$$;

CREATE OR REPLACE FUNCTION cindex_internal.archives(text, bigint, bigint) RETURNS SETOF cindex_internal.contract_record
LANGUAGE sql STABLE AS $$ SELECT * FROM cindex_internal.ended_stays($1, $2, $3) WHERE NOT unassigned $$;

CREATE OR REPLACE FUNCTION cindex_internal.lookup_contract(text) RETURNS SETOF cindex_internal.contract_record
LANGUAGE sql STABLE AS $$ SELECT * FROM cindex_internal.first_stays(NULL) WHERE contract_id = $1 $$;

-- Every stay that is open at an offset. A contract can have several.
CREATE OR REPLACE FUNCTION cindex_internal.active(text, bigint) RETURNS TABLE (contract_id text, created_at_ix bigint, archived_at_ix bigint, redaction_id text)
LANGUAGE sql STABLE AS $$
  SELECT s.contract_id, s.activated_at_ix, s.deactivated_at_ix, s.redaction_id FROM __contracts($1) AS s
  WHERE s.life_ix @> (SELECT cindex_internal.ix_through($2)) AND NOT s.divulged_only
$$;

-- The unassignments of a range that leave a contract on no synchronizer at the range's end.
CREATE OR REPLACE FUNCTION cindex_internal.departures(text, bigint, bigint) RETURNS SETOF cindex_internal.contract_record
LANGUAGE sql STABLE AS $$
  SELECT * FROM cindex_internal.ended_stays($1, $2, $3) AS e WHERE e.unassigned AND NOT EXISTS (
    SELECT FROM __contracts($1) AS s WHERE s.contract_id = e.contract_id AND s.tpe_pk = e.tpe_pk AND s.activated_at_offset <= $3
      AND (s.archived_at_offset <= $3 OR NOT s.divulged_only AND coalesce(s.deactivated_at_offset > e.archived_at_offset, true))
    OFFSET 0)
$$;

-- Where a contract arrives other than by its first create, or leaves. away: it then has no open stay.
-- passed_over has the offsets of earlier stays that this one replaces as the first, since they were only witnessed or are redacted.
CREATE OR REPLACE FUNCTION cindex_internal.reassignments(text, bigint, bigint)
RETURNS TABLE (contract_id text, "offset" bigint, node_id integer, effective_at timestamptz, away boolean, whole boolean, passed_over bigint[])
LANGUAGE sql STABLE AS $$
  SELECT c.contract_id, c.activated_at_offset, NULL::integer, NULL::timestamptz, false, c.redaction_id IS NULL, CASE WHEN c.redaction_id IS NULL THEN earlier.passed_over END
  FROM __contracts($1) AS c, LATERAL (
    SELECT count(*) AS stays, array_agg(s.activated_at_offset) FILTER (WHERE s.divulged_only AND s.archived_at_ix IS NULL OR s.redaction_id IS NOT NULL) AS passed_over
    FROM __contracts($1) AS s WHERE s.contract_id = c.contract_id AND s.tpe_pk = c.tpe_pk AND s.activated_at_offset < c.activated_at_offset
  ) AS earlier
  WHERE c.activated_at_ix BETWEEN (SELECT cindex_internal.ix_from($2)) AND (SELECT cindex_internal.ix_through($3))
    AND NOT c.divulged_only AND (c.activation_type = 'assign' OR earlier.stays > 0)
  UNION ALL
  SELECT c.contract_id, c.deactivated_at_offset, (c.deactivate_event_id).node_id, c.deactivated_at_record_time, NOT EXISTS (
    SELECT FROM __contracts($1) AS s WHERE s.contract_id = c.contract_id AND s.tpe_pk = c.tpe_pk AND NOT s.divulged_only
      AND s.activated_at_offset <= c.deactivated_at_offset AND coalesce(s.deactivated_at_offset > c.deactivated_at_offset, true) OFFSET 0), false, NULL
  FROM __contracts($1) AS c
  WHERE c.deactivated_at_ix BETWEEN (SELECT cindex_internal.ix_from($2)) AND (SELECT cindex_internal.ix_through($3)) AND c.deactivation_type = 'unassign'
$$;

-- The beginning and the end of every stay, which no later prune or redaction of other stays changes.
CREATE OR REPLACE FUNCTION cindex_internal.stay_events(text, bigint, bigint)
RETURNS TABLE (at_offset bigint, contract_id text, witnesses text[], divulged_only boolean, sign integer, redacted boolean)
LANGUAGE sql STABLE AS $$
  SELECT s.activated_at_offset, s.contract_id, s.witnesses, s.divulged_only, 1, s.redaction_id IS NOT NULL FROM __contracts($1) AS s
  WHERE s.activated_at_ix BETWEEN (SELECT cindex_internal.ix_from($2)) AND (SELECT cindex_internal.ix_through($3))
  UNION ALL
  SELECT s.deactivated_at_offset, s.contract_id, ARRAY[]::text[], s.divulged_only, -1, s.redaction_id IS NOT NULL FROM __contracts($1) AS s
  WHERE s.deactivated_at_ix BETWEEN (SELECT cindex_internal.ix_from($2)) AND (SELECT cindex_internal.ix_through($3))
$$;

SELECT set_config('check_function_bodies', current_setting('cindex.checked_bodies'), false);

-- The query for one of those functions over some names, or all, between the offsets $1 and $2.
CREATE OR REPLACE FUNCTION cindex_internal.for_names(records text, names text[]) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
  SELECT string_agg(format('SELECT * FROM cindex_internal.%I(%L, $1, $2)', records, name), ' UNION ALL ') FROM unnest(coalesce(names, ARRAY[NULL::text])) AS name
$$;
