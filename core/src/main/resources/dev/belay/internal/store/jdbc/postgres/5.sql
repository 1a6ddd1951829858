-- The console. sqlite/5.sql explains these.

CREATE INDEX deliveries_held ON belay.open_deliveries (id) WHERE state = 'held';

CREATE TABLE belay.sign_outs (
  session    text PRIMARY KEY,
  expires_at bigint NOT NULL
);
