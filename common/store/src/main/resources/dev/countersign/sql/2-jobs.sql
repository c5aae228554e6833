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

-- A batch's row changes, some hundreds to a row. Storing and streaming them one by one would cost
-- several times the write itself. Each is still a record with its own id, and an event of its own.
CREATE TABLE countersign.row_pack (
  -- The first of record_ids. A trigger draws them, one for each change, and sets their span.
  record_id bigint PRIMARY KEY DEFAULT nextval('countersign.record_id'),
  record_ids bigint[] NOT NULL,
  record_span int8range NOT NULL,
  at timestamptz NOT NULL DEFAULT clock_timestamp(),
  recorded_by text NOT NULL DEFAULT session_user,
  proposal_id uuid NOT NULL,
  first_ordinal int NOT NULL,
  -- An array of objects, each with those columns of row_change that are not named here.
  changes json NOT NULL,
  key_hashes bigint[] NOT NULL CHECK (array_dims(key_hashes) IS NOT DISTINCT FROM array_dims(record_ids)),
  new_key_hashes bigint[] NOT NULL CHECK (array_dims(new_key_hashes) IS NOT DISTINCT FROM array_dims(record_ids)),
  UNIQUE (proposal_id, first_ordinal));
CREATE INDEX row_pack_span ON countersign.row_pack USING gist (record_span);
-- The executor empties the pending lists long before they are full, when a batch would have to, with its locks held.
CREATE INDEX row_pack_keys ON countersign.row_pack USING gin (key_hashes) WITH (gin_pending_list_limit = 16384);
CREATE INDEX row_pack_new_keys ON countersign.row_pack USING gin (new_key_hashes) WITH (gin_pending_list_limit = 16384);
-- Hashes do not compress, and the planner's statistics would copy them where no erasure reaches.
ALTER TABLE countersign.row_pack
  ALTER key_hashes SET STORAGE EXTERNAL, ALTER key_hashes SET STATISTICS 0,
  ALTER new_key_hashes SET STORAGE EXTERNAL, ALTER new_key_hashes SET STATISTICS 0;
DO $$
BEGIN
  ALTER TABLE countersign.row_pack ALTER changes SET COMPRESSION lz4, ALTER record_ids SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
END $$;
