-- The tables of sqlite/2.sql, which explains them.

CREATE TABLE belay.tenants (
  id         text COLLATE "C" PRIMARY KEY,
  revision   bigint NOT NULL,
  uid        text COLLATE "C" UNIQUE,
  name       text NOT NULL,
  rate       int,
  metadata   text NOT NULL,
  created_at bigint NOT NULL,
  updated_at bigint NOT NULL
);

CREATE TABLE belay.endpoints (
  tenant          text COLLATE "C" NOT NULL,
  id              text COLLATE "C" NOT NULL,
  uid             text COLLATE "C",
  url             text NOT NULL,
  description     text NOT NULL,
  event_types     text NOT NULL,
  channels        text NOT NULL,
  rate            int,
  metadata        text NOT NULL,
  disabled_at     bigint,
  disabled_reason text,
  failing_since   bigint,
  failed_at       bigint,
  sealed          bytea NOT NULL,
  created_at      bigint NOT NULL,
  updated_at      bigint NOT NULL,
  PRIMARY KEY (tenant, id)
);
CREATE UNIQUE INDEX endpoints_by_uid ON belay.endpoints (tenant, uid) WHERE uid IS NOT NULL;
CREATE INDEX endpoints_disabled ON belay.endpoints (disabled_at) WHERE disabled_reason IS NOT NULL;

CREATE TABLE belay.event_types (
  name          text COLLATE "C" PRIMARY KEY,
  description   text NOT NULL,
  schemas       text,
  archived      int NOT NULL,
  deprecated    int NOT NULL,
  group_name    text,
  feature_flags text NOT NULL,
  created_at    bigint NOT NULL,
  updated_at    bigint NOT NULL
);

CREATE TABLE belay.message_details (
  seq      bigint PRIMARY KEY,
  channels text NOT NULL,
  tags     text NOT NULL,
  erase_at bigint
);
CREATE INDEX messages_to_erase ON belay.message_details (erase_at) WHERE erase_at IS NOT NULL;

CREATE TABLE belay.tenant_tasks (
  id       text COLLATE "C" PRIMARY KEY,
  kind     text NOT NULL,
  tenant   text COLLATE "C" NOT NULL,
  endpoint text,
  reached  bigint NOT NULL,
  last_seq bigint NOT NULL,
  due_at   bigint NOT NULL
);
CREATE INDEX tenant_tasks_due ON belay.tenant_tasks (due_at);
CREATE INDEX tasks_of_tenant ON belay.tenant_tasks (tenant);

CREATE TABLE belay.portal_tokens (
  hash         uuid PRIMARY KEY,
  tenant       text COLLATE "C" NOT NULL,
  capabilities text NOT NULL,
  expires_at   bigint NOT NULL
);
CREATE INDEX portal_tokens_by_age ON belay.portal_tokens (expires_at);

CREATE TABLE belay.kept_answers (
  hash       uuid PRIMARY KEY,
  sealed     bytea,
  expires_at bigint NOT NULL
);
CREATE INDEX kept_answers_by_age ON belay.kept_answers (expires_at);

CREATE TABLE belay.master_key_proof (
  id     bigint PRIMARY KEY,
  sealed bytea NOT NULL
);
