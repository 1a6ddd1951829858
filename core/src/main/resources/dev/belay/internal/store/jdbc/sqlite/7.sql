-- The URL, without credentials, that an attempt at a tenant's endpoint used.
ALTER TABLE attempts ADD COLUMN url TEXT;

-- Set while due_at is that of an extra attempt: when the retry schedule's next attempt is due.
ALTER TABLE open_deliveries ADD COLUMN scheduled_at INTEGER;

-- When each destination was last served, and the periods in which it was not, which max-age does
-- not count. downtime is a list of start:end pairs, newest first. "@" stands for all endpoints.
CREATE TABLE destination_uptime (
  destination TEXT PRIMARY KEY,
  served_at   INTEGER NOT NULL,
  downtime    TEXT NOT NULL
);

-- An ordering key and a pause belong to a destination (shop), not to one of its partitions (shop~1).
DROP INDEX deliveries_in_line;
CREATE INDEX deliveries_by_order_key ON open_deliveries (
  (CASE WHEN destination LIKE '%~%' THEN rtrim(rtrim(destination, '0123456789'), '~') ELSE destination END),
  order_key, id) WHERE order_key IS NOT NULL;

INSERT INTO order_keys (destination, order_key, version, stage, resumed_at, updated_at)
SELECT name, order_key, version, stage, resumed_at, updated_at FROM (
  SELECT rtrim(rtrim(destination, '0123456789'), '~') AS name, k.*, row_number() OVER (
    PARTITION BY rtrim(rtrim(destination, '0123456789'), '~'), order_key ORDER BY updated_at DESC) AS recency
  FROM order_keys k WHERE destination LIKE '%~%') AS partitioned
WHERE recency = 1
ON CONFLICT (destination, order_key) DO UPDATE
SET version = excluded.version, stage = excluded.stage, resumed_at = excluded.resumed_at, updated_at = excluded.updated_at
WHERE excluded.updated_at > order_keys.updated_at;
DELETE FROM order_keys WHERE destination LIKE '%~%';

-- Of a destination's overlapping pauses one is kept, and it is in force if any of them is.
DELETE FROM pauses AS p WHERE EXISTS (
  SELECT 1 FROM pauses q
  WHERE q.destination < p.destination
    AND CASE WHEN q.destination LIKE '%~%' THEN rtrim(rtrim(q.destination, '0123456789'), '~') ELSE q.destination END
      = CASE WHEN p.destination LIKE '%~%' THEN rtrim(rtrim(p.destination, '0123456789'), '~') ELSE p.destination END
    AND (q.ended_at IS NULL AND p.ended_at IS NULL OR q.started_at < p.ended_at AND p.started_at < q.ended_at));
UPDATE pauses SET destination = rtrim(rtrim(destination, '0123456789'), '~') WHERE destination LIKE '%~%';

-- A replay needs the version of a finished delivery, to tell whether it is stale.
ALTER TABLE closed_deliveries ADD COLUMN version TEXT;

-- Set by a replay. rerun_number is the value of replays when a handler was last asked to run again.
ALTER TABLE open_deliveries ADD COLUMN was_delivered INTEGER;
ALTER TABLE open_deliveries ADD COLUMN ignores_order INTEGER;
ALTER TABLE open_deliveries ADD COLUMN rerun_number INTEGER;

-- matched_at is when the filter was counted; null means created_at.
ALTER TABLE actions ADD COLUMN matched_at INTEGER;
ALTER TABLE actions ADD COLUMN next_step_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE actions ADD COLUMN cancelled_at INTEGER;
ALTER TABLE actions ADD COLUMN ignores_order INTEGER NOT NULL DEFAULT 0;
ALTER TABLE actions ADD COLUMN reruns INTEGER NOT NULL DEFAULT 0;
ALTER TABLE actions ADD COLUMN stale INTEGER NOT NULL DEFAULT 0;
ALTER TABLE actions ADD COLUMN already_applied INTEGER NOT NULL DEFAULT 0;
ALTER TABLE actions ADD COLUMN restored INTEGER NOT NULL DEFAULT 0;

-- The deliveries that each replay reopened, with what cancelling it restores. previous_state is null
-- for a delivery that the replay created, and replay_number is the delivery's replays afterwards.
CREATE TABLE replayed_deliveries (
  delivery_id     INTEGER NOT NULL,
  action_id       INTEGER NOT NULL,
  replay_number   INTEGER NOT NULL,
  previous_state  TEXT,
  previous_reason TEXT,
  previous_at     INTEGER,
  held_key        INTEGER NOT NULL,
  restored        INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (delivery_id, action_id)
) WITHOUT ROWID;
CREATE INDEX replayed_by_action ON replayed_deliveries (action_id, delivery_id);

-- 1 for a test or example message, which a recovery of everything undelivered excludes.
ALTER TABLE message_details ADD COLUMN is_test INTEGER NOT NULL DEFAULT 0;

-- 1 for a recovery that includes waiting retries and excludes test messages.
ALTER TABLE tenant_tasks ADD COLUMN recovers_all INTEGER NOT NULL DEFAULT 0;

-- A recovery is running while tenant_tasks has the row named by task: its own, or one that replaced it.
CREATE TABLE recoveries (
  id            TEXT PRIMARY KEY,
  task          TEXT NOT NULL,
  message_count INTEGER NOT NULL,
  updated_at    INTEGER NOT NULL
);
CREATE INDEX recoveries_by_task ON recoveries (task);
CREATE INDEX recoveries_by_age ON recoveries (updated_at);

-- The last failed attempt at each destination. unreachable_since is the first of the attempts in a
-- row that got no response.
CREATE TABLE destination_errors (
  destination       TEXT PRIMARY KEY,
  message           TEXT NOT NULL,
  failed_at         INTEGER NOT NULL,
  recovered         INTEGER NOT NULL,
  unreachable_since INTEGER
);

-- Alerts that only one node can detect. That node renews its rows, so a dead node's rows expire.
CREATE TABLE node_alerts (
  node       TEXT NOT NULL,
  rule       TEXT NOT NULL,
  summary    TEXT NOT NULL,
  expires_at INTEGER NOT NULL,
  PRIMARY KEY (node, rule)
);

-- Types of unrouted events that indicate a configuration error. An empty type stands for all types.
CREATE TABLE unrouted_types (
  source  TEXT NOT NULL,
  type    TEXT NOT NULL,
  seen_at INTEGER NOT NULL,
  PRIMARY KEY (source, type)
);

-- The random key with which all nodes digest personal keys in logs and traces.
CREATE TABLE log_digest_key (
  id     INTEGER PRIMARY KEY,
  secret BLOB NOT NULL
);
