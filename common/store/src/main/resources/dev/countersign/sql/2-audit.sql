-- The slot ends with the auditor's connection, so no position in the WAL is kept.
ALTER TABLE countersign_state.audit_position DROP COLUMN lsn;

CREATE INDEX admin_event_action ON countersign.admin_event (action);

-- Hashes of the idempotency keys whose proposals have expired, or that were erased.
CREATE TABLE countersign_state.used_key (hash bytea PRIMARY KEY);

-- The planner's statistics copy values, where an erasure cannot reach them. Setting a column's type
-- again drops those that it has.
ALTER TABLE countersign.proposal
  ALTER intent TYPE text, ALTER intent SET STATISTICS 0,
  ALTER on_behalf_of TYPE text, ALTER on_behalf_of SET STATISTICS 0,
  ALTER idempotency_key TYPE text, ALTER idempotency_key SET STATISTICS 0;
ALTER TABLE countersign.decision ALTER comment TYPE text, ALTER comment SET STATISTICS 0;
ALTER TABLE countersign.statement_check ALTER normalized_query TYPE text, ALTER normalized_query SET STATISTICS 0;

-- Counts erasures, so that a service can tell that rows which it holds in memory are out of date.
ALTER TABLE countersign_state.control ADD COLUMN erasures bigint NOT NULL DEFAULT 0;
