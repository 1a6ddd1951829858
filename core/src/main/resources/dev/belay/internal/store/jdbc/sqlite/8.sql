-- Codes for the notes and dead-letter reasons that queries look for. The others have a null code.
ALTER TABLE notes ADD COLUMN note_kind TEXT;
ALTER TABLE replayed_deliveries ADD COLUMN previous_reason_code TEXT;
ALTER TABLE closed_deliveries ADD COLUMN reason_code TEXT;
ALTER TABLE open_deliveries ADD COLUMN reason_code TEXT;

-- The text that formats up to 7 wrote for each code.
CREATE TEMPORARY TABLE legacy_reasons (pattern TEXT NOT NULL, code TEXT NOT NULL);
INSERT INTO legacy_reasons VALUES
  ('stale: *', 'stale'),
  ('schema: *', 'schema-violation'),
  ('the endpoint was disabled when the message came', 'endpoint-disabled'),
  ('missed-while-disabled', 'endpoint-disabled-holding-key');

-- Only the notes of tenants' endpoints are queried by kind, so no other is rewritten.
UPDATE notes SET note_kind = 'replayed' WHERE destination LIKE '@%' AND text LIKE 'replayed:%';
UPDATE replayed_deliveries SET previous_reason_code = (SELECT code FROM legacy_reasons WHERE previous_reason GLOB pattern)
WHERE (SELECT code FROM legacy_reasons WHERE previous_reason GLOB pattern) IS NOT NULL;
UPDATE closed_deliveries SET reason_code = (SELECT code FROM legacy_reasons WHERE dead_reason GLOB pattern)
WHERE state <> 'delivered' AND (SELECT code FROM legacy_reasons WHERE dead_reason GLOB pattern) IS NOT NULL;
UPDATE open_deliveries SET reason_code = (SELECT code FROM legacy_reasons WHERE dead_reason GLOB pattern)
WHERE state = 'dead' AND (SELECT code FROM legacy_reasons WHERE dead_reason GLOB pattern) IS NOT NULL;
DROP TABLE legacy_reasons;

-- The relay_round in which a broker accepted the delivery's message. The delivery waits for a worker
-- while the two are equal. Formats up to 7 inferred that from the latest attempt.
ALTER TABLE open_deliveries ADD COLUMN relayed_round INTEGER;
UPDATE open_deliveries AS d SET relayed_round = coalesce(relay_round, 0)
WHERE state = 'pending' AND attempts > 0 AND EXISTS (
  SELECT 1 FROM attempts a
  WHERE a.delivery_id = d.id AND a.number = d.attempts AND a.status IS NULL AND a.error IS NULL);
