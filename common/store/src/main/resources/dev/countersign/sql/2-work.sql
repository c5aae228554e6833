-- While a worker holds the lease, leased_by names it and next_attempt_at is the lease's end.
-- attempts counts those that began and did not finish in good order. lock_wait_ms is how long
-- the proposal has been kept back by other transactions' locks.
ALTER TABLE countersign_state.progress
  ADD COLUMN next_attempt_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  ADD COLUMN leased_by uuid,
  ADD COLUMN lock_wait_ms bigint NOT NULL DEFAULT 0,
  -- The idempotency key, if the proposal came over Kafka. Every agent can read every notice.
  ADD COLUMN notice_key text;
UPDATE countersign_state.progress g SET attempts = 0, notice_key = (
  SELECT p.idempotency_key FROM countersign.proposal p WHERE p.id = g.proposal_id AND p.recorded_by LIKE '%verifier');

-- The notices that Kafka has not acknowledged yet.
CREATE TABLE countersign_state.notice (
  proposal_id uuid,
  topic text,
  id bigint GENERATED ALWAYS AS IDENTITY,
  revision int NOT NULL,
  state text NOT NULL,
  idempotency_key text,
  reason text,
  next_attempt_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (proposal_id, topic, id))
WITH (fillfactor = 50, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000, vacuum_truncate = false);

-- A notice commits with the transition that it tells of, so no crash can lose it. The statement
-- that deletes a proposal's row has also written its outcome.
CREATE FUNCTION countersign_state.queue_notices() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
BEGIN
  IF TG_OP = 'UPDATE' THEN
    INSERT INTO countersign_state.notice (proposal_id, topic, revision, state, idempotency_key)
    SELECT NEW.proposal_id, topic, NEW.revision, NEW.state, NEW.notice_key
    FROM (VALUES ('verdicts', OLD.state = 'received'), ('approvals', NEW.state = 'approved')) t (topic, wanted) WHERE wanted;
  ELSE
    INSERT INTO countersign_state.notice (proposal_id, topic, revision, state, idempotency_key, reason)
    SELECT o.proposal_id, topic, o.revision, o.state, OLD.notice_key, o.problem ->> 'reason'
    FROM countersign.outcome o, (VALUES ('verdicts'), ('outcomes')) t (topic)
    WHERE o.proposal_id = OLD.proposal_id AND (topic = 'outcomes' OR o.state = 'rejected');
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER queue_notices AFTER UPDATE OF state OR DELETE ON countersign_state.progress
  FOR EACH ROW EXECUTE FUNCTION countersign_state.queue_notices();

-- How many more rows a run may write. The count is the sequence's currval, which each session has for
-- itself and which, unlike a setting, only the owner can raise. The shared value means nothing.
CREATE UNLOGGED SEQUENCE countersign_state.write_allowance MINVALUE -9223372036854775808;

-- The sessions that give_way() has ended lately. Their own error does not say why.
CREATE UNLOGGED TABLE countersign_state.gave_way (pid int NOT NULL, at timestamptz NOT NULL DEFAULT clock_timestamp());
