-- The id of the audit key that init last saw. A home folder without that key is looking at a copy.
ALTER TABLE countersign_state.control ADD COLUMN audit_key text;

-- The memory that the caller holds for a run's changed rows.
ALTER TYPE countersign_state.job ADD ATTRIBUTE max_memory bigint;
