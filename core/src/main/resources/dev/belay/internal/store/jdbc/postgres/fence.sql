-- Runs after every migration, and fences running nodes and functions that use an older storage
-- format. Each transaction declares its node's format in a setting, which the constraints check.
-- An older node cannot register, acquire or renew a lease, or store an operator's change. It can
-- still ingest and publish, so a migration must keep the previous format's ingestion statements valid.
--
-- NOT VALID skips existing rows, and makes pg_dump restore the constraints after the data. Logical
-- replication is exempt, and any node may expire a lease.
ALTER TABLE belay.nodes DROP CONSTRAINT IF EXISTS upgrade_this_belay_node,
  ADD CONSTRAINT upgrade_this_belay_node CHECK ({current node} OR expires_at <= now()) NOT VALID;
ALTER TABLE belay.leases DROP CONSTRAINT IF EXISTS upgrade_this_belay_node,
  ADD CONSTRAINT upgrade_this_belay_node CHECK ({current node} OR expires_at <= now()) NOT VALID;
ALTER TABLE belay.actions DROP CONSTRAINT IF EXISTS upgrade_this_belay_node,
  ADD CONSTRAINT upgrade_this_belay_node CHECK ({current node}) NOT VALID;
ALTER TABLE belay.pauses DROP CONSTRAINT IF EXISTS upgrade_this_belay_node,
  ADD CONSTRAINT upgrade_this_belay_node CHECK ({current node}) NOT VALID;

-- Results under the old tokens are rejected. Each lease keeps its expiry time, so that no new
-- node delivers while an old node still considers its lease valid.
UPDATE belay.leases SET node = gen_random_uuid(), token = gen_random_uuid();
UPDATE belay.nodes SET shares = '{}';
