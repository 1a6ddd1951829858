-- The columns of sqlite/8.sql, which explains them. During a rolling upgrade, older nodes still
-- ingest, publish, resend and run workers, and write no codes. The triggers add the codes to their rows.

-- Maps the text that formats up to 7 wrote to its code.
CREATE FUNCTION belay.get_legacy_reason_code(reason text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
  SELECT CASE
    WHEN reason LIKE 'stale: %' THEN 'stale'
    WHEN reason LIKE 'schema: %' THEN 'schema-violation'
    WHEN reason = 'the endpoint was disabled when the message came' THEN 'endpoint-disabled'
    WHEN reason = 'missed-while-disabled' THEN 'endpoint-disabled-holding-key'
  END
$$;

-- For AFTER triggers: a BEFORE UPDATE trigger would lock each updated row, whatever its WHEN clause.
CREATE FUNCTION belay.set_legacy_reason_code() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('UPDATE %1$I.%2$I SET reason_code = %1$I.get_legacy_reason_code(dead_reason) WHERE id = $1',
    TG_TABLE_SCHEMA, TG_TABLE_NAME) USING NEW.id;
  RETURN NULL;
END
$$;

CREATE FUNCTION belay.set_replayed_note_kind() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.note_kind := 'replayed';
  RETURN NEW;
END
$$;

-- Each ALTER TABLE locks its table until the commit. Ingestion needs open_deliveries, so that is last.
ALTER TABLE belay.replayed_deliveries ADD COLUMN previous_reason_code text;
UPDATE belay.replayed_deliveries SET previous_reason_code = belay.get_legacy_reason_code(previous_reason)
WHERE belay.get_legacy_reason_code(previous_reason) IS NOT NULL;

ALTER TABLE belay.notes ADD COLUMN note_kind text;
UPDATE belay.notes SET note_kind = 'replayed' WHERE destination LIKE '@%' AND text LIKE 'replayed:%';
CREATE TRIGGER set_legacy_note_kind BEFORE INSERT ON belay.notes
  FOR EACH ROW WHEN (NEW.note_kind IS NULL AND NEW.destination LIKE '@%' AND NEW.text LIKE 'replayed:%')
  EXECUTE FUNCTION belay.set_replayed_note_kind();

ALTER TABLE belay.closed_deliveries ADD COLUMN reason_code text;
UPDATE belay.closed_deliveries SET reason_code = belay.get_legacy_reason_code(dead_reason)
WHERE state <> 'delivered' AND belay.get_legacy_reason_code(dead_reason) IS NOT NULL;
CREATE TRIGGER set_legacy_reason_code AFTER INSERT ON belay.closed_deliveries
  FOR EACH ROW WHEN (NEW.dead_reason IS NOT NULL AND NEW.reason_code IS NULL
    AND coalesce(nullif(current_setting('belay_node.format', true), ''), '0')::int < 8)
  EXECUTE FUNCTION belay.set_legacy_reason_code();

ALTER TABLE belay.open_deliveries ADD COLUMN reason_code text;
UPDATE belay.open_deliveries SET reason_code = belay.get_legacy_reason_code(dead_reason)
WHERE state = 'dead' AND belay.get_legacy_reason_code(dead_reason) IS NOT NULL;
CREATE TRIGGER set_legacy_reason_code AFTER INSERT OR UPDATE OF dead_reason ON belay.open_deliveries
  FOR EACH ROW WHEN (NEW.dead_reason IS NOT NULL AND NEW.reason_code IS NULL
    AND coalesce(nullif(current_setting('belay_node.format', true), ''), '0')::int < 8)
  EXECUTE FUNCTION belay.set_legacy_reason_code();

ALTER TABLE belay.open_deliveries ADD COLUMN relayed_round int;
UPDATE belay.open_deliveries AS d SET relayed_round = coalesce(relay_round, 0)
WHERE state = 'pending' AND attempts > 0 AND EXISTS (
  SELECT 1 FROM belay.attempts a
  WHERE a.delivery_id = d.id AND a.number = d.attempts AND a.status IS NULL AND a.error IS NULL);
