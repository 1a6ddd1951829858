-- The console.

-- Only parking writes to it, which a delivery that goes out in its turn never needs.
CREATE INDEX deliveries_held ON open_deliveries (id) WHERE state = 'held';

-- Sessions are signed, not stored. These are the ones that were ended before their time.
CREATE TABLE sign_outs (
  session    TEXT PRIMARY KEY,
  expires_at INTEGER NOT NULL
) WITHOUT ROWID;
