-- What changes, and is never published.

-- One row. A commit holds ROW SHARE on this table; freezing, revoking and changing the policy take
-- EXCLUSIVE, so none of them can happen between a commit's checks and its COMMIT.
CREATE TABLE countersign_state.control (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  schema_version int NOT NULL,
  policy_version bigint NOT NULL DEFAULT 0,
  frozen boolean NOT NULL DEFAULT false,
  frozen_agents text[] NOT NULL DEFAULT '{}',
  diverged boolean NOT NULL DEFAULT false,
  -- The incarnation() in which the auditor last compared the log with the records. In any other,
  -- this may be a restored copy, and commits wait. NULL until an auditor has run.
  compared_in text);
INSERT INTO countersign_state.control (schema_version) VALUES (0);

-- One row: how far the audit topic had come, which record_ids it had, and how far the slot was confirmed.
CREATE TABLE countersign_state.audit_position (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  seq bigint NOT NULL,
  hash text NOT NULL,
  topic_offset bigint NOT NULL,
  logged int8multirange NOT NULL,
  lsn bigint);

CREATE TABLE countersign_state.policy (
  version bigint PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT clock_timestamp(),
  document json NOT NULL);

-- One row for each open proposal. The transaction that writes the outcome deletes it, so the table
-- stays small however long the history grows.
CREATE TABLE countersign_state.progress (
  proposal_id uuid PRIMARY KEY,
  lane text NOT NULL,
  agent text NOT NULL,
  bytes int NOT NULL,
  state text NOT NULL DEFAULT 'received',
  revision int NOT NULL DEFAULT 1,
  attempts int NOT NULL DEFAULT 0,
  misses int NOT NULL DEFAULT 0,
  cause text,
  expires_at timestamptz,
  touched_at timestamptz NOT NULL DEFAULT clock_timestamp())
WITH (fillfactor = 50, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000, vacuum_truncate = false);
CREATE INDEX progress_lane ON countersign_state.progress (lane);

-- A dry run's changes, in parts. Part 0 also has the seal, which reproduces the digest.
CREATE TABLE countersign_state.preview (
  proposal_id uuid,
  revision int,
  part int,
  first_ordinal int NOT NULL,
  changes json NOT NULL,
  seal json,
  PRIMARY KEY (proposal_id, revision, part))
WITH (vacuum_truncate = false);

CREATE TABLE countersign_state.credential (
  key_id text PRIMARY KEY,
  kind text NOT NULL CHECK (kind IN ('agent', 'reviewer')),
  name text NOT NULL,
  tenant text,
  workspace text,
  read_workspaces text[] NOT NULL DEFAULT '{}',
  on_behalf_of text,
  groups text[] NOT NULL DEFAULT '{}',
  see_pii boolean NOT NULL DEFAULT false,
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  revoked_at timestamptz);

-- Rotation adds a row and gives the earlier ones an end.
CREATE TABLE countersign_state.credential_secret (
  token_hash text PRIMARY KEY,
  key_id text NOT NULL REFERENCES countersign_state.credential,
  signing_key text,
  valid_until timestamptz);
CREATE INDEX credential_secret_key ON countersign_state.credential_secret (key_id);

-- attribute is '' for the table itself.
CREATE TABLE countersign_state.annotation (
  relation text,
  attribute text,
  value jsonb NOT NULL,
  PRIMARY KEY (relation, attribute));

-- A budget is spent with its row here locked.
CREATE TABLE countersign_state.budget (scope text PRIMARY KEY);
CREATE TABLE countersign_state.budget_spend (
  scope text NOT NULL,
  at timestamptz NOT NULL DEFAULT clock_timestamp(),
  rows bigint NOT NULL,
  amount numeric NOT NULL);
-- Without this, a user's publication of all tables would forbid deleting from it.
ALTER TABLE countersign_state.budget_spend REPLICA IDENTITY FULL;
CREATE INDEX budget_spend_window ON countersign_state.budget_spend (scope, at);

-- Whose walls hold in a transaction. The agent's role cannot write here, so SQL cannot steer it.
CREATE UNLOGGED TABLE countersign_state.context (
  xact xid8 PRIMARY KEY,
  tenant text NOT NULL,
  workspace text,
  read_workspaces text[] NOT NULL,
  all_workspaces boolean NOT NULL)
WITH (vacuum_truncate = false);

-- What the capture triggers saw. No row outlives its transaction.
CREATE UNLOGGED TABLE countersign_state.captured (
  xact xid8 NOT NULL,
  relation oid NOT NULL,
  depth int NOT NULL,
  trigger_name text NOT NULL,
  old text,
  new text)
WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000, vacuum_truncate = false);
CREATE INDEX captured_xact ON countersign_state.captured (xact);

-- What to run in the sandbox, as whom, and within which bounds.
CREATE TYPE countersign_state.job AS (
  role text,
  mode text,
  statements text[],
  returns_rows boolean[],
  max_cost float8,
  max_plan_rows float8,
  max_result_rows int,
  max_result_bytes int,
  max_captured bigint,
  search_path text,
  time_zone text,
  lock_timeout text,
  namespace text,
  tenant text,
  workspace text,
  read_workspaces text[],
  all_workspaces boolean);

-- One line of what a run found; functions.sql lists the kinds.
CREATE TYPE countersign_state.finding AS (kind text, number bigint, detail bigint, a text, b text, c text);
