-- A delivery that a broker has taken stays open until its worker is done.

-- How often a worker has handed it back to be sent again. A message of an earlier round is void.
ALTER TABLE open_deliveries ADD COLUMN relay_round INTEGER;
-- No worker may begin on it before this time: one is at work, or it is waiting for its retry.
ALTER TABLE open_deliveries ADD COLUMN worker_until INTEGER;
