-- The values that a run is handed, as {"values": {"site": [...]}}. NULL if its statements draw none.
ALTER TYPE countersign_state.job ADD ATTRIBUTE draws json;

-- The values that a run was handed, and with `taken` those that it has used. `fresh` is what the
-- call gave this time. The agent's role cannot write here, and no row outlives its transaction.
CREATE UNLOGGED TABLE countersign_state.draw (
  xact xid8,
  taken boolean,
  site text COLLATE "C",
  n bigint,
  value text,
  fresh text,
  PRIMARY KEY (xact, taken, site, n))
WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000, vacuum_truncate = false);

-- The rows that a reviewer has asked to leave out of the present revision.
ALTER TABLE countersign_state.progress ADD COLUMN leave_out json;
