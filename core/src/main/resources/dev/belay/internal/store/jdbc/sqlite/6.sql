-- A search for a destination finds the parts that it is spread over, such as shop~1.
INSERT OR IGNORE INTO block_terms (block, term)
SELECT block, substr(term, 1, instr(term, '~') - 1) FROM block_terms WHERE term GLOB '*~[1-9]*';

-- An ordinary index by tenant writes a random page for each message. So a message is first logged,
-- and later filed in bulk. What is still in the log counts as not yet filed.
CREATE TABLE tenant_log (
  seq    INTEGER PRIMARY KEY,
  tenant TEXT NOT NULL
);
CREATE TABLE tenant_index (
  tenant TEXT NOT NULL,
  seq    INTEGER NOT NULL,
  PRIMARY KEY (tenant, seq)
) WITHOUT ROWID;
INSERT INTO tenant_index SELECT tenant, seq FROM events WHERE tenant IS NOT NULL ORDER BY tenant, seq;
DROP INDEX events_of_tenant;

CREATE TRIGGER unfile_message AFTER DELETE ON events WHEN old.tenant IS NOT NULL BEGIN
  DELETE FROM tenant_log WHERE seq = old.seq;
  DELETE FROM tenant_index WHERE tenant = old.tenant AND seq = old.seq;
END;

-- The plus sign leaves the index's range to the bounds that a query brings.
CREATE VIEW events_by_tenant AS
SELECT t.seq, salt, source, t.tenant, type, key, provider_event_id, received_at, occurred_at, size,
       unrouted, conflict_seq, conflict_salt, repeats, last_repeat_at
FROM tenant_log t CROSS JOIN events e ON e.seq = t.seq
UNION ALL
SELECT t.seq, salt, source, t.tenant, type, key, provider_event_id, received_at, occurred_at, size,
       unrouted, conflict_seq, conflict_salt, repeats, last_repeat_at
FROM tenant_index t CROSS JOIN events e ON e.seq = t.seq
WHERE +t.seq < (SELECT coalesce(min(seq), 1 << 62) FROM tenant_log);
