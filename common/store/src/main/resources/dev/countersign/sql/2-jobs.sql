-- The part that a proposal plays in a job: {"kind": "job", ...} or {"kind": "batch", "job": ID, ...}.
ALTER TABLE countersign.proposal ADD COLUMN job json;
CREATE INDEX proposal_of_job ON countersign.proposal ((job ->> 'job'), record_id) WHERE job IS NOT NULL;

-- One row for each job that has been approved. JobProgress explains the columns.
CREATE TABLE countersign_state.job_progress (
  proposal_id uuid PRIMARY KEY,
  step bigint NOT NULL DEFAULT 0,
  position json,
  work bigint NOT NULL DEFAULT 0,
  rows bigint NOT NULL DEFAULT 0,
  size int NOT NULL,
  elapsed_ms bigint NOT NULL DEFAULT 0,
  paused_by text,
  held_by uuid,
  slowed_by text)
WITH (fillfactor = 50);

-- As before, but a batch that its job's approval covers tells no webhook.
CREATE OR REPLACE FUNCTION countersign_state.queue_deliveries() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
BEGIN
  IF TG_OP = 'INSERT' OR OLD.state <> NEW.state THEN
    INSERT INTO countersign_state.delivery (webhook, proposal_id, revision, state)
    SELECT w.id, NEW.proposal_id, NEW.revision, NEW.state FROM countersign_state.webhook w, countersign.proposal p
    WHERE NEW.state = ANY (w.states) AND p.id = NEW.proposal_id AND (p.job ->> 'job' IS NULL OR p.job ->> 'held' IS NOT NULL);
  END IF;
  RETURN NULL;
END $$;
