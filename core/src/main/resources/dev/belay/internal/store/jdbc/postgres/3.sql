-- What happened to each source and destination in each minute; to all of them, in each ten seconds.
CREATE TABLE belay.traffic (
  at           bigint NOT NULL,
  subject      text NOT NULL,
  received     bigint NOT NULL,
  duplicates   bigint NOT NULL,
  conflicts    bigint NOT NULL,
  untyped      bigint NOT NULL,
  refused      bigint NOT NULL,
  unauthorized bigint NOT NULL,
  unavailable  bigint NOT NULL,
  delivered    bigint NOT NULL,
  failed       bigint NOT NULL,
  dead         bigint NOT NULL,
  latency_ms   bigint NOT NULL,
  attempt_ms   bigint NOT NULL,
  backlog      bigint NOT NULL,
  PRIMARY KEY (at, subject)
);
CREATE INDEX traffic_of_subject ON belay.traffic (subject, at);

-- When each last worked, and how many requests have failed its signature check since.
CREATE TABLE belay.pulses (
  subject      text PRIMARY KEY,
  known_since  bigint NOT NULL,
  worked_at    bigint,
  unauthorized bigint NOT NULL,
  updated_at   bigint NOT NULL
);

-- Those firing. notified_at is zero until there is a channel to tell.
CREATE TABLE belay.alerts (
  rule        text NOT NULL,
  subject     text NOT NULL,
  summary     text NOT NULL,
  since       bigint NOT NULL,
  notified_at bigint NOT NULL,
  PRIMARY KEY (rule, subject)
);

-- Deliveries whose destination requires a business outcome. due_at is when to look again.
CREATE TABLE belay.awaited_outcomes (
  delivery_id bigint PRIMARY KEY,
  destination text NOT NULL,
  within_ms   bigint NOT NULL,
  due_at      bigint NOT NULL,
  missing     int NOT NULL
);
CREATE INDEX awaited_by_time ON belay.awaited_outcomes (due_at);
CREATE INDEX awaited_missing ON belay.awaited_outcomes (destination, delivery_id) WHERE missing = 1;

-- So that alerts never read a long backlog. A delivery that goes well enters neither.
CREATE INDEX deliveries_dead_at ON belay.open_deliveries (destination) WHERE state = 'dead';
CREATE INDEX deliveries_retrying_at ON belay.open_deliveries (destination) WHERE state = 'pending' AND failures > 0;
