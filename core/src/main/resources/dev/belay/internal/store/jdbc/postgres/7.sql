ALTER TABLE belay.attempts ADD COLUMN url text;
ALTER TABLE belay.open_deliveries ADD COLUMN scheduled_at bigint;

CREATE TABLE belay.destination_uptime (
  destination text COLLATE "C" PRIMARY KEY,
  served_at   bigint NOT NULL,
  downtime    text NOT NULL
);

-- An ordering key and a pause belong to a destination (shop), not to one of its partitions (shop~1).
DROP INDEX belay.deliveries_in_line;
CREATE INDEX deliveries_by_order_key ON belay.open_deliveries (
  (CASE WHEN destination LIKE '%~%' THEN rtrim(rtrim(destination, '0123456789'), '~') ELSE destination END),
  order_key, id) WHERE order_key IS NOT NULL;

INSERT INTO belay.order_keys (destination, order_key, version, stage, resumed_at, updated_at)
SELECT name, order_key, version, stage, resumed_at, updated_at FROM (
  SELECT rtrim(rtrim(destination, '0123456789'), '~') AS name, k.*, row_number() OVER (
    PARTITION BY rtrim(rtrim(destination, '0123456789'), '~'), order_key ORDER BY updated_at DESC) AS recency
  FROM belay.order_keys k WHERE destination LIKE '%~%') AS partitioned
WHERE recency = 1
ON CONFLICT (destination, order_key) DO UPDATE
SET version = excluded.version, stage = excluded.stage, resumed_at = excluded.resumed_at, updated_at = excluded.updated_at
WHERE excluded.updated_at > order_keys.updated_at;
DELETE FROM belay.order_keys WHERE destination LIKE '%~%';

-- Of a destination's overlapping pauses one is kept, and it is in force if any of them is.
DELETE FROM belay.pauses AS p WHERE EXISTS (
  SELECT 1 FROM belay.pauses q
  WHERE q.destination < p.destination
    AND CASE WHEN q.destination LIKE '%~%' THEN rtrim(rtrim(q.destination, '0123456789'), '~') ELSE q.destination END
      = CASE WHEN p.destination LIKE '%~%' THEN rtrim(rtrim(p.destination, '0123456789'), '~') ELSE p.destination END
    AND (q.ended_at IS NULL AND p.ended_at IS NULL OR q.started_at < p.ended_at AND p.started_at < q.ended_at));
UPDATE belay.pauses SET destination = rtrim(rtrim(destination, '0123456789'), '~') WHERE destination LIKE '%~%';

-- A replay needs the version of a finished delivery, to tell whether it is stale.
ALTER TABLE belay.closed_deliveries ADD COLUMN version text;

-- Set by a replay. rerun_number is the value of replays when a handler was last asked to run again.
ALTER TABLE belay.open_deliveries ADD COLUMN was_delivered int;
ALTER TABLE belay.open_deliveries ADD COLUMN ignores_order int;
ALTER TABLE belay.open_deliveries ADD COLUMN rerun_number int;

-- matched_at is when the filter was counted; null means created_at.
ALTER TABLE belay.actions ADD COLUMN matched_at bigint;
ALTER TABLE belay.actions ADD COLUMN next_step_at bigint NOT NULL DEFAULT 0;
ALTER TABLE belay.actions ADD COLUMN cancelled_at bigint;
ALTER TABLE belay.actions ADD COLUMN ignores_order int NOT NULL DEFAULT 0;
ALTER TABLE belay.actions ADD COLUMN reruns int NOT NULL DEFAULT 0;
ALTER TABLE belay.actions ADD COLUMN stale bigint NOT NULL DEFAULT 0;
ALTER TABLE belay.actions ADD COLUMN already_applied bigint NOT NULL DEFAULT 0;
ALTER TABLE belay.actions ADD COLUMN restored bigint NOT NULL DEFAULT 0;

-- The deliveries that each replay reopened, with what cancelling it restores. previous_state is null
-- for a delivery that the replay created, and replay_number is the delivery's replays afterwards.
CREATE TABLE belay.replayed_deliveries (
  delivery_id     bigint NOT NULL,
  action_id       bigint NOT NULL,
  replay_number   int NOT NULL,
  previous_state  text,
  previous_reason text,
  previous_at     bigint,
  held_key        int NOT NULL,
  restored        int NOT NULL DEFAULT 0,
  PRIMARY KEY (delivery_id, action_id)
);
CREATE INDEX replayed_by_action ON belay.replayed_deliveries (action_id, delivery_id);

ALTER TABLE belay.message_details ADD COLUMN is_test int NOT NULL DEFAULT 0;

ALTER TABLE belay.tenant_tasks ADD COLUMN recovers_all int NOT NULL DEFAULT 0;

CREATE TABLE belay.recoveries (
  id            text COLLATE "C" PRIMARY KEY,
  task          text COLLATE "C" NOT NULL,
  message_count bigint NOT NULL,
  updated_at    bigint NOT NULL
);
CREATE INDEX recoveries_by_task ON belay.recoveries (task);
CREATE INDEX recoveries_by_age ON belay.recoveries (updated_at);

-- The last failed attempt at each destination. unreachable_since is the first of the attempts in a
-- row that got no response.
CREATE TABLE belay.destination_errors (
  destination       text PRIMARY KEY,
  message           text NOT NULL,
  failed_at         bigint NOT NULL,
  recovered         int NOT NULL,
  unreachable_since bigint
);

-- Alerts that only one node can detect. That node renews its rows, so a dead node's rows expire.
CREATE TABLE belay.node_alerts (
  node       text NOT NULL,
  rule       text NOT NULL,
  summary    text NOT NULL,
  expires_at bigint NOT NULL,
  PRIMARY KEY (node, rule)
);

-- Types of unrouted events that indicate a configuration error. An empty type stands for all types.
CREATE TABLE belay.unrouted_types (
  source  text NOT NULL,
  type    text NOT NULL,
  seen_at bigint NOT NULL,
  PRIMARY KEY (source, type)
);

-- The random key with which all nodes digest personal keys in logs and traces.
CREATE TABLE belay.log_digest_key (
  id     bigint PRIMARY KEY,
  secret bytea NOT NULL
);

-- Which application serves each handler name. Until reserved_until it counts as running, which
-- covers the time between its registration and its first heartbeat.
CREATE TABLE belay.handler_owners (
  handler        text PRIMARY KEY,
  application    text NOT NULL,
  reserved_until timestamptz NOT NULL
);
