-- What a subscription costs its indexes: database indexes, a notification and a hold on retention.

-- Whether a server's settings for a subscription are the stored ones. Revisions would not do: a change that is undone raises them.
CREATE OR REPLACE FUNCTION cindex_internal.in_force(subscription text, settings jsonb) RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT EXISTS (SELECT FROM cindex_internal.subscriptions AS s WHERE s.name = $1 AND s.settings = $2) $$;

-- Servers that start together store their subscriptions in turn.
CREATE OR REPLACE FUNCTION cindex_internal.lock_subscriptions() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM cindex_internal.lock_catalog(false);
  LOCK TABLE cindex_internal.subscriptions IN SHARE ROW EXCLUSIVE MODE;
END $$;

-- Brings holds in line with the subscriptions, and has the next refresh do so with database indexes.
CREATE OR REPLACE FUNCTION cindex_internal.settle_subscriptions() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM cindex_internal.holds AS h USING cindex_internal.subscriptions AS s
  WHERE s.name = h.subscription AND NOT (h.index_name = ANY (s.indexes) AND s.settings ? 'webhook');
  INSERT INTO cindex_internal.holds (subscription, index_name)
  SELECT s.name, unnest(s.indexes) FROM cindex_internal.subscriptions AS s WHERE s.settings ? 'webhook'
  ON CONFLICT DO NOTHING;
  UPDATE cindex_internal.generations SET indexed = -1 WHERE id IN (
    SELECT g.id FROM cindex_internal.generations AS g
    WHERE g.phase <> 'retired' AND g.indexed >= 0 AND cindex_internal.indexes_differ(g)
    ORDER BY g.id FOR NO KEY UPDATE);
END $$;
