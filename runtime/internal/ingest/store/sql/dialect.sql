-- Gives the record types the attributes of the dialect. Each dialect adds to the one before it, so their order holds.
DO $$
DECLARE
    change text;
BEGIN
    FOR change IN
        SELECT format('ALTER TYPE %I %s ATTRIBUTE %s', a.type, CASE WHEN a.wanted THEN 'ADD' ELSE 'DROP' END, CASE WHEN a.wanted THEN definition ELSE name END)
        FROM (VALUES
            (1, 'contract', {{.Modern}}, 'creation_package_id text, contract_key_hash bytea'),
            (2, 'contract', {{.Stays}}, 'activate_event_pk bigint, activate_event_id event_id, activated_at_ix bigint, activated_at_offset bigint, '
                'activation_type text, deactivate_event_pk bigint, deactivate_event_id event_id, deactivated_at_ix bigint, deactivated_at_offset bigint, '
                'deactivation_type text, reassignment_counter bigint, synchronizer_id text, tpe_pk bigint, '
                'activated_at_record_time timestamptz, deactivated_at_record_time timestamptz'),
            (3, 'exercise', {{.Stays}}, 'synchronizer_id text, exercised_at_record_time timestamptz')
        ) a (step, type, wanted, attributes), string_to_table(a.attributes, ', ') WITH ORDINALITY each_one (definition, n), split_part(definition, ' ', 1) name
        WHERE a.wanted <> EXISTS (SELECT FROM pg_attribute WHERE attrelid = a.type::regclass AND attname = name)
        ORDER BY step, n
    LOOP
        EXECUTE change;
    END LOOP;
END
$$;
