-- The append-only records. Every row takes its record_id from one sequence, so the auditor can
-- tell a duplicate or a gap exactly. No login may set record_id, at or recorded_by, which lets the
-- checks on recorded_by say which service may write what.
CREATE SEQUENCE countersign.record_id;

CREATE TABLE countersign.proposal (
  record_id bigint NOT NULL DEFAULT nextval('countersign.record_id'),
  at timestamptz NOT NULL DEFAULT clock_timestamp(),
  recorded_by text NOT NULL DEFAULT session_user,
  id uuid PRIMARY KEY,
  agent text NOT NULL,
  key_id text,
  tenant text,
  workspace text,
  read_workspaces json NOT NULL,
  on_behalf_of text,
  statements json NOT NULL,
  intent text,
  idempotency_key text,
  undoes json NOT NULL,
  requested_by text,
  CONSTRAINT only_the_reviewer_speaks_for_a_person
    CHECK (requested_by IS NULL OR recorded_by LIKE '%reviewer'));
CREATE UNIQUE INDEX proposal_idempotency ON countersign.proposal
  (idempotency_key, agent, coalesce(tenant, ''), coalesce(workspace, ''))
  WHERE idempotency_key IS NOT NULL;
CREATE INDEX proposal_newest ON countersign.proposal (record_id);
CREATE INDEX proposal_of_agent ON countersign.proposal (agent, record_id);
CREATE INDEX proposal_undoes ON countersign.proposal USING gin ((undoes::jsonb)) WHERE json_array_length(undoes) > 0;
CREATE INDEX proposal_of_tenant ON countersign.proposal (tenant, record_id) WHERE tenant IS NOT NULL;

CREATE TABLE countersign.verification (
  record_id bigint NOT NULL DEFAULT nextval('countersign.record_id'),
  at timestamptz NOT NULL DEFAULT clock_timestamp(),
  recorded_by text NOT NULL DEFAULT session_user,
  proposal_id uuid NOT NULL,
  revision int NOT NULL,
  verdict text NOT NULL,
  policy_version bigint NOT NULL,
  cause text,
  effect json,
  review json,
  results json NOT NULL,
  problem json,
  expires_at timestamptz,
  PRIMARY KEY (proposal_id, revision));

CREATE TABLE countersign.decision (
  record_id bigint NOT NULL DEFAULT nextval('countersign.record_id'),
  at timestamptz NOT NULL DEFAULT clock_timestamp(),
  recorded_by text NOT NULL DEFAULT session_user,
  proposal_id uuid NOT NULL,
  revision int NOT NULL,
  by text NOT NULL,
  decision text NOT NULL,
  digest text,
  binding text,
  comment text,
  groups json NOT NULL,
  key_id text,
  -- Someone who has approved may still decline.
  PRIMARY KEY (proposal_id, revision, by, decision),
  CONSTRAINT only_the_reviewer_speaks_for_a_person
    CHECK ((by NOT LIKE 'rule:%') = (recorded_by LIKE '%reviewer')));

-- The primary key is what makes a proposal end once.
CREATE TABLE countersign.outcome (
  record_id bigint NOT NULL DEFAULT nextval('countersign.record_id'),
  at timestamptz NOT NULL DEFAULT clock_timestamp(),
  recorded_by text NOT NULL DEFAULT session_user,
  proposal_id uuid PRIMARY KEY,
  revision int NOT NULL,
  state text NOT NULL,
  by text,
  effect json,
  results json NOT NULL,
  problem json,
  CONSTRAINT only_the_executor_commits CHECK (state <> 'committed' OR recorded_by LIKE '%executor'));
CREATE INDEX outcome_uncommitted ON countersign.outcome (state) WHERE state <> 'committed';

CREATE TABLE countersign.row_change (
  record_id bigint NOT NULL DEFAULT nextval('countersign.record_id'),
  at timestamptz NOT NULL DEFAULT clock_timestamp(),
  recorded_by text NOT NULL DEFAULT session_user,
  proposal_id uuid NOT NULL,
  ordinal int NOT NULL,
  "table" text NOT NULL,
  operation text NOT NULL,
  key json,
  old json,
  new json,
  changed json NOT NULL,
  set_at_commit json NOT NULL,
  side_effect boolean NOT NULL,
  by_trigger boolean NOT NULL,
  trigger_columns json NOT NULL,
  -- Hashes of the table and the key, and of the new key if an update changed it, for blame.
  key_hash bigint,
  new_key_hash bigint,
  PRIMARY KEY (proposal_id, ordinal));
CREATE INDEX row_change_key ON countersign.row_change (key_hash) WHERE key_hash IS NOT NULL;
CREATE INDEX row_change_new_key ON countersign.row_change (new_key_hash) WHERE new_key_hash IS NOT NULL;

CREATE TABLE countersign.statement_check (
  record_id bigint PRIMARY KEY DEFAULT nextval('countersign.record_id'),
  "timestamp" timestamptz NOT NULL DEFAULT clock_timestamp(),
  recorded_by text NOT NULL DEFAULT session_user,
  kind text NOT NULL,
  agent text NOT NULL,
  tenant text,
  workspace text,
  database text NOT NULL,
  role text NOT NULL,
  application_name text NOT NULL,
  queryid text,
  normalized_query text,
  decision text NOT NULL,
  reason text,
  estimated_cost text,
  estimated_rows bigint,
  relations json NOT NULL,
  policy_version bigint NOT NULL,
  catalog_version text NOT NULL);

CREATE TABLE countersign.admin_event (
  record_id bigint PRIMARY KEY DEFAULT nextval('countersign.record_id'),
  at timestamptz NOT NULL DEFAULT clock_timestamp(),
  recorded_by text NOT NULL DEFAULT session_user,
  action text NOT NULL,
  actor text NOT NULL,
  detail json NOT NULL);

-- The auditor fills in, and compares the log with the tables, by record_id.
CREATE INDEX verification_record ON countersign.verification (record_id);
CREATE INDEX decision_record ON countersign.decision (record_id);
CREATE INDEX outcome_record ON countersign.outcome (record_id);
CREATE INDEX row_change_record ON countersign.row_change (record_id);

CREATE FUNCTION countersign.refuse_edit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE insufficient_privilege USING MESSAGE = 'Countersign''s records are append-only';
END $$;

DO $$
DECLARE record_table regclass;
BEGIN
  FOR record_table IN SELECT oid FROM pg_class WHERE relnamespace = 'countersign'::regnamespace AND relkind = 'r' LOOP
    EXECUTE format('CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON %s'
                   ' FOR EACH STATEMENT EXECUTE FUNCTION countersign.refuse_edit()', record_table);
    EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER append_only', record_table);
  END LOOP;
END $$;
