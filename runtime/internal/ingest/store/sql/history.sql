-- The operations that change history: pruning, reset and redaction.

-- Warns and returns true when an earlier prune covers the offset. Otherwise it
-- raises unless the offset can be pruned.
CREATE FUNCTION __already_pruned(wanted bigint) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    IF wanted <= (SELECT m.pruned_offset FROM __pruning_metadata m) THEN
        RAISE WARNING 'Already pruned past offset %, nothing to do.', wanted;
        RETURN true;
    END IF;
    PERFORM __require_in_history('pruning offset', wanted);
    PERFORM __require_below_watermark(wanted, wanted);
    RETURN false;
END
$$;

CREATE FUNCTION __require_below_watermark(wanted bigint, rounded bigint) RETURNS void
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    IF rounded = (SELECT c."offset" FROM latest_checkpoint() c) THEN
        RAISE 'Illegal pruning offset % coincides with latest consistent checkpoint of contiguous history', wanted;
    END IF;
END
$$;

CREATE FUNCTION __checkpoint_at_or_before(wanted bigint) RETURNS checkpoint
LANGUAGE sql STABLE STRICT AS $$
    SELECT t."offset", t.ix FROM __transactions t WHERE t."offset" <= wanted ORDER BY t."offset" DESC LIMIT 1
$$;

CREATE FUNCTION __checkpoint_after(wanted bigint) RETURNS checkpoint
LANGUAGE sql STABLE STRICT AS $$
    SELECT t."offset", t.ix FROM __transactions t WHERE t."offset" > wanted ORDER BY t."offset" LIMIT 1
$$;

-- The contract rows created up to last_ix that outlive a prune there.
CREATE FUNCTION __survivors(last_ix bigint) RETURNS TABLE (create_event_pk bigint, created_at_ix bigint)
LANGUAGE sql STABLE AS $$
    SELECT c.create_event_pk, c.created_at_ix
    FROM __contracts c
    WHERE c.created_at_ix <= last_ix AND NOT c.divulged_only
      AND (c.archived_at_ix IS NULL OR c.archived_at_ix > last_ix)
$$;

-- What both kinds of pruning delete.
CREATE FUNCTION __delete_finished(last_ix bigint) RETURNS void
LANGUAGE sql STRICT AS $$
    DELETE FROM __contracts c WHERE c.archived_at_ix <= last_ix OR c.divulged_only AND c.created_at_ix <= last_ix;
    DELETE FROM __exercises e WHERE e.exercised_at_ix <= last_ix;
    DELETE FROM __events e
    WHERE e.tx_ix <= last_ix AND NOT EXISTS (SELECT FROM __survivors(last_ix) s WHERE s.create_event_pk = e.pk);
$$;

CREATE FUNCTION prune_archived_to_offset_dry_run(max_pruned_offset bigint)
RETURNS TABLE (pruning_boundary_offset bigint, deleted_contracts integer, deleted_exercises integer,
               deleted_events integer, deleted_transactions integer)
LANGUAGE plpgsql STRICT AS $$
DECLARE
    last_ix bigint := (__checkpoint_at_or_before(max_pruned_offset)).ix;
BEGIN
    IF __already_pruned(max_pruned_offset) THEN
        RETURN QUERY SELECT NULL::bigint, 0, 0, 0, 0;
        RETURN;
    END IF;
    RETURN QUERY
    SELECT (__checkpoint_after(max_pruned_offset))."offset",
           ((SELECT count(*) FROM __contracts c WHERE c.created_at_ix <= last_ix) - count(*))::integer,
           (SELECT count(*) FROM __exercises e WHERE e.exercised_at_ix <= last_ix)::integer,
           ((SELECT count(*) FROM __events e WHERE e.tx_ix <= last_ix) - count(DISTINCT s.create_event_pk))::integer,
           ((SELECT count(*) FROM __transactions t WHERE t.ix <= last_ix) - count(DISTINCT s.created_at_ix))::integer
    FROM __survivors(last_ix) s;
END
$$;

-- A survivor keeps its transaction, so the oldest offset usually stays, and
-- reading the pruned range then succeeds with part of the data.
CREATE FUNCTION prune_archived_to_offset(max_pruned_offset bigint)
RETURNS TABLE (pruning_boundary_offset bigint, deleted_contracts integer, deleted_exercises integer,
               deleted_events integer, deleted_transactions integer)
LANGUAGE plpgsql STRICT AS $$
DECLARE
    last_ix bigint;
BEGIN
    LOCK TABLE __cindex_store IN EXCLUSIVE MODE;
    SELECT * INTO pruning_boundary_offset, deleted_contracts, deleted_exercises, deleted_events, deleted_transactions
    FROM prune_archived_to_offset_dry_run(max_pruned_offset);
    IF pruning_boundary_offset IS NOT NULL THEN
        last_ix := (__checkpoint_at_or_before(max_pruned_offset)).ix;
        PERFORM __delete_finished(last_ix);
        DELETE FROM __transactions t
        WHERE t.ix <= last_ix AND NOT EXISTS (SELECT FROM __survivors(last_ix) s WHERE s.created_at_ix = t.ix);
        UPDATE __pruning_metadata SET pruned_offset = max_pruned_offset;
    END IF;
    RETURN NEXT;
END
$$;

-- Survivors move to the new oldest transaction, and keep their event ids.
CREATE FUNCTION prune_to_offset(min_offset bigint)
RETURNS TABLE (squash_inclusive bigint, new_oldest bigint, affected_transactions integer)
LANGUAGE plpgsql STRICT AS $$
DECLARE
    squashed checkpoint;
    oldest   checkpoint;
BEGIN
    RAISE WARNING 'prune_to_offset is deprecated: use prune_archived_to_offset';
    LOCK TABLE __cindex_store IN EXCLUSIVE MODE;
    IF __already_pruned(min_offset) THEN
        RETURN QUERY SELECT NULL::bigint, NULL::bigint, 0;
        RETURN;
    END IF;
    squashed := __checkpoint_after(min_offset - 1);
    PERFORM __require_below_watermark(min_offset, squashed."offset");
    oldest := __checkpoint_after(squashed."offset");

    PERFORM __delete_finished(squashed.ix);
    UPDATE __contracts SET created_at_ix = oldest.ix WHERE created_at_ix <= squashed.ix;
    UPDATE __events SET tx_ix = oldest.ix WHERE tx_ix <= squashed.ix;
    UPDATE __pruning_metadata SET pruned_offset = oldest."offset";
    DELETE FROM __transactions WHERE ix <= squashed.ix;
    GET DIAGNOSTICS affected_transactions = ROW_COUNT;
    RETURN QUERY SELECT squashed."offset", oldest."offset", affected_transactions;
END
$$;

CREATE FUNCTION validate_reset_offset(max_offset bigint) RETURNS TABLE (new_latest bigint, affected_transactions integer)
LANGUAGE plpgsql STRICT AS $$
BEGIN
    PERFORM __require_in_history('reset offset', max_offset);
    RETURN QUERY
    SELECT (__checkpoint_at_or_before(max_offset))."offset", count(*)::integer
    FROM __transactions t
    WHERE t."offset" > max_offset;
END
$$;

-- Leaves no record. The new writer id stops a running writer.
CREATE FUNCTION reset_to_offset(max_offset bigint) RETURNS TABLE (new_latest bigint, affected_transactions integer)
LANGUAGE plpgsql STRICT AS $$
DECLARE
    last_ix bigint;
BEGIN
    LOCK TABLE __cindex_store IN EXCLUSIVE MODE;
    SELECT * INTO new_latest, affected_transactions FROM validate_reset_offset(max_offset);
    last_ix := (__checkpoint_at_or_before(max_offset)).ix;

    DELETE FROM __contracts WHERE created_at_ix > last_ix;
    UPDATE __contracts SET archive_event_pk = NULL, archived_at_ix = NULL, unassigned = false WHERE archived_at_ix > last_ix;
    DELETE FROM __tmp_archived_contracts WHERE archived_at_ix > last_ix;
    DELETE FROM __exercises WHERE exercised_at_ix > last_ix;
    DELETE FROM __events WHERE tx_ix > last_ix;
    DELETE FROM __transactions WHERE ix > last_ix;
    UPDATE __cindex_source SET rewound = true WHERE affected_transactions > 0;
    UPDATE __pruning_metadata SET pruned_offset = new_latest WHERE pruned_offset > new_latest;
    UPDATE __watermark SET ix = last_ix, "offset" = new_latest, instance_id = gen_random_uuid()::text;
    RETURN NEXT;
END
$$;

CREATE FUNCTION redact_contract(contract_id text, redaction_id text) RETURNS integer
LANGUAGE plpgsql STRICT AS $$
DECLARE
    target record;
BEGIN
    SELECT count(*) FILTER (WHERE c.redaction_id IS NULL) AS row_count,
           bool_or(c.archived_at_ix IS NULL) AS is_active,
           bool_and(c.redaction_id IS NOT NULL) AS is_redacted
    INTO target
    FROM __contracts c
    WHERE c.contract_id = redact_contract.contract_id;
    IF target.is_active IS NULL THEN
        RAISE 'Cannot find contract %', contract_id;
    ELSIF target.is_active THEN
        RAISE 'Cannot redact contract % because it is active', contract_id;
    ELSIF target.is_redacted THEN
        RAISE 'Cannot redact contract % because it is already redacted', contract_id;
    END IF;
    UPDATE __contracts c
    SET payload = NULL, contract_key = NULL, contract_key_hash = NULL, redaction_id = redact_contract.redaction_id
    WHERE c.contract_id = redact_contract.contract_id AND c.redaction_id IS NULL;
    RETURN target.row_count;
END
$$;

CREATE FUNCTION redact_exercise(event_id event_id, redaction_id text) RETURNS void
LANGUAGE plpgsql STRICT AS $$
DECLARE
    event_pk bigint := (SELECT e.pk FROM __events e WHERE e.event_id = redact_exercise.event_id AND e.type = 'exercise');
BEGIN
    IF event_pk IS NULL THEN
        RAISE 'Cannot find exercise with event ID %', event_id;
    END IF;
    UPDATE __exercises e
    SET argument = NULL, result = NULL, redaction_id = redact_exercise.redaction_id
    WHERE e.exercise_event_pk = event_pk AND e.redaction_id IS NULL;
    IF NOT FOUND THEN
        RAISE 'Cannot redact exercise with event ID % because it is already redacted', event_id;
    END IF;
END
$$;
