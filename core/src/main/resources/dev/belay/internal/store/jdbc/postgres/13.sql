-- sqlite/13.sql explains these.
ALTER TABLE belay.message_details ADD COLUMN deliver_at bigint;
ALTER TABLE belay.message_details ADD COLUMN route_at bigint;
CREATE INDEX messages_to_route ON belay.message_details (route_at, seq) WHERE route_at IS NOT NULL;

ALTER TABLE belay.endpoints ADD COLUMN oldest_message_at bigint;
ALTER TABLE belay.endpoints ADD COLUMN last_offset bigint NOT NULL DEFAULT 0;

CREATE TABLE belay.transformations (
  tenant     text COLLATE "C" NOT NULL,
  id         text COLLATE "C" NOT NULL,
  revision   bigint NOT NULL,
  enabled    int    NOT NULL,
  updated_at bigint NOT NULL,
  sealed     bytea  NOT NULL,
  PRIMARY KEY (tenant, id)
);

CREATE TABLE belay.polling_log (
  delivery_id   bigint NOT NULL,
  replay_number bigint NOT NULL,
  destination   text COLLATE "C" NOT NULL,
  log_offset    bigint NOT NULL,
  appended_at   bigint NOT NULL,
  PRIMARY KEY (delivery_id, replay_number)
);
CREATE INDEX polling_log_by_offset ON belay.polling_log (destination, log_offset);
CREATE INDEX polling_log_by_time ON belay.polling_log (destination, appended_at, log_offset);

CREATE TABLE belay.polling_consumers (
  tenant           text COLLATE "C" NOT NULL,
  endpoint         text COLLATE "C" NOT NULL,
  id               text COLLATE "C" NOT NULL,
  committed_offset bigint NOT NULL,
  leased_offset    bigint NOT NULL DEFAULT 0,
  leased_until     bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (tenant, endpoint, id)
);

CREATE TABLE belay.integrations (
  tenant        text COLLATE "C" NOT NULL,
  id            text COLLATE "C" NOT NULL,
  name          text   NOT NULL,
  feature_flags text   NOT NULL,
  created_at    bigint NOT NULL,
  updated_at    bigint NOT NULL,
  PRIMARY KEY (tenant, id)
);

ALTER TABLE belay.portal_tokens RENAME TO tenant_tokens;
ALTER TABLE belay.tenant_tokens ADD COLUMN feature_flags text NOT NULL DEFAULT '';
ALTER TABLE belay.tenant_tokens ADD COLUMN session_id text;
ALTER TABLE belay.tenant_tokens ADD COLUMN owner text;
CREATE INDEX tokens_of_tenant ON belay.tenant_tokens (tenant);

ALTER TABLE belay.recoveries RENAME TO sending_tasks;
ALTER TABLE belay.sending_tasks ADD COLUMN kind text NOT NULL DEFAULT 'endpoint.recover';
ALTER TABLE belay.sending_tasks ADD COLUMN tenant text;
ALTER TABLE belay.sending_tasks ADD COLUMN idempotency_hash text;
CREATE INDEX sending_tasks_by_key ON belay.sending_tasks (idempotency_hash) WHERE idempotency_hash IS NOT NULL;

ALTER TABLE belay.tenant_tasks ADD COLUMN criteria text;

CREATE TABLE belay.broadcasts (
  id           text COLLATE "C" PRIMARY KEY,
  last_tenant  text COLLATE "C" NOT NULL,
  created_at   bigint NOT NULL,
  tenants      text   NOT NULL,
  type         text   NOT NULL,
  event_id     text,
  ordering_key text,
  channels     text   NOT NULL,
  tags         text   NOT NULL,
  retention_ms bigint,
  payload      bytea  NOT NULL
);

CREATE TABLE belay.reported_failures (delivery_id bigint PRIMARY KEY);
