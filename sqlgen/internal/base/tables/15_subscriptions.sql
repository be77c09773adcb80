-- Subscriptions, and the queues of their webhooks.

-- The configured subscriptions, as a server last stored them. One that was removed has no settings.
CREATE TABLE IF NOT EXISTS cindex_internal.subscriptions (
  name     text PRIMARY KEY,
  revision integer NOT NULL DEFAULT 1,
  indexes  text[] NOT NULL,
  settings jsonb
);

-- Retention removes nothing of an index after "through": a webhook has yet to deliver it.
CREATE TABLE IF NOT EXISTS cindex_internal.holds (
  subscription text NOT NULL REFERENCES cindex_internal.subscriptions,
  index_name   text NOT NULL,
  through      bigint NOT NULL DEFAULT -1,
  PRIMARY KEY (subscription, index_name)
);

-- How the webhook of a subscription stands. Its URL and secrets are never stored.
CREATE TABLE IF NOT EXISTS cindex_internal.webhooks (
  subscription     text COLLATE "C" PRIMARY KEY,
  -- The revision of the subscription that a server last started with.
  revision         integer NOT NULL,
  -- The feed's cursor: every event up to it has been queued.
  queued_through   text NOT NULL,
  -- Set by a 410.
  disabled_at      timestamptz,
  -- Set by a 429 with Retry-After.
  paused_until     timestamptz,
  dead_in_a_row    integer NOT NULL DEFAULT 0,
  delivered        bigint NOT NULL DEFAULT 0,
  failed_attempts  bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 30);

-- The queue, the dead letters and the latest successes. A row refers to its event and holds no document.
CREATE TABLE IF NOT EXISTS cindex_internal.deliveries (
  id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  subscription text COLLATE "C" NOT NULL,
  event_id     text NOT NULL,
  kind         text NOT NULL,
  "offset"     bigint NOT NULL,
  contract_id  text COLLATE "C" NOT NULL,
  readers      text[] NOT NULL,
  replay       boolean NOT NULL,
  state        text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'delivered', 'dead', 'withdrawn')),
  -- When a server may take it, which for one that is taken is the end of the lease.
  -- NULL: it waits for an earlier event of its contract, or is not pending.
  due_at       timestamptz,
  taken_by     text,
  -- The failures since it was queued or retried by hand.
  failures     integer NOT NULL DEFAULT 0,
  attempts     jsonb NOT NULL DEFAULT '[]',
  queued_at    timestamptz NOT NULL DEFAULT now()
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX IF NOT EXISTS deliveries_state ON cindex_internal.deliveries (subscription, state, id);
CREATE INDEX IF NOT EXISTS deliveries_due ON cindex_internal.deliveries (subscription, due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX IF NOT EXISTS deliveries_taken ON cindex_internal.deliveries (subscription) WHERE taken_by IS NOT NULL;
CREATE INDEX IF NOT EXISTS deliveries_contract ON cindex_internal.deliveries (contract_id, subscription, id) WHERE state = 'pending';
CREATE INDEX IF NOT EXISTS deliveries_barrier ON cindex_internal.deliveries (subscription, id) WHERE state = 'pending' AND kind = 'rewound';
