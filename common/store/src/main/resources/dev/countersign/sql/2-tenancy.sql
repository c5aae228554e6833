-- The tables whose activity a run reports.
ALTER TYPE countersign_state.job ADD ATTRIBUTE counted_tables oid[];
