-- What the reviewer keeps. Links and sessions are stored as hashes, so reading them signs nobody in.
CREATE TABLE countersign_state.sign_in_link (
  code_hash text PRIMARY KEY,
  key_id text NOT NULL REFERENCES countersign_state.credential ON DELETE CASCADE,
  expires_at timestamptz NOT NULL);

-- A session rests on a token, which is read again at every request, or on what a provider said.
CREATE TABLE countersign_state.session (
  secret_hash text PRIMARY KEY,
  key_id text REFERENCES countersign_state.credential ON DELETE CASCADE,
  name text,
  tenant text,
  groups text[],
  expires_at timestamptz NOT NULL,
  CHECK ((key_id IS NULL) <> (name IS NULL)));

-- An annotation follows its object through a rename. A dump restores "object" by name but keeps
-- "object_oid" as a number, so the two differ exactly when "attnum" can no longer be trusted.
-- "siblings" holds the table's columns when it was annotated.
ALTER TABLE countersign_state.annotation
  ADD COLUMN object regclass,
  ADD COLUMN object_oid oid,
  ADD COLUMN attnum smallint,
  ADD COLUMN siblings text[] NOT NULL DEFAULT '{}';

-- A webhook is known here by a hash: its URL and secret stay in the settings.
CREATE TABLE countersign_state.webhook (id text PRIMARY KEY, states text[] NOT NULL);

CREATE TABLE countersign_state.delivery (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  webhook text NOT NULL,
  proposal_id uuid NOT NULL,
  revision int NOT NULL,
  state text NOT NULL,
  at timestamptz NOT NULL DEFAULT clock_timestamp(),
  attempts int NOT NULL DEFAULT 0,
  due_at timestamptz NOT NULL DEFAULT clock_timestamp())
WITH (vacuum_truncate = false);
CREATE INDEX delivery_due ON countersign_state.delivery (webhook, due_at);

-- A delivery commits with the move that it tells of, so no crash can lose it.
CREATE FUNCTION countersign_state.queue_deliveries() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
BEGIN
  IF TG_OP = 'INSERT' OR OLD.state <> NEW.state THEN
    INSERT INTO countersign_state.delivery (webhook, proposal_id, revision, state)
    SELECT w.id, NEW.proposal_id, NEW.revision, NEW.state FROM countersign_state.webhook w WHERE NEW.state = ANY (w.states);
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER queue_deliveries AFTER INSERT OR UPDATE OF state ON countersign_state.progress
  FOR EACH ROW EXECUTE FUNCTION countersign_state.queue_deliveries();
CREATE TRIGGER queue_deliveries AFTER INSERT ON countersign.outcome
  FOR EACH ROW EXECUTE FUNCTION countersign_state.queue_deliveries();
ALTER TABLE countersign_state.progress DISABLE TRIGGER queue_deliveries;
ALTER TABLE countersign.outcome DISABLE TRIGGER queue_deliveries;

-- Replaces the webhooks. The triggers are off while there are none, so proposals pay nothing.
CREATE FUNCTION countersign_state.subscribe(webhooks json) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '500ms'
AS $$
DECLARE
  wanted boolean = json_array_length(webhooks) > 0;
  watched regclass;
BEGIN
  LOCK TABLE countersign_state.webhook IN EXCLUSIVE MODE;
  DELETE FROM countersign_state.webhook;
  INSERT INTO countersign_state.webhook SELECT * FROM json_populate_recordset(NULL::countersign_state.webhook, webhooks);
  FOR watched IN
    SELECT tgrelid FROM pg_trigger
    WHERE tgfoid = 'countersign_state.queue_deliveries'::regproc AND (tgenabled <> 'D') <> wanted ORDER BY tgrelid DESC
  LOOP
    EXECUTE format('ALTER TABLE %s %s TRIGGER queue_deliveries', watched, CASE WHEN wanted THEN 'ENABLE' ELSE 'DISABLE' END);
  END LOOP;
END $$;
