-- Times are milliseconds since 1970, UTC.

CREATE TABLE events (
  seq               INTEGER PRIMARY KEY,
  salt              INTEGER NOT NULL,
  source            TEXT NOT NULL,
  tenant            TEXT,
  type              TEXT,
  key               TEXT,
  provider_event_id TEXT,
  received_at       INTEGER NOT NULL,
  occurred_at       INTEGER,
  size              INTEGER NOT NULL,
  unrouted          INTEGER NOT NULL,
  conflict_seq      INTEGER,
  conflict_salt     INTEGER,
  repeats           INTEGER NOT NULL DEFAULT 0,
  last_repeat_at    INTEGER
);
CREATE INDEX events_unrouted ON events (seq) WHERE unrouted = 1;
CREATE INDEX events_in_conflict ON events (conflict_seq) WHERE conflict_seq IS NOT NULL;
CREATE INDEX events_of_tenant ON events (tenant, seq) WHERE tenant IS NOT NULL;

-- Apart from events, so that a search reads narrow rows.
CREATE TABLE payloads (
  seq         INTEGER PRIMARY KEY,
  method      TEXT NOT NULL,
  query       TEXT,
  traceparent TEXT,
  sha256      BLOB NOT NULL,
  headers     TEXT NOT NULL,
  body        BLOB NOT NULL
);

-- A key outlives its event, so it carries the event's whole id.
CREATE TABLE dedupe_keys (
  hash       BLOB PRIMARY KEY,
  seq        INTEGER NOT NULL,
  salt       INTEGER NOT NULL,
  content    INTEGER NOT NULL,
  expires_at INTEGER NOT NULL
) WITHOUT ROWID;

-- New keys, until they are merged into dedupe_keys. Of two rows for one hash, the later counts.
CREATE TABLE key_log (
  hash       BLOB NOT NULL,
  seq        INTEGER NOT NULL,
  salt       INTEGER NOT NULL,
  content    INTEGER NOT NULL,
  expires_at INTEGER NOT NULL
);

-- Pending, held and dead. The id is the event's seq * 4096 + an ordinal.
CREATE TABLE open_deliveries (
  id          INTEGER PRIMARY KEY,
  destination TEXT NOT NULL,
  state       TEXT NOT NULL,
  due_at      INTEGER,
  queued_at   INTEGER NOT NULL,
  updated_at  INTEGER NOT NULL,
  size        INTEGER NOT NULL,
  attempts    INTEGER NOT NULL DEFAULT 0,
  failures    INTEGER NOT NULL DEFAULT 0,
  replays     INTEGER NOT NULL DEFAULT 0,
  order_key   TEXT,
  version     TEXT,
  dead_reason TEXT
);
CREATE INDEX deliveries_due ON open_deliveries (destination, due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_in_line ON open_deliveries (destination, order_key, id) WHERE order_key IS NOT NULL;
CREATE INDEX deliveries_dead ON open_deliveries (id) WHERE state = 'dead';

-- Delivered, skipped and discarded.
CREATE TABLE closed_deliveries (
  id          INTEGER PRIMARY KEY,
  destination TEXT NOT NULL,
  state       TEXT NOT NULL,
  updated_at  INTEGER NOT NULL,
  attempts    INTEGER NOT NULL,
  replays     INTEGER NOT NULL,
  dead_reason TEXT
);
CREATE INDEX deliveries_dropped ON closed_deliveries (id) WHERE state <> 'delivered';

CREATE TABLE attempts (
  delivery_id INTEGER NOT NULL,
  number      INTEGER NOT NULL,
  started_at  INTEGER NOT NULL,
  duration_ms INTEGER NOT NULL,
  status      INTEGER,
  error       TEXT,
  reply       BLOB,
  PRIMARY KEY (delivery_id, number)
) WITHOUT ROWID;

CREATE TABLE outcomes (
  delivery_id INTEGER PRIMARY KEY,
  outcome     TEXT NOT NULL,
  reported_at INTEGER NOT NULL
);
CREATE INDEX outcomes_by_name ON outcomes (outcome, delivery_id);

CREATE TABLE notes (
  id          INTEGER PRIMARY KEY,
  seq         INTEGER NOT NULL,
  at          INTEGER NOT NULL,
  destination TEXT,
  text        TEXT NOT NULL
);
CREATE INDEX notes_of_event ON notes (seq);

-- What the guards remember of a key. resumed_at is when a dead letter last stopped holding it.
CREATE TABLE order_keys (
  destination TEXT NOT NULL,
  order_key   TEXT NOT NULL,
  version     TEXT,
  stage       TEXT,
  resumed_at  INTEGER NOT NULL DEFAULT 0,
  updated_at  INTEGER NOT NULL,
  PRIMARY KEY (destination, order_key)
) WITHOUT ROWID;
CREATE INDEX order_keys_by_age ON order_keys (updated_at);

CREATE TABLE pauses (
  destination TEXT NOT NULL,
  started_at  INTEGER NOT NULL,
  ended_at    INTEGER
);
CREATE UNIQUE INDEX pauses_in_force ON pauses (destination) WHERE ended_at IS NULL;

-- Replays and discards. One works through ids above "reached", up to events numbered last_seq.
CREATE TABLE actions (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  kind        TEXT NOT NULL,
  filter      TEXT NOT NULL,
  routes      INTEGER NOT NULL, -- 1 if it routes events that have no delivery
  reason      TEXT NOT NULL,
  rate        TEXT,
  matched     INTEGER NOT NULL,
  done        INTEGER NOT NULL DEFAULT 0,
  reached     INTEGER NOT NULL DEFAULT 0,
  last_seq    INTEGER NOT NULL,
  created_at  INTEGER NOT NULL,
  finished_at INTEGER
);
CREATE INDEX actions_running ON actions (id) WHERE finished_at IS NULL;

CREATE TABLE rejections (
  id     INTEGER PRIMARY KEY,
  at     INTEGER NOT NULL,
  source TEXT NOT NULL,
  status INTEGER NOT NULL,
  cause  TEXT NOT NULL,
  detail TEXT NOT NULL,
  peer   TEXT
);
CREATE INDEX rejections_of_source ON rejections (source, id);

-- The search index: which words occur in each block of 2,048 events.
CREATE TABLE blocks (
  block    INTEGER PRIMARY KEY,
  first_at INTEGER,
  last_at  INTEGER
);
CREATE TABLE block_terms (
  block INTEGER NOT NULL,
  term  TEXT NOT NULL,
  PRIMARY KEY (block, term)
) WITHOUT ROWID;
