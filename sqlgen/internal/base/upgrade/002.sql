-- From version 1 to version 2: reasons become codes, the flags about history become coverage,
-- and the tables of layout 1 make way for those that each definition's own file fills from them.
DO $step$
DECLARE
  statement text;
  users text;
BEGIN
  IF (SELECT version FROM cindex_internal.catalog) >= 2 THEN
    RETURN;
  END IF;
  PERFORM cindex_internal.drop_outgoing();
  WITH old (oid) AS (SELECT t.relid::oid FROM cindex_internal.definitions, pg_partition_tree(format('cindex_internal.%I', id)::regclass) AS t)
  SELECT string_agg(DISTINCT pg_describe_object(found.catalog, found.oid, 0), ', ') INTO users FROM old, LATERAL (
    SELECT 'pg_trigger'::regclass, t.oid FROM pg_trigger AS t WHERE t.tgrelid = old.oid
    UNION ALL
    SELECT 'pg_publication_rel', p.oid FROM pg_publication_rel AS p WHERE p.prrelid = old.oid
    UNION ALL
    SELECT 'pg_class', c.oid FROM pg_index AS i JOIN pg_class AS c ON c.oid = i.indexrelid
    WHERE i.indrelid = old.oid AND NOT c.relispartition AND c.relname !~ '^_order_|_[0-9a-f]{12}_value_[0-9]+$'
      AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = c.oid)
    UNION ALL
    SELECT 'pg_class', c.oid FROM pg_depend AS d JOIN pg_rewrite AS r ON (d.classid, d.objid) = ('pg_rewrite'::regclass, r.oid) JOIN pg_class AS c ON c.oid = r.ev_class
    WHERE (d.refclassid, d.refobjid) = ('pg_class'::regclass, old.oid) AND c.relnamespace <> 'cindex_internal'::regnamespace
  ) AS found (catalog, oid);
  IF users IS NOT NULL THEN
    RAISE 'the upgrade replaces the tables that hold the rows of indexes, and these of yours would go with them: %', users
      USING HINT = 'Drop them, migrate again, and make them again afterwards. Nothing has changed.';
  END IF;
  DROP TABLE cindex_internal.span, cindex_internal.answers;
  ALTER TABLE cindex_internal.catalog ADD digest text, ADD open boolean;
  UPDATE cindex_internal.catalog SET version = 2, digest = '', open = false;
  ALTER TABLE cindex_internal.catalog ALTER digest SET NOT NULL, ALTER open SET NOT NULL;

  -- Version 1 kept only the words. They stand until the next refresh finds the reason again.
  ALTER TABLE cindex_internal.sources RENAME trouble TO reason;
  ALTER TABLE cindex_internal.sources
    ALTER reason TYPE jsonb USING CASE WHEN reason IS NOT NULL THEN jsonb_build_object('code', 'error', 'message', reason) END,
    ADD own_oid oid, ADD parted_at bigint, ADD has_redacted boolean NOT NULL DEFAULT false, ADD traceless_through bigint, ADD functions text;
  UPDATE cindex_internal.sources SET has_redacted = name IN (SELECT source FROM cindex_internal.redactions WHERE "offset" IS NULL AND NOT by_hand);
  ALTER TABLE cindex_internal.rewinds ADD feed text NOT NULL DEFAULT '', DROP CONSTRAINT rewinds_pkey, ADD PRIMARY KEY (source, number, feed);
  ALTER TABLE cindex_internal.party_roles RENAME trouble TO reason;
  ALTER TABLE cindex_internal.party_roles ALTER reason TYPE jsonb USING NULL,
    ADD everything boolean NOT NULL DEFAULT false, ADD admitted boolean NOT NULL DEFAULT false;
  ALTER TABLE cindex_internal.generations RENAME message TO reason;
  ALTER TABLE cindex_internal.generations RENAME role TO phase;
  ALTER TABLE cindex_internal.generations RENAME inherited TO carried_through;
  ALTER TABLE cindex_internal.generations RENAME CONSTRAINT generations_role_check TO generations_phase_check;
  ALTER INDEX cindex_internal.generations_role RENAME TO generations_phase;
  ALTER TABLE cindex_internal.generations
    ALTER reason TYPE jsonb USING CASE WHEN reason IS NOT NULL THEN jsonb_build_object('code', 'error', 'message', reason) END,
    ALTER blocked TYPE jsonb USING CASE WHEN blocked IS NOT NULL THEN jsonb_build_object('code', 'error', 'message', blocked) END,
    ADD doubted boolean NOT NULL DEFAULT false,
    ADD promoted boolean NOT NULL DEFAULT false, ADD restorable boolean NOT NULL DEFAULT false, ADD unchecked_after bigint,
    ADD lock_seed uuid NOT NULL DEFAULT gen_random_uuid(),
    ADD unchecked boolean NOT NULL DEFAULT false, ADD live_print bigint, ADD revived text[] NOT NULL DEFAULT ARRAY[]::text[], ADD unprinted_through bigint,
    ADD uniform text[] NOT NULL DEFAULT ARRAY[]::text[],
    ADD sampled_rows bigint NOT NULL DEFAULT 0,
    ADD objects jsonb, ADD public boolean, ADD stage text CHECK (stage IN ('bound', 'listening', 'filling', 'filled')), ADD groups bigint, ADD large_group jsonb,
    ADD lacking int8range[], ADD nameless int8range;
  ALTER TABLE cindex_internal.generations
    ADD CHECK (state IN ('backfilling', 'live', 'waiting', 'halted', 'failed', 'needs_runtime', 'needs_parameters', 'gap', 'removed')),
    ADD CHECK (reason ? 'code'), ADD CHECK (blocked ? 'code'), ADD CHECK (choice IN ('carry-rows', 'discard-rows'));

  CREATE TABLE cindex_internal.coverage (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    generation integer NOT NULL REFERENCES cindex_internal.generations ON DELETE CASCADE,
    offsets    int8range NOT NULL CHECK (NOT isempty(offsets)),
    origin     text NOT NULL CHECK (origin IN ('exact', 'seeded', 'carried', 'missing', 'expired')),
    lacks      text[],
    oldest_row bigint,
    doubts     text[] NOT NULL DEFAULT ARRAY[]::text[] CHECK (doubts <@ ARRAY['reset', 'redacted']),
    extremes_through bigint
  );
  -- Ranges that overlap become one, and those that only touch stay apart. Doubling the bounds and opening them tells the two apart.
  INSERT INTO cindex_internal.coverage (generation, offsets, origin)
  SELECT g.id, int8range(lower(joined) / 2, upper(joined) / 2), 'missing'
  FROM cindex_internal.generations AS g, unnest((
    SELECT range_agg(int8range(2 * (coalesce(m.after, -1) + 1) + 1, 2 * (least(m.through, g.tolerated) + 1)))
    FROM jsonb_to_recordset(g.missing) AS m (after bigint, through bigint) WHERE least(m.through, g.tolerated) > coalesce(m.after, -1))) AS joined
  WHERE g.tolerated IS NOT NULL;
  INSERT INTO cindex_internal.coverage (generation, offsets, origin)
  SELECT g.id, rest, 'carried' FROM cindex_internal.generations AS g, unnest(multirange(int8range(0, g.tolerated + 1))
    - coalesce((SELECT range_agg(c.offsets) FROM cindex_internal.coverage AS c WHERE c.generation = g.id), int8multirange())) AS rest
  WHERE g.tolerated IS NOT NULL
  UNION ALL
  SELECT id, int8range(coalesce(tolerated + 1, 0), NULL), 'exact' FROM cindex_internal.generations;
  INSERT INTO cindex_internal.coverage (generation, offsets, origin, oldest_row, doubts)
  SELECT id, int8range(0, retained_through + 1), 'expired', removed_from,
    array_remove(ARRAY[CASE WHEN spoilt THEN 'reset' END, CASE WHEN counts_redacted THEN 'redacted' END], NULL)
  FROM cindex_internal.generations WHERE retained_through IS NOT NULL;
  UPDATE cindex_internal.generations AS g SET doubted = true FROM cindex_internal.definitions AS d
  WHERE d.id = g.definition AND g.spoilt AND d.plan ->> 'source' IN ('lifecycle', 'active');
  ALTER TABLE cindex_internal.generations
    DROP tolerated, DROP missing, DROP retained_through, DROP removed_from, DROP spoilt, DROP counts_redacted;

  ALTER TABLE cindex_internal.definitions DROP kind, ALTER source DROP NOT NULL,
    ADD shape jsonb GENERATED ALWAYS AS (plan -> 'shape') STORED,
    ADD objects jsonb GENERATED ALWAYS AS (plan -> 'objects') STORED,
    ADD outdated boolean NOT NULL DEFAULT false;
  ALTER TABLE cindex_internal.rollups ADD objects jsonb GENERATED ALWAYS AS (plan -> 'objects') STORED;
  ALTER TABLE cindex_internal.totals RENAME TO generation_rollups;
  ALTER TABLE cindex_internal.generation_rollups ADD counts_from bigint;
  ALTER TABLE cindex_internal.former_views ADD schema_name text NOT NULL DEFAULT 'cindex';
  ALTER TABLE cindex_internal.former_views ALTER schema_name DROP DEFAULT;

  ALTER TABLE cindex_internal.subscriptions ADD claimed_at timestamptz NOT NULL DEFAULT now(), ADD seen_at timestamptz;
  ALTER TABLE cindex_internal.holds DROP CONSTRAINT holds_subscription_fkey, ADD ends_at timestamptz, ADD corrected bigint NOT NULL DEFAULT 0;
  UPDATE cindex_internal.holds AS h SET through = least(h.through,
    (SELECT min(d."offset") - 1 FROM cindex_internal.deliveries AS d WHERE d.subscription = h.subscription AND d.state = 'dead'));
  ALTER TABLE cindex_internal.webhooks ADD caught_up_at timestamptz NOT NULL DEFAULT now(), ADD obstacle text;
  ALTER TABLE cindex_internal.deliveries ADD lane bigint, ADD shares boolean NOT NULL DEFAULT false;
  DROP INDEX cindex_internal.deliveries_contract;

  UPDATE cindex_internal.generations SET unindexed = DEFAULT, unprinted_through = "offset", restorable = phase = 'serving';
  FOR statement IN
    WITH old (oid, new_name) AS (
      SELECT format('cindex_internal.%I', id)::regclass::oid, id || '_layout_1' FROM cindex_internal.definitions
      UNION ALL
      SELECT format('cindex_internal.%I', definition || '_g' || id::text)::regclass::oid, '_layout_1_g' || id::text FROM cindex_internal.generations
    )
    SELECT format('ALTER INDEX %s RENAME TO %I', i.indexrelid::regclass, '_layout_1_' || i.indexrelid::text) FROM old JOIN pg_index AS i ON i.indrelid = old.oid
    UNION ALL
    SELECT format('ALTER TABLE %s RENAME TO %I', oid::regclass, new_name) FROM old
    UNION ALL
    SELECT format('ALTER TABLE %s ADD _unknown text', c.oid::regclass) FROM pg_class AS c JOIN pg_attribute AS a ON a.attrelid = c.oid
    WHERE c.relnamespace = 'cindex_internal'::regnamespace AND c.relkind = 'r' AND a.attname = '_base'
  LOOP
    EXECUTE statement;
  END LOOP;
END $step$;
