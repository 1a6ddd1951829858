-- A source and a type can each be common and never occur together. The statistics tell the planner
-- so, and the index then finds it out without reading the events.
DROP INDEX belay.events_by_type;
CREATE INDEX events_by_type ON belay.events (hashtextextended(type, 0), seq, hashtextextended(source, 0));
CREATE STATISTICS belay.events_of_a_kind (mcv) ON source, type FROM belay.events;

-- Keys and providers' ids come in no order. Filed by stretch of event numbers, new entries fall on
-- a few pages that stay in memory, however large the ledger is.
DROP INDEX belay.events_by_key;
DROP INDEX belay.events_by_provider_id;
CREATE INDEX events_by_key ON belay.events ((seq >> 18), hashtextextended(key, 0), seq);
CREATE INDEX events_by_provider_id ON belay.events ((seq >> 18), hashtextextended(provider_event_id, 0), seq);
