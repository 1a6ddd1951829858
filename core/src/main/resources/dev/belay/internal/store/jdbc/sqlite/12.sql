-- hash is that of the key's token. destinations lists what a consumer key may pull from.
CREATE TABLE api_keys (
  id           TEXT    PRIMARY KEY,
  hash         BLOB    NOT NULL UNIQUE,
  name         TEXT    NOT NULL,
  role         TEXT    NOT NULL,
  destinations TEXT    NOT NULL,
  created_at   INTEGER NOT NULL,
  expires_at   INTEGER,
  revoked_at   INTEGER
) STRICT;

-- The delivery whose attempt set failed_at. It has a meaning only while failing_since is set.
ALTER TABLE endpoints ADD COLUMN failed_delivery_id INTEGER;
CREATE INDEX endpoints_unhealthy ON endpoints (tenant) WHERE failing_since IS NOT NULL OR disabled_reason IS NOT NULL;

-- Who changed or read what. actor_id is the id of an API key, or the subject of an ID token.
CREATE TABLE audit_log (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  at       INTEGER NOT NULL,
  actor    TEXT    NOT NULL,
  actor_id TEXT,
  action   TEXT    NOT NULL,
  target   TEXT    NOT NULL,
  detail   TEXT,
  peer     TEXT
) STRICT;
CREATE INDEX audit_log_by_age ON audit_log (at);

-- When the event's content was erased. Null if it was not.
ALTER TABLE events ADD COLUMN erased_at INTEGER;

-- started_by is the name of an actor. phase is set while an action with a selection is unfinished,
-- and phase_at is when its progress was last stored. error is why its selection failed.
ALTER TABLE actions ADD COLUMN started_by TEXT;
ALTER TABLE actions ADD COLUMN phase TEXT;
ALTER TABLE actions ADD COLUMN phase_percent INTEGER NOT NULL DEFAULT 0;
ALTER TABLE actions ADD COLUMN phase_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE actions ADD COLUMN error TEXT;

-- The selection of an action whose filter is not stored in full. item_id is an event's seq or a
-- delivery's id, and salt is that of the event.
CREATE TABLE action_items (
  action_id INTEGER NOT NULL,
  item_id   INTEGER NOT NULL,
  salt      INTEGER NOT NULL,
  PRIMARY KEY (action_id, item_id)
) STRICT, WITHOUT ROWID;

-- When an error of a delivery to each destination was last erased. Earlier copies of the
-- destination's errors, in destination_errors and in alerts, are erased too.
CREATE TABLE error_erasures (destination TEXT PRIMARY KEY, erased_at INTEGER NOT NULL) STRICT;

-- The latest rotation of the master key, in one row. It has re-encrypted the tables before
-- cursor_table, and that table up to the primary key in cursor_key, a JSON array. Until it finishes,
-- master_key_proof has one more row for each key that it replaces.
CREATE TABLE master_key_rotation (
  id                INTEGER PRIMARY KEY,
  revision          INTEGER NOT NULL,
  cursor_table      TEXT    NOT NULL,
  cursor_key        TEXT    NOT NULL,
  key_id            TEXT    NOT NULL,
  previous_key_id   TEXT    NOT NULL,
  started_at        INTEGER NOT NULL,
  finished_at       INTEGER,
  total_count       INTEGER NOT NULL,
  checked_count     INTEGER NOT NULL,
  reencrypted_count INTEGER NOT NULL,
  unreadable_count  INTEGER NOT NULL
) STRICT;

-- A term is the last 64 characters of a value. A search by prefix also needs the first 64.
INSERT OR IGNORE INTO block_terms (block, term)
SELECT seq >> 11, substr(value, 1, 64) FROM (
  SELECT seq, key AS value FROM events WHERE length(key) > 64
  UNION ALL SELECT seq, provider_event_id FROM events WHERE length(provider_event_id) > 64
  UNION ALL SELECT seq, type FROM events WHERE length(type) > 64)
WHERE seq >> 11 IN (SELECT block FROM blocks);
