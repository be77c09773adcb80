-- What the writer calls. PQS has none of these, so no reader may use them.

-- Makes the caller the one writer: any other stops at its next batch.
CREATE FUNCTION __claim_writer() RETURNS text
LANGUAGE sql AS $$
    LOCK TABLE __cindex_store IN EXCLUSIVE MODE;
    INSERT INTO __watermark (ix) SELECT NULL WHERE NOT EXISTS (SELECT FROM __watermark);
    UPDATE __watermark SET instance_id = gen_random_uuid()::text RETURNING instance_id;
$$;

CREATE FUNCTION __register_package(package_name text, package_version text, package_id text) RETURNS bigint
LANGUAGE plpgsql STRICT AS $$
DECLARE
    key bigint;
BEGIN
    SELECT p.pk INTO key FROM __packages p WHERE (p.name, p.version, p.id) = (package_name, package_version, package_id);
    IF NOT FOUND THEN
        INSERT INTO __packages (name, version, id) VALUES (package_name, package_version, package_id) RETURNING pk INTO key;
    END IF;
    RETURN key;
END
$$;

-- Waits for every open reader, and holds up every new one, as PQS does.
CREATE FUNCTION __add_partition(parent text, key bigint) RETURNS void
LANGUAGE plpgsql STRICT AS $$
BEGIN
    LOCK TABLE ONLY __contracts, ONLY __exercises IN ACCESS EXCLUSIVE MODE;
    EXECUTE format('CREATE TABLE %I PARTITION OF %I FOR VALUES IN (%s)', parent || '_' || key, parent, key);
    IF parent = '__exercises' THEN
        EXECUTE format('ALTER TABLE %I REPLICA IDENTITY FULL', parent || '_' || key);
    END IF;
END
$$;

CREATE FUNCTION __register_choice(owner_fqn text, choice_name text, is_consuming boolean) RETURNS bigint
LANGUAGE plpgsql STRICT AS $$
DECLARE
    part  text[] := string_to_array(owner_fqn, ':') || choice_name;
    known __exercise_tpe;
BEGIN
    SELECT * INTO known FROM __exercise_tpe t WHERE t.template_fqn = owner_fqn AND t.choice = choice_name;
    IF NOT FOUND THEN
        INSERT INTO __exercise_tpe (aliases, package_name, module_name, entity_name, choice, consuming)
        VALUES (ARRAY(SELECT array_to_string(part[n:], ':') FROM generate_series(1, 4) n),
                part[1], part[2], part[3], choice_name, is_consuming)
        RETURNING * INTO known;
        PERFORM __add_partition('__exercises', known.pk);
    ELSIF known.pk IN (SELECT pk FROM __cindex_expected_choices) THEN
        DELETE FROM __cindex_expected_choices WHERE pk = known.pk;
        UPDATE __exercise_tpe SET consuming = is_consuming WHERE pk = known.pk;
    ELSIF known.consuming <> is_consuming THEN
        RAISE data_exception USING MESSAGE = format('%s is both consuming and non-consuming', known.choice_fqn);
    END IF;
    RETURN known.pk;
END
$$;

CREATE FUNCTION __register_type(fqn text, kind __payload_type) RETURNS bigint
LANGUAGE plpgsql STRICT AS $$
DECLARE
    part  text[] := string_to_array(fqn, ':');
    known __contract_tpe;
BEGIN
    SELECT * INTO known FROM __contract_tpe t WHERE t.template_fqn = fqn;
    IF NOT FOUND THEN
        INSERT INTO __contract_tpe (payload_type, aliases, package_name, module_name, entity_name)
        VALUES (kind, ARRAY(SELECT array_to_string(part[n:], ':') FROM generate_series(1, 3) n), part[1], part[2], part[3])
        RETURNING * INTO known;
        PERFORM __add_partition('__contracts', known.pk);
        IF kind = 'template' THEN
            PERFORM __register_choice(fqn, 'Archive', true);
        END IF;
    ELSIF known.payload_type <> kind THEN
        RAISE data_exception USING MESSAGE = format('%s is both a template and an interface', fqn);
    END IF;
    RETURN known.pk;
END
$$;

CREATE FUNCTION __register_interface(template_fqn text, interface_fqn text) RETURNS bigint
LANGUAGE plpgsql STRICT AS $$
DECLARE
    key bigint := __register_type(interface_fqn, 'interface');
BEGIN
    INSERT INTO __contract_implements VALUES (__register_type(template_fqn, 'template'), key) ON CONFLICT DO NOTHING;
    RETURN key;
END
$$;

{{if .Copy -}}
-- Ends the stays that the waiting rows of a range name. What PQS has redacted by then is redacted at once.
CREATE FUNCTION __apply_archives(first_ix bigint, last_ix bigint) RETURNS void
LANGUAGE plpgsql STRICT
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    key bigint;
BEGIN
    FOR key IN SELECT DISTINCT tpe_pk FROM __tmp_archived_contracts WHERE archived_at_ix BETWEEN first_ix AND last_ix LOOP
        -- It names the partition, so that no index on tpe_pk competes with the one on contract_id.
        EXECUTE format($q$
        UPDATE __contracts_%s c
        SET archive_event_pk = a.archive_event_pk, archive_event_id = a.archive_event_id, archived_at_ix = a.archived_at_ix, unassigned = a.unassigned,
            redaction_id = a.redaction_id, payload = CASE WHEN a.redaction_id IS NULL THEN c.payload END,
            contract_key = CASE WHEN a.redaction_id IS NULL THEN c.contract_key END, contract_key_hash = CASE WHEN a.redaction_id IS NULL THEN c.contract_key_hash END
        FROM __tmp_archived_contracts a
        WHERE a.tpe_pk = $1 AND a.archived_at_ix BETWEEN $2 AND $3 AND (c.contract_id, c.create_event_pk) = (a.contract_id, a.create_event_pk)
        $q$, key) USING key, first_ix, last_ix;
    END LOOP;
END
$$;
{{- else if .Stays -}}
-- Each waiting archive or unassignment of a range ends the latest open stay on its synchronizer. A hard migration can
-- rename that, so failing one it ends an open stay that it cannot have come before. PQS would drop it.
CREATE FUNCTION __apply_archives(first_ix bigint, last_ix bigint) RETURNS void
LANGUAGE plpgsql STRICT SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    a record;
BEGIN
    FOR a IN
        SELECT waiting.*, target.pk FROM __tmp_archived_contracts waiting,
            LATERAL (SELECT waiting.tpe_pk UNION ALL SELECT i.interface_pk FROM __contract_implements i WHERE i.template_pk = waiting.tpe_pk) target (pk)
        WHERE waiting.archived_at_ix BETWEEN first_ix AND last_ix ORDER BY waiting.archived_at_ix
    LOOP
        UPDATE __contracts SET archive_event_pk = a.archive_event_pk, archived_at_ix = a.archived_at_ix, unassigned = a.unassigned
        WHERE tpe_pk = a.pk AND row_number = (
            SELECT c.row_number FROM (SELECT * FROM __contracts WHERE tpe_pk = a.pk AND contract_id = a.contract_id OFFSET 0) c,
                coalesce(c.synchronizer_id = a.synchronizer_id, true) here
            WHERE c.archive_event_pk = a.archive_event_pk OR c.created_at_ix <= a.archived_at_ix AND c.archived_at_ix IS NULL
              AND (NOT a.unassigned OR NOT c.divulged_only AND (here OR c.reassignment_counter < a.reassignment_counter))
            -- One that was applied before is applied to the same stay.
            ORDER BY c.archived_at_ix IS NULL, c.divulged_only, here DESC, c.created_at_ix DESC LIMIT 1);
    END LOOP;
END
$$;
{{- else -}}
-- Marks the template and view rows of each waiting archive in a range. Statistics
-- lag far behind a bulk load, so the settings insist on one index probe for each.
CREATE FUNCTION __apply_archives(first_ix bigint, last_ix bigint) RETURNS void
LANGUAGE plpgsql STRICT
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    batch record;
BEGIN
    FOR batch IN
        SELECT target.pk, array_agg(a.contract_id) AS ids,
               array_agg(a.archive_event_pk) AS events, array_agg(a.archived_at_ix) AS ixs
        FROM __tmp_archived_contracts a,
             LATERAL (SELECT a.tpe_pk
                      UNION ALL
                      SELECT i.interface_pk FROM __contract_implements i WHERE i.template_pk = a.tpe_pk) target (pk)
        WHERE a.archived_at_ix BETWEEN first_ix AND last_ix
        GROUP BY target.pk
    LOOP
        -- Written so that no index on tpe_pk or on the two ix columns competes with the one on contract_id.
        EXECUTE format($q$
            UPDATE __contracts_%s c SET archive_event_pk = a.event_pk, archived_at_ix = a.ix
            FROM unnest($1, $2, $3) a (contract_id, event_pk, ix)
            WHERE c.contract_id = a.contract_id AND int8range(c.created_at_ix, c.archived_at_ix) @> int8range(a.ix, NULL)
        $q$, batch.pk) USING batch.ids, batch.events, batch.ixs;
    END LOOP;
END
$$;
{{- end}}

-- An archive with no create by now will never have one, and is forgotten.
CREATE FUNCTION __on_watermark() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM __apply_archives(coalesce(OLD.ix, 0), NEW.ix);
    DELETE FROM __tmp_archived_contracts WHERE archived_at_ix BETWEEN coalesce(OLD.ix, 0) AND NEW.ix;
    RETURN NEW;
END
$$;

CREATE OR REPLACE TRIGGER __on_watermark BEFORE UPDATE ON __watermark FOR EACH ROW EXECUTE FUNCTION __on_watermark();
-- Otherwise session_replication_role decides whether archives are applied.
ALTER TABLE __watermark ENABLE ALWAYS TRIGGER __on_watermark;

CREATE FUNCTION __publish_watermark() RETURNS void
LANGUAGE sql AS $$
    LOCK TABLE __cindex_store IN EXCLUSIVE MODE;
    UPDATE __watermark w
    SET ix = last.ix, "offset" = last."offset"
    FROM (SELECT t.ix, t."offset" FROM __transactions t ORDER BY t.ix DESC LIMIT 1) last
    WHERE w.ix IS DISTINCT FROM last.ix;
$$;

-- Those of a template's contracts that the store already holds.
CREATE FUNCTION __stored_contracts(template_pk bigint, ids text[]) RETURNS SETOF text
LANGUAGE plpgsql STRICT SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN QUERY
    SELECT c.contract_id
    FROM unnest(ids) id,
         LATERAL (SELECT contract_id FROM __contracts WHERE tpe_pk = template_pk AND contract_id = id LIMIT 1) c;
END
$$;

-- Makes a choice known before its first exercise, which will say whether it consumes.
CREATE FUNCTION __expect_choice(owner_fqn text, choice_name text) RETURNS void
LANGUAGE sql STRICT AS $$
    INSERT INTO __cindex_expected_choices
    SELECT __register_choice(owner_fqn, choice_name, true)
    WHERE NOT EXISTS (SELECT FROM __exercise_tpe t WHERE t.template_fqn = owner_fqn AND t.choice = choice_name)
$$;
