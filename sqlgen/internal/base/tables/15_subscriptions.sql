-- Subscriptions, and the queues of their webhooks.

-- The configured subscriptions, as a server last stored them. One that was removed has no settings.
CREATE TABLE IF NOT EXISTS cindex_internal.subscriptions (
  name     text PRIMARY KEY,
  revision integer NOT NULL DEFAULT 1,
  indexes  text[] NOT NULL,
  settings jsonb,
  -- When the command ran, or the latest server started, that has it as it is stored.
  claimed_at timestamptz NOT NULL DEFAULT now(),
  -- When such a server last ran. NULL: a command stored it, and none has run since.
  seen_at    timestamptz
);

-- Retention removes nothing of an index after "through": a webhook has yet to deliver it.
CREATE TABLE IF NOT EXISTS cindex_internal.holds (
  subscription text NOT NULL,
  index_name   text NOT NULL,
  through      bigint NOT NULL DEFAULT -1,
  -- Set once the stored subscriptions lack the webhook.
  ends_at      timestamptz,
  -- The number of the last correction that it has queued. The rows that later ones bring in stay too.
  corrected    bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (subscription, index_name)
);

-- What retention waits for: those holds, and the webhooks that a migration has announced and that have none yet.
CREATE OR REPLACE VIEW cindex_internal.current_holds AS
SELECT subscription, index_name, through, ends_at, corrected FROM cindex_internal.holds WHERE coalesce(ends_at > now(), true)
UNION
SELECT announced, g.index_name, -1, NULL, 0
FROM cindex_internal.generations AS g
JOIN cindex_internal.definitions AS d ON d.id = g.definition, jsonb_array_elements_text(d.plan -> 'webhooks') AS announced
WHERE g.phase <> 'retired' AND g.state <> 'removed'
  AND NOT EXISTS (SELECT FROM cindex_internal.holds AS h WHERE h.subscription = announced AND h.index_name = g.index_name);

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
  failed_attempts  bigint NOT NULL DEFAULT 0,
  -- When a server last found no event left to queue.
  caught_up_at     timestamptz NOT NULL DEFAULT now(),
  -- Why its server cannot read the events.
  obstacle         text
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
  -- NULL: it waits for an earlier delivery, or is not pending.
  due_at       timestamptz,
  taken_by     text,
  -- The failures since it was queued or retried by hand.
  failures     integer NOT NULL DEFAULT 0,
  attempts     jsonb NOT NULL DEFAULT '[]',
  queued_at    timestamptz NOT NULL DEFAULT now(),
  -- A digest of the event's value in the column of order_by. NULL: there is no such column, or no document.
  lane         bigint,
  -- Set for an exercise that has a lane. Those of one contract do not wait for each other.
  shares       boolean NOT NULL DEFAULT false
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX IF NOT EXISTS deliveries_state ON cindex_internal.deliveries (subscription, state, id);
CREATE INDEX IF NOT EXISTS deliveries_due ON cindex_internal.deliveries (subscription, due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX IF NOT EXISTS deliveries_taken ON cindex_internal.deliveries (subscription) WHERE taken_by IS NOT NULL;
CREATE INDEX IF NOT EXISTS deliveries_contract ON cindex_internal.deliveries (shares, subscription, contract_id, id) WHERE state = 'pending';
CREATE INDEX IF NOT EXISTS deliveries_lane ON cindex_internal.deliveries (subscription, lane, id) WHERE state = 'pending' AND lane IS NOT NULL;
CREATE INDEX IF NOT EXISTS deliveries_barrier ON cindex_internal.deliveries (subscription, id) WHERE state = 'pending' AND kind = 'rewound';

-- The item that an event's id names in its seventh part, or -1.
CREATE OR REPLACE FUNCTION cindex_internal.item_of(event_id text) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$ SELECT coalesce(substring(split_part(event_id, '-', 7) FROM '^i([0-9]+)$')::integer, -1) $$;
