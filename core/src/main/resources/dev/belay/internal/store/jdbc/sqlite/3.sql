-- What happened to each source and destination in each minute; to all of them, in each ten seconds.
CREATE TABLE traffic (
  at           INTEGER NOT NULL,
  subject      TEXT NOT NULL,
  received     INTEGER NOT NULL,
  duplicates   INTEGER NOT NULL,
  conflicts    INTEGER NOT NULL,
  untyped      INTEGER NOT NULL,
  refused      INTEGER NOT NULL,
  unauthorized INTEGER NOT NULL,
  unavailable  INTEGER NOT NULL,
  delivered    INTEGER NOT NULL,
  failed       INTEGER NOT NULL,
  dead         INTEGER NOT NULL,
  latency_ms   INTEGER NOT NULL,
  attempt_ms   INTEGER NOT NULL,
  backlog      INTEGER NOT NULL,
  PRIMARY KEY (at, subject)
) WITHOUT ROWID;
CREATE INDEX traffic_of_subject ON traffic (subject, at);

-- When each last worked, and how many requests have failed its signature check since.
CREATE TABLE pulses (
  subject      TEXT PRIMARY KEY,
  known_since  INTEGER NOT NULL,
  worked_at    INTEGER,
  unauthorized INTEGER NOT NULL,
  updated_at   INTEGER NOT NULL
) WITHOUT ROWID;

-- Those firing. notified_at is zero until there is a channel to tell.
CREATE TABLE alerts (
  rule        TEXT NOT NULL,
  subject     TEXT NOT NULL,
  summary     TEXT NOT NULL,
  since       INTEGER NOT NULL,
  notified_at INTEGER NOT NULL,
  PRIMARY KEY (rule, subject)
) WITHOUT ROWID;

-- Deliveries whose destination requires a business outcome. due_at is when to look again.
CREATE TABLE awaited_outcomes (
  delivery_id INTEGER PRIMARY KEY,
  destination TEXT NOT NULL,
  within_ms   INTEGER NOT NULL,
  due_at      INTEGER NOT NULL,
  missing     INTEGER NOT NULL
);
CREATE INDEX awaited_by_time ON awaited_outcomes (due_at);
CREATE INDEX awaited_missing ON awaited_outcomes (destination, delivery_id) WHERE missing = 1;

-- So that alerts never read a long backlog. A delivery that goes well enters neither.
CREATE INDEX deliveries_dead_at ON open_deliveries (destination) WHERE state = 'dead';
CREATE INDEX deliveries_retrying_at ON open_deliveries (destination) WHERE state = 'pending' AND failures > 0;
