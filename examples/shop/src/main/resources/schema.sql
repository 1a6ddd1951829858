BEGIN;
-- Serializes nodes that start concurrently.
SELECT pg_advisory_xact_lock(1);

CREATE TABLE IF NOT EXISTS orders (
  id         text PRIMARY KEY,
  status     text NOT NULL DEFAULT 'open',
  paid_cents bigint NOT NULL DEFAULT 0
);

CREATE TABLE IF NOT EXISTS receipts (
  id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  order_id   text NOT NULL REFERENCES orders,
  paid_cents bigint NOT NULL
);

INSERT INTO orders (id) VALUES ('o-1') ON CONFLICT DO NOTHING;
COMMIT;
