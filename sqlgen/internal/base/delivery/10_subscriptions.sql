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

-- Whether a server that was last seen at some time counts as running.
CREATE OR REPLACE FUNCTION cindex_internal.is_recent(seen_at timestamptz) RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT coalesce($1 > now() - interval '10 seconds', false) $$;

-- Notes that a server runs, with settings by name. It returns those that the server should store again: the
-- latest server that still runs decides, and what a command stored stands until a server has taken it up.
CREATE OR REPLACE FUNCTION cindex_internal.renew_claim(configured jsonb, started timestamptz) RETURNS text[]
LANGUAGE plpgsql AS $$
BEGIN
  UPDATE cindex_internal.subscriptions SET seen_at = now(), claimed_at = greatest(claimed_at, started)
  WHERE name = ANY (ARRAY(
    SELECT name FROM cindex_internal.subscriptions
    WHERE settings = configured -> name OR settings IS NULL AND NOT configured ? name AND seen_at IS NOT NULL AND claimed_at <= started
    ORDER BY name FOR NO KEY UPDATE));
  RETURN ARRAY(
    SELECT name FROM cindex_internal.subscriptions
    WHERE configured ? name AND settings IS DISTINCT FROM configured -> name
      AND (claimed_at < started OR seen_at IS NOT NULL AND NOT cindex_internal.is_recent(seen_at)));
END $$;

-- Makes what a command has stored final: no server that is running undoes it, and retention waits for no other webhook.
CREATE OR REPLACE FUNCTION cindex_internal.confirm_subscriptions() RETURNS void
LANGUAGE sql AS $$
  UPDATE cindex_internal.subscriptions
  SET claimed_at = clock_timestamp(), seen_at = CASE WHEN settings IS NOT NULL AND cindex_internal.is_recent(seen_at) THEN seen_at END;
  INSERT INTO cindex_internal.holds (subscription, index_name, ends_at)
  SELECT subscription, index_name, now() FROM cindex_internal.current_holds AS h
  WHERE NOT EXISTS (
    SELECT FROM cindex_internal.subscriptions AS s WHERE s.name = h.subscription AND h.index_name = ANY (s.indexes) AND s.settings ? 'webhook')
  ON CONFLICT (subscription, index_name) DO UPDATE SET ends_at = excluded.ends_at
$$;

-- Brings holds in line with the subscriptions, and has the next refresh do so with database indexes.
-- A hold outlasts its webhook by a day, since the server that lacks it may be rolled back.
CREATE OR REPLACE FUNCTION cindex_internal.settle_subscriptions() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  UPDATE cindex_internal.holds SET ends_at = now() + interval '1 day'
  WHERE ends_at IS NULL AND subscription IN (SELECT name FROM cindex_internal.subscriptions);
  INSERT INTO cindex_internal.holds (subscription, index_name)
  SELECT DISTINCT s.name, unnest(s.indexes) FROM cindex_internal.subscriptions AS s WHERE s.settings ? 'webhook'
  ON CONFLICT (subscription, index_name) DO UPDATE SET ends_at = NULL;
  PERFORM cindex_internal.review_indexes();
END $$;
