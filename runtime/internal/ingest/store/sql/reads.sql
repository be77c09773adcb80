-- The read functions. Each is one SELECT, not STRICT and with no SET clause,
-- so that the planner inlines it and drops the joins that a query does not use.
{{- $pruned := "oldest_offset()"}}
{{- if .Modern}}{{$pruned = "coalesce(pruned_offset(), oldest_offset())"}}{{end}}
{{- $began := "created_at_ix"}}{{$ended := "archived_at_ix"}}
{{- if .Stays}}{{$began = "activated_at_ix"}}{{$ended = "deactivated_at_ix"}}{{end}}
{{- $createID := "create_event.event_id"}}{{$archiveID := "archive_event.event_id"}}{{$packageID := "p.id"}}{{$package := "p.name, p.version, p.id"}}
{{- if .Copy}}{{$createID = "c.create_event_id"}}{{$archiveID = "c.archive_event_id"}}{{$packageID = "package[3]"}}{{$package = "package[1], package[2], package[3]"}}{{end}}

CREATE FUNCTION __contracts(qname text) RETURNS SETOF contract
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT tpe.template_fqn, tpe.payload_type,
           {{- if .Stays}}
           CASE WHEN NOT c.assigned THEN c.create_event_pk END, CASE WHEN NOT c.assigned THEN {{$createID}} END,
           CASE WHEN NOT c.assigned THEN c.created_at_ix END, CASE WHEN NOT c.assigned THEN created."offset" END,
           CASE WHEN NOT c.unassigned THEN c.archive_event_pk END, CASE WHEN NOT c.unassigned THEN {{$archiveID}} END,
           CASE WHEN NOT c.unassigned THEN c.archived_at_ix END, CASE WHEN NOT c.unassigned THEN archived."offset" END,
           c.life_ix, c.contract_id, c.payload, c.contract_key, c.metadata,
           coalesce(c.created_at, created.effective_at), CASE WHEN NOT c.unassigned THEN archived.effective_at END, c.redaction_id,
           {{- else}}
           c.create_event_pk, {{$createID}}, c.created_at_ix, created."offset",
           c.archive_event_pk, {{$archiveID}}, c.archived_at_ix, archived."offset",
           c.life_ix, c.contract_id, c.payload, c.contract_key, c.metadata,
           created.effective_at, archived.effective_at, c.redaction_id,
           {{- end}}
           {{$package}}, c.signatories, c.observers, c.witnesses, c.divulged_only
           {{- if .Modern}}, coalesce(c.creation_package_id, {{$packageID}}), c.contract_key_hash{{end}}
           {{- if .Stays}},
           c.create_event_pk, {{$createID}}, c.created_at_ix, created."offset", CASE WHEN c.assigned THEN 'assign' ELSE 'create' END,
           c.archive_event_pk, {{$archiveID}}, c.archived_at_ix, archived."offset",
           CASE WHEN c.unassigned THEN 'unassign' WHEN c.archived_at_ix IS NOT NULL AND c.synchronizer_id IS NOT NULL THEN 'archive' END,
           coalesce(c.reassignment_counter, 0), c.synchronizer_id, c.tpe_pk, created.record_time, archived.record_time
           {{- end}}
    FROM __contracts c
    LEFT JOIN __contract_tpe tpe ON tpe.pk = c.tpe_pk
    LEFT JOIN __transactions created ON created.ix = c.created_at_ix
    LEFT JOIN __transactions archived ON archived.ix = c.archived_at_ix
    {{- if not .Copy}}
    LEFT JOIN __packages p ON p.pk = c.package_pk
    LEFT JOIN __events create_event ON create_event.pk = c.create_event_pk
    LEFT JOIN __events archive_event ON archive_event.pk = c.archive_event_pk
    {{- end}}
    WHERE qname IS NULL OR c.tpe_pk = __contract_tpe_named(qname)
$$;

-- This locks __exercises before __contracts, and registering a type does the opposite. PQS has that
-- deadlock, so the store has it too. Two stays that span an exercise double it, as they can in PQS.
CREATE FUNCTION __exercises(qname text) RETURNS SETOF exercise
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT tpe.template_fqn, tpe.choice_fqn, tpe.choice, tpe.consuming,
           e.exercise_event_pk, {{if .Copy}}e.exercise_event_id{{else}}event.event_id{{end}}, e.exercised_at_ix, t."offset",
           e.contract_id, e.argument, e.result, t.effective_at, e.redaction_id,
           {{$package}}, {{if .Copy}}e.signatories, e.observers{{else}}c.signatories, c.observers{{end}},
           e.controllers, e.last_descendant_node_id, e.witnesses{{if .Stays}}, t.domain_id, t.record_time{{end}}
    FROM __exercises e
    {{- if not .Copy}}
    LEFT JOIN __contracts c ON c.contract_id = e.contract_id AND c.tpe_pk = e.contract_tpe_pk
        {{- if .Stays}} AND (NOT c.assigned OR c.created_at_ix <= e.exercised_at_ix) AND (NOT c.unassigned OR c.archived_at_ix >= e.exercised_at_ix){{end}}
    LEFT JOIN __packages p ON p.pk = e.package_pk
    LEFT JOIN __events event ON event.pk = e.exercise_event_pk
    {{- end}}
    LEFT JOIN __exercise_tpe tpe ON tpe.pk = e.tpe_pk
    LEFT JOIN __transactions t ON t.ix = e.exercised_at_ix
    WHERE qname IS NULL
       OR e.tpe_pk = __exercise_tpe_named(qname) AND e.contract_tpe_pk = __contract_tpe_of_choice(qname)
$$;

CREATE FUNCTION creates(qname text = NULL, from_offset bigint = oldest_offset(), to_offset bigint = latest_offset())
RETURNS SETOF contract
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT c.* FROM __contracts(qname) c
    WHERE c.{{$began}} BETWEEN __ix_from(from_offset) AND __ix_rounded_down(to_offset){{if .Stays}} AND c.activation_type = 'create'{{end}}
$$;

CREATE FUNCTION archives(qname text = NULL, from_offset bigint = {{$pruned}}, to_offset bigint = latest_offset())
RETURNS SETOF contract
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT c.template_fqn, c.payload_type,
           c.create_event_pk, c.create_event_id, c.created_at_ix, c.created_at_offset,
           c.archive_event_pk, c.archive_event_id, c.archived_at_ix, c.archived_at_offset,
           c.life_ix, c.contract_id, c.payload, c.contract_key, c.metadata,
           c.created_effective_at, c.archived_effective_at, c.redaction_id,
           c.package_name, c.package_version, c.package_id, c.signatories, c.observers, '{}'::text[], c.divulged_only
           {{- if .Modern}}, c.creation_package_id, c.contract_key_hash{{end}}
           {{- if .Stays}},
           c.activate_event_pk, c.activate_event_id, c.activated_at_ix, c.activated_at_offset, c.activation_type,
           c.deactivate_event_pk, c.deactivate_event_id, c.deactivated_at_ix, c.deactivated_at_offset, c.deactivation_type,
           c.reassignment_counter, c.synchronizer_id, c.tpe_pk, c.activated_at_record_time, c.deactivated_at_record_time
           {{- end}}
    FROM __contracts(qname) c
    WHERE c.{{$ended}} BETWEEN __ix_from(from_offset) AND __ix_rounded_down(to_offset){{if .Stays}} AND c.archived_at_ix IS NOT NULL{{end}}
$$;

CREATE FUNCTION exercises(qname text = NULL, from_offset bigint = {{$pruned}}, to_offset bigint = latest_offset())
RETURNS SETOF exercise
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT e.* FROM __exercises(qname) e
    WHERE e.exercised_at_ix BETWEEN __ix_from(from_offset) AND __ix_rounded_down(to_offset)
$$;

CREATE FUNCTION active(qname text = NULL, "offset" bigint = latest_offset()) RETURNS SETOF contract
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT c.* FROM __contracts(qname) c WHERE c.life_ix @> __ix_rounded_down("offset") AND NOT c.divulged_only
    {{- if .Stays}} AND NOT EXISTS (
        SELECT FROM __contracts other
        WHERE (other.tpe_pk, other.contract_id) = (c.tpe_pk, c.contract_id) AND other.life_ix @> __ix_rounded_down("offset") AND NOT other.divulged_only
          AND (coalesce(other.reassignment_counter, 0), other.created_at_ix, other.create_event_pk) > (c.reassignment_counter, c.activated_at_ix, c.activate_event_pk))
    {{- end}}
$$;

CREATE FUNCTION lookup_contract(contract_id text, qname text = NULL) RETURNS SETOF contract
LANGUAGE sql STABLE AS $$
    SELECT {{if .Stays}}DISTINCT ON (c.tpe_pk) {{end}}c.* FROM __contracts(qname) c WHERE c.contract_id = lookup_contract.contract_id
    {{- if .Stays}} ORDER BY c.tpe_pk, c.reassignment_counter DESC{{end}}
$$;

CREATE FUNCTION lookup_exercises(contract_id text, qname text = NULL) RETURNS SETOF exercise
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT e.* FROM __exercises(qname) e WHERE e.contract_id = lookup_exercises.contract_id
$$;

CREATE FUNCTION stakeholders(contract) RETURNS text[]
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
    SELECT ARRAY(SELECT DISTINCT unnest($1.signatories || $1.observers))
$$;

CREATE FUNCTION stakeholders(exercise) RETURNS text[]
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
    SELECT ARRAY(SELECT DISTINCT unnest($1.signatories || $1.observers))
$$;

CREATE FUNCTION summary_creates(from_offset bigint = oldest_offset(), to_offset bigint = latest_offset())
RETURNS SETOF contract_summary
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT c.template_fqn, c.payload_type, count(*) FROM creates(NULL, from_offset, to_offset) c GROUP BY 1, 2
$$;

CREATE FUNCTION summary_archives(from_offset bigint = {{$pruned}}, to_offset bigint = latest_offset())
RETURNS SETOF contract_summary
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT c.template_fqn, c.payload_type, count(*) FROM archives(NULL, from_offset, to_offset) c GROUP BY 1, 2
$$;

-- Contracts both created and archived within the range.
CREATE FUNCTION summary_transients(from_offset bigint = {{$pruned}}, to_offset bigint = latest_offset())
RETURNS SETOF contract_summary
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT c.template_fqn, c.payload_type, count(*)
    FROM archives(NULL, from_offset, to_offset) c
    WHERE c.created_at_ix >= __ix_from(from_offset)
    GROUP BY 1, 2
$$;

CREATE FUNCTION summary_active("offset" bigint = latest_offset()) RETURNS SETOF contract_summary
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT c.template_fqn, c.payload_type, count(*) FROM active(NULL, "offset") c GROUP BY 1, 2
$$;

CREATE FUNCTION summary_exercises(from_offset bigint = {{$pruned}}, to_offset bigint = latest_offset())
RETURNS TABLE (template_fqn text, choice_fqn text, choice text, consuming boolean, count bigint)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT e.template_fqn, e.choice_fqn, e.choice, e.consuming, count(*)
    FROM exercises(NULL, from_offset, to_offset) e
    GROUP BY 1, 2, 3, 4
$$;

CREATE FUNCTION summary_updates(from_offset bigint = oldest_offset(), to_offset bigint = latest_offset())
RETURNS TABLE (template_fqn text, payload_type __payload_type, creates bigint, archives bigint)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT template_fqn, payload_type, coalesce(c.count, 0), coalesce(a.count, 0)
    FROM summary_creates(from_offset, to_offset) c
    FULL JOIN summary_archives(from_offset, to_offset) a USING (template_fqn, payload_type)
$$;

-- The last three arguments are SQL, and run with the caller's own rights.
CREATE PROCEDURE create_index_for_contract(name text, qname text, expression text, index_type text, index_opclass text = '')
LANGUAGE plpgsql AS $$
DECLARE
    partition text := '__contracts_' || __contract_tpe_named(qname);
BEGIN
    EXECUTE format('CREATE INDEX IF NOT EXISTS %I ON %I USING %s (%s %s)',
                   partition || '_' || name || '_idx', partition, index_type, expression, index_opclass);
END
$$;
