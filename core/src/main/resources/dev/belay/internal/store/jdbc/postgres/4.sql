-- The columns of sqlite/4.sql, which explains them.
ALTER TABLE belay.open_deliveries ADD COLUMN relay_round int, ADD COLUMN worker_until bigint;
