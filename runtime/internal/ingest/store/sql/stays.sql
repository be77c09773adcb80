{{- if .Stays}}
-- The read functions that PQS has for contracts on several synchronizers.

CREATE FUNCTION __ix_unpruned(wanted bigint) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    IF wanted < pruned_offset() THEN
        RAISE 'Offset % is before the pruned offset %', wanted, pruned_offset();
    END IF;
    RETURN __ix_from(wanted);
END
$$;

CREATE FUNCTION contracts(qname text = NULL, "offset" bigint = latest_offset()) RETURNS SETOF contract
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT DISTINCT ON (c.tpe_pk, c.contract_id) c.* FROM __contracts(qname) c
    WHERE c.activated_at_ix <= __ix_rounded_down("offset") AND NOT c.divulged_only
    ORDER BY c.tpe_pk, c.contract_id, c.reassignment_counter DESC, c.activated_at_ix DESC
$$;

CREATE FUNCTION activations(qname text = NULL, from_offset bigint = coalesce(pruned_offset(), oldest_offset()), to_offset bigint = latest_offset())
RETURNS SETOF contract
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT c.* FROM __contracts(qname) c
    WHERE c.activated_at_ix BETWEEN __ix_unpruned(from_offset) AND __ix_rounded_down(to_offset) AND NOT c.divulged_only
$$;

CREATE FUNCTION deactivations(qname text = NULL, from_offset bigint = coalesce(pruned_offset(), oldest_offset()), to_offset bigint = latest_offset())
RETURNS SETOF contract
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT c.* FROM __contracts(qname) c
    WHERE c.deactivated_at_ix BETWEEN __ix_unpruned(from_offset) AND __ix_rounded_down(to_offset) AND NOT c.divulged_only
$$;
{{- end}}
