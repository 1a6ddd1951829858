-- deliver_at is the time for which a message was scheduled. route_at has the same value until the
-- message gets its deliveries, and is then null.
ALTER TABLE message_details ADD COLUMN deliver_at INTEGER;
ALTER TABLE message_details ADD COLUMN route_at INTEGER;
CREATE INDEX messages_to_route ON message_details (route_at, seq) WHERE route_at IS NOT NULL;

-- oldest_message_at is set once the endpoint has a delivery of a message that is older than itself.
-- last_offset is the highest log_offset that a polling endpoint has assigned.
ALTER TABLE endpoints ADD COLUMN oldest_message_at INTEGER;
ALTER TABLE endpoints ADD COLUMN last_offset INTEGER NOT NULL DEFAULT 0;

-- sealed holds the code and the variables, encrypted. revision changes with them.
CREATE TABLE transformations (
  tenant     TEXT    NOT NULL,
  id         TEXT    NOT NULL,
  revision   INTEGER NOT NULL,
  enabled    INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  sealed     BLOB    NOT NULL,
  PRIMARY KEY (tenant, id)
) STRICT;

-- The deliveries to each polling endpoint, in the order in which consumers read them.
CREATE TABLE polling_log (
  delivery_id   INTEGER NOT NULL,
  replay_number INTEGER NOT NULL,
  destination   TEXT    NOT NULL,
  log_offset    INTEGER NOT NULL,
  appended_at   INTEGER NOT NULL,
  PRIMARY KEY (delivery_id, replay_number)
) STRICT, WITHOUT ROWID;
CREATE INDEX polling_log_by_offset ON polling_log (destination, log_offset);
CREATE INDEX polling_log_by_time ON polling_log (destination, appended_at, log_offset);

-- The offsets after committed_offset and up to leased_offset are leased until leased_until.
CREATE TABLE polling_consumers (
  tenant           TEXT    NOT NULL,
  endpoint         TEXT    NOT NULL,
  id               TEXT    NOT NULL,
  committed_offset INTEGER NOT NULL,
  leased_offset    INTEGER NOT NULL DEFAULT 0,
  leased_until     INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (tenant, endpoint, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE integrations (
  tenant        TEXT    NOT NULL,
  id            TEXT    NOT NULL,
  name          TEXT    NOT NULL,
  feature_flags TEXT    NOT NULL,
  created_at    INTEGER NOT NULL,
  updated_at    INTEGER NOT NULL,
  PRIMARY KEY (tenant, id)
) STRICT;

-- owner is the id of an integration or of a polling endpoint, and null for a portal token.
ALTER TABLE portal_tokens RENAME TO tenant_tokens;
ALTER TABLE tenant_tokens ADD COLUMN feature_flags TEXT NOT NULL DEFAULT '';
ALTER TABLE tenant_tokens ADD COLUMN session_id TEXT;
ALTER TABLE tenant_tokens ADD COLUMN owner TEXT;
CREATE INDEX tokens_of_tenant ON tenant_tokens (tenant);

-- A task is running while tenant_tasks or broadcasts has the row that its column task names.
ALTER TABLE recoveries RENAME TO sending_tasks;
ALTER TABLE sending_tasks ADD COLUMN kind TEXT NOT NULL DEFAULT 'endpoint.recover';
ALTER TABLE sending_tasks ADD COLUMN tenant TEXT;
ALTER TABLE sending_tasks ADD COLUMN idempotency_hash TEXT;
CREATE INDEX sending_tasks_by_key ON sending_tasks (idempotency_hash) WHERE idempotency_hash IS NOT NULL;

-- The filter of a replay, as JSON.
ALTER TABLE tenant_tasks ADD COLUMN criteria TEXT;

-- The unfinished broadcasts. Each has reached the tenants up to last_tenant, in the order of their
-- ids. tenants lists the ids or uids of its only recipients, and is empty for all tenants.
CREATE TABLE broadcasts (
  id           TEXT    PRIMARY KEY,
  last_tenant  TEXT    NOT NULL,
  created_at   INTEGER NOT NULL,
  tenants      TEXT    NOT NULL,
  type         TEXT    NOT NULL,
  event_id     TEXT,
  ordering_key TEXT,
  channels     TEXT    NOT NULL,
  tags         TEXT    NOT NULL,
  retention_ms INTEGER,
  payload      BLOB    NOT NULL
) STRICT;

-- The deliveries for which an operational event has reported a failure, and none yet a recovery.
CREATE TABLE reported_failures (delivery_id INTEGER PRIMARY KEY) STRICT;
