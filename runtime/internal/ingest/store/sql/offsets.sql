-- The ends of history, and the lookups that turn offsets and names into keys.

CREATE FUNCTION oldest_checkpoint() RETURNS SETOF checkpoint
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT t."offset", t.ix FROM __transactions t ORDER BY t."offset" LIMIT 1
$$;

CREATE FUNCTION latest_checkpoint() RETURNS SETOF checkpoint
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT w."offset", w.ix FROM __watermark w WHERE w.ix IS NOT NULL
$$;

CREATE FUNCTION oldest_offset() RETURNS bigint
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT coalesce(nullif(current_setting('pqs.session_offset_oldest', true), '')::bigint,
                    (SELECT c."offset" FROM oldest_checkpoint() c))
$$;

CREATE FUNCTION latest_offset() RETURNS bigint
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT coalesce(nullif(current_setting('pqs.session_offset_latest', true), '')::bigint,
                    (SELECT c."offset" FROM latest_checkpoint() c))
$$;
{{if .Modern}}
CREATE FUNCTION pruned_offset() RETURNS bigint
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT m.pruned_offset FROM __pruning_metadata m
$$;
{{end}}
-- Raises unless history covers the offset. The subject starts the message.
CREATE FUNCTION __require_in_history(subject text, wanted bigint) RETURNS void
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    IF wanted < (SELECT c."offset" FROM oldest_checkpoint() c) THEN
        RAISE 'Illegal % % is outside lower bounds of contiguous history', subject, wanted;
    ELSIF wanted > coalesce((SELECT c."offset" FROM latest_checkpoint() c), -1) THEN
        RAISE 'Illegal % % is beyond upper bounds of contiguous history', subject, wanted;
    END IF;
END
$$;

CREATE FUNCTION validate_offset_exists("offset" bigint) RETURNS bigint
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    PERFORM __require_in_history('offset', "offset");
    RETURN "offset";
END
$$;

-- Both settings last for the session, so they leak through a pool.
CREATE FUNCTION set_oldest("offset" bigint) RETURNS bigint
LANGUAGE sql AS $$
    SELECT nullif(set_config('pqs.session_offset_oldest', coalesce(validate_offset_exists($1)::text, ''), false), '')::bigint
$$;

CREATE FUNCTION set_latest("offset" bigint) RETURNS bigint
LANGUAGE sql AS $$
    SELECT nullif(set_config('pqs.session_offset_latest', coalesce(validate_offset_exists($1)::text, ''), false), '')::bigint
$$;

CREATE VIEW transactions AS
SELECT t.ix, t."offset", t.transaction_id, t.effective_at, t.workflow_id, t.trace_context,
       t.external_transaction_hash{{if .Modern}}, t.paid_traffic_cost{{end}}{{if .Stays}}, t.domain_id AS synchronizer_id, t.record_time{{end}}
FROM __transactions t
WHERE t."offset" BETWEEN oldest_offset() AND latest_offset();

CREATE FUNCTION nearest_offset(cutoff timestamptz) RETURNS bigint
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    nearest bigint := (SELECT max(t."offset") FROM transactions t WHERE t.effective_at <= cutoff);
BEGIN
    RAISE INFO 'The offset nearest to % is %', cutoff, nearest;
    RETURN nearest;
END
$$;

CREATE FUNCTION nearest_offset(ago interval) RETURNS bigint
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN nearest_offset(now() - ago);
END
$$;

-- With no watermark yet, nothing is checked, and unfinished rows can be read.
CREATE FUNCTION __require_known_offset(wanted bigint) RETURNS void
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    latest bigint := latest_offset();
BEGIN
    IF wanted > latest THEN
        RAISE 'Offset % is after the latest known offset %', wanted, latest;
    ELSIF latest IS NOT NULL AND wanted < oldest_offset() THEN
        RAISE 'Offset % is before the oldest known offset %', wanted, oldest_offset();
    END IF;
END
$$;

-- The lookups below read tables and yet are IMMUTABLE, on purpose, as in PQS.
-- They run while a query is planned, which prunes partitions, raises errors
-- for branches that never run, and can see an older snapshot than the query.

CREATE FUNCTION __ix_rounded_down(wanted bigint) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    PERFORM __require_known_offset(wanted);
    RETURN (SELECT t.ix FROM __transactions t WHERE t."offset" <= wanted ORDER BY t."offset" DESC LIMIT 1);
END
$$;

-- The first ix of a range. 3.4 rounds down here too.
CREATE FUNCTION __ix_from(wanted bigint) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
{{- if .Modern}}
    PERFORM __require_known_offset(wanted);
    RETURN (SELECT t.ix FROM __transactions t WHERE t."offset" >= wanted ORDER BY t."offset" LIMIT 1);
{{- else}}
    RETURN __ix_rounded_down(wanted);
{{- end}}
END
$$;

CREATE FUNCTION __only_match(qname text, matches bigint[]) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
    IF cardinality(matches) = 0 THEN
        RAISE 'Identifier not found: %', qname;
    ELSIF cardinality(matches) > 1 THEN
        RAISE 'Ambiguous identifier: %', qname;
    END IF;
    RETURN matches[1];
END
$$;

CREATE FUNCTION __contract_tpe_named(qname text) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
    RETURN __only_match(qname, ARRAY(SELECT t.pk FROM __contract_tpe t WHERE t.aliases @> ARRAY[qname]));
END
$$;

CREATE FUNCTION __exercise_tpe_named(qname text) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
    RETURN __only_match(qname, ARRAY(SELECT t.pk FROM __exercise_tpe t WHERE t.aliases @> ARRAY[qname]));
END
$$;

-- The template or interface that declares a choice.
CREATE FUNCTION __contract_tpe_of_choice(qname text) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    choice_pk bigint := __exercise_tpe_named(qname);
BEGIN
    RETURN (SELECT c.pk FROM __exercise_tpe e JOIN __contract_tpe c USING (template_fqn) WHERE e.pk = choice_pk);
END
$$;
