-- The id of the audit key that init last saw. A home folder without that key is looking at a copy.
ALTER TABLE countersign_state.control ADD COLUMN audit_key text;
