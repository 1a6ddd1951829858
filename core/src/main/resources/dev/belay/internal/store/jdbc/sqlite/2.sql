-- Tenants and their endpoints. A message is a row of events with its tenant set.
-- Lists of names are joined by commas, which no name has. Metadata is JSON.

-- revision is drawn anew at each change to the tenant or to one of its endpoints.
CREATE TABLE tenants (
  id         TEXT PRIMARY KEY,
  revision   INTEGER NOT NULL,
  uid        TEXT UNIQUE,
  name       TEXT NOT NULL,
  rate       INTEGER,
  metadata   TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL
) WITHOUT ROWID;

-- disabled_reason is set when Belay disabled it. sealed holds its keys and headers, encrypted.
CREATE TABLE endpoints (
  tenant          TEXT NOT NULL,
  id              TEXT NOT NULL,
  uid             TEXT,
  url             TEXT NOT NULL,
  description     TEXT NOT NULL,
  event_types     TEXT NOT NULL,
  channels        TEXT NOT NULL,
  rate            INTEGER,
  metadata        TEXT NOT NULL,
  disabled_at     INTEGER,
  disabled_reason TEXT,
  failing_since   INTEGER,
  failed_at       INTEGER,
  sealed          BLOB NOT NULL,
  created_at      INTEGER NOT NULL,
  updated_at      INTEGER NOT NULL,
  PRIMARY KEY (tenant, id)
);
CREATE UNIQUE INDEX endpoints_by_uid ON endpoints (tenant, uid) WHERE uid IS NOT NULL;
CREATE INDEX endpoints_disabled ON endpoints (disabled_at) WHERE disabled_reason IS NOT NULL;

CREATE TABLE event_types (
  name          TEXT PRIMARY KEY,
  description   TEXT NOT NULL,
  schemas       TEXT,
  archived      INTEGER NOT NULL,
  deprecated    INTEGER NOT NULL,
  group_name    TEXT,
  feature_flags TEXT NOT NULL,
  created_at    INTEGER NOT NULL,
  updated_at    INTEGER NOT NULL
);

-- Only for the messages that have any of these.
CREATE TABLE message_details (
  seq      INTEGER PRIMARY KEY,
  channels TEXT NOT NULL,
  tags     TEXT NOT NULL,
  erase_at INTEGER
);
CREATE INDEX messages_to_erase ON message_details (erase_at) WHERE erase_at IS NOT NULL;

-- Walks over a tenant's messages, above "reached" and up to last_seq: erasures and recoveries.
CREATE TABLE tenant_tasks (
  id       TEXT PRIMARY KEY,
  kind     TEXT NOT NULL,
  tenant   TEXT NOT NULL,
  endpoint TEXT,
  reached  INTEGER NOT NULL,
  last_seq INTEGER NOT NULL,
  due_at   INTEGER NOT NULL
);
CREATE INDEX tenant_tasks_due ON tenant_tasks (due_at);
CREATE INDEX tasks_of_tenant ON tenant_tasks (tenant);

CREATE TABLE portal_tokens (
  hash         BLOB PRIMARY KEY,
  tenant       TEXT NOT NULL,
  capabilities TEXT NOT NULL,
  expires_at   INTEGER NOT NULL
);
CREATE INDEX portal_tokens_by_age ON portal_tokens (expires_at);

-- What a call with an idempotency key answered, encrypted. Null while the call is running.
CREATE TABLE kept_answers (
  hash       BLOB PRIMARY KEY,
  sealed     BLOB,
  expires_at INTEGER NOT NULL
);
CREATE INDEX kept_answers_by_age ON kept_answers (expires_at);

-- One row, encrypted with the master key when that is first used, by which a wrong one is told.
CREATE TABLE master_key_proof (
  id     INTEGER PRIMARY KEY,
  sealed BLOB NOT NULL
);
