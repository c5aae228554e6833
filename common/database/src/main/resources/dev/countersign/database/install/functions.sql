-- Replaced by every init. These do only what must happen inside PostgreSQL.

-- Takes row images in text form, under settings that no statement can change. It does not cast a
-- row to text, because a table's owner can define that cast, and it would run as Countersign.
CREATE OR REPLACE FUNCTION countersign.capture() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO'
SET IntervalStyle = 'postgres' SET extra_float_digits = 1 SET bytea_output = 'hex'
AS $$
BEGIN
  INSERT INTO countersign_state.captured
  VALUES (pg_current_xact_id(), TG_RELID, pg_trigger_depth(), TG_NAME, textin(record_out(OLD)), textin(record_out(NEW)));
  RETURN NULL;
END $$;

-- Calls the role's own function, and returns a report for each run. With more than one run, each
-- statement is a proposal of its own: a row for table 0 parts its captures from the next one's, and
-- the first error ends the call. The statements may have changed any setting, so all are reset
-- before anything else is looked up by name.
CREATE OR REPLACE FUNCTION countersign_state.enter(job countersign_state.job, runs int) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
  invocation text;
  one countersign_state.job = job;
  report text;
  reports text[];
BEGIN
  SELECT format('SELECT countersign_sandbox.%I($1)', p.proname) INTO invocation
  FROM pg_proc p JOIN pg_roles r ON r.oid = p.proowner
  WHERE p.proname = job.role::name AND p.pronamespace = 'countersign_sandbox'::regnamespace AND p.prosecdef
    AND r.rolname = p.proname AND NOT (r.rolsuper OR r.rolbypassrls OR has_schema_privilege(r.oid, p.pronamespace, 'USAGE'));
  IF NOT FOUND THEN
    RETURN ARRAY['{"no_sandbox": true}'];
  END IF;
  IF job.tenant IS NOT NULL THEN
    INSERT INTO countersign_state.context
    VALUES (pg_current_xact_id(), job.tenant, job.workspace, job.read_workspaces, job.all_workspaces) ON CONFLICT DO NOTHING;
  END IF;
  IF job.mode IN ('plan', 'read', 'types') THEN
    SET LOCAL transaction_read_only = on;
  END IF;
  FOR i IN 1 .. runs LOOP
    IF job.tenant IS NOT NULL THEN
      -- For the user's own policies. In a list with commas, a name that has one would read as two others.
      PERFORM set_config(job.namespace || '.tenant_id', job.tenant, true),
              set_config(job.namespace || '.workspace_id', coalesce(job.workspace, ''), true),
              set_config(job.namespace || '.read_workspaces', array_to_string(
                ARRAY(SELECT w FROM unnest(job.read_workspaces) w WHERE strpos(w, ',') = 0), ','), true),
              set_config(job.namespace || '.all_workspaces', CASE WHEN job.all_workspaces THEN 'on' ELSE 'off' END, true);
    END IF;
    IF runs > 1 THEN
      one.statements := job.statements[i:i];
      one.returns_rows := job.returns_rows[i:i];
    END IF;
    EXECUTE invocation INTO report USING one;
    RESET ALL;
    SET search_path = pg_catalog, pg_temp;
    reports[i] := report;
    EXIT WHEN runs = 1 OR NOT starts_with(report, '{"results"');
    INSERT INTO countersign_state.captured VALUES (pg_current_xact_id(), 0, 0, '');
    IF pg_my_temp_schema() <> 0 THEN
      DISCARD TEMP;
    END IF;
  END LOOP;
  RETURN reports;
END $$;

-- Reads what this transaction changed. The kinds of finding:
--   report   a: the role function's report, b: the session, c: the times at which the run began and ended
--   table    number: a table that was locked for writing, detail: its root table, a: its columns,
--            b: its live capture trigger, c: why it must be refused, if it must
--   excess   a: which bound the captured rows passed; none of them is returned
--   change   number: the table, detail: the trigger depth, a: the old row, b: the new, c: the trigger
CREATE OR REPLACE FUNCTION countersign_state.measure(job countersign_state.job, reports text[])
RETURNS SETOF countersign_state.finding
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off
SET plan_cache_mode = force_generic_plan SET jit = off
AS $$
DECLARE
  this_xact xid8 = pg_current_xact_id();
  excess text;
BEGIN
  SELECT CASE WHEN count(*) > job.max_captured THEN 'rows'
              WHEN max(greatest(octet_length(c.old), octet_length(c.new))) > ${row_bytes} THEN 'row_bytes'
              WHEN sum(coalesce(octet_length(c.old), 0) + coalesce(octet_length(c.new), 0)) > ${effect_bytes} THEN 'bytes' END
  INTO excess FROM countersign_state.captured c WHERE c.xact = this_xact;

  RETURN QUERY
  WITH cleared AS (DELETE FROM countersign_state.captured c WHERE c.xact = this_xact AND job.mode <> 'dry_run')
  SELECT 'report', NULL::bigint, NULL::bigint, report,
         concat_ws(' ', this_xact, pg_backend_pid(), coalesce(inet_client_port(), 0), session_user),
         concat_ws(' ', extract(epoch FROM now()), extract(epoch FROM clock_timestamp()))
  FROM unnest(reports) report
  UNION ALL
  SELECT 'excess', NULL, NULL, excess, NULL, NULL WHERE excess IS NOT NULL
  UNION ALL
  SELECT 'table', t.oid::bigint, coalesce(pg_partition_root(t.oid)::oid, t.oid)::bigint,
         to_json(ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped
                       ORDER BY attnum))::text,
         g.tgname::text COLLATE "default",
         CASE WHEN l.mode = 'AccessExclusiveLock' THEN 'altered'
              WHEN l.mode <> 'RowExclusiveLock' AND age(g.xmin) <= 0 THEN 'altered'
              WHEN t.relkind IN ('f', 'm') THEN 'unwatched'
              WHEN cardinality(reports) > 1 AND EXISTS (
                SELECT FROM pg_trigger WHERE tgrelid = t.oid AND tgdeferrable AND tgfoid >= 16384 OFFSET 0) THEN 'defers'
              WHEN g.tgname IS NULL AND t.relkind = 'r'
                   AND (NOT current_setting('track_counts')::boolean
                        OR pg_stat_get_xact_tuples_inserted(t.oid) + pg_stat_get_xact_tuples_updated(t.oid)
                           + pg_stat_get_xact_tuples_deleted(t.oid) > 0) THEN 'unwatched' END
  FROM pg_lock_status() l
  CROSS JOIN LATERAL (SELECT oid, relkind, relpersistence, relnamespace FROM pg_class WHERE oid = l.relation OFFSET 0) t
  LEFT JOIN LATERAL (
    SELECT tgname, xmin FROM pg_trigger
    WHERE tgrelid = t.oid AND tgfoid = 'countersign.capture'::regproc AND tgtype = 29 AND tgenabled IN ('O', 'A')
    ORDER BY tgname LIMIT 1) g ON true
  WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' AND l.mode NOT IN ('AccessShareLock', 'RowShareLock')
    AND (l.relation >= 16384 OR l.relation = 'pg_largeobject'::regclass)
    AND t.relkind IN ('r', 'p', 'f', 'm') AND t.relpersistence <> 't'
    AND t.relnamespace <> 'countersign_state'::regnamespace
  UNION ALL
  (SELECT 'change', c.relation::bigint, c.depth, c.old, c.new, c.trigger_name FROM countersign_state.captured c
   WHERE c.xact = this_xact AND excess IS NULL ORDER BY c.cmin::text::bigint);

  IF job.tenant IS NOT NULL THEN
    DELETE FROM countersign_state.context WHERE xact = this_xact;
  END IF;
END $$;

-- The proposer's only way in: read-only, and always rolled back.
CREATE OR REPLACE FUNCTION countersign_state.read(job countersign_state.job) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE report text;
BEGIN
  IF (job.mode IN ('plan', 'read', 'types')) IS NOT TRUE THEN
    RAISE insufficient_privilege USING MESSAGE = 'this entrance only reads';
  END IF;
  BEGIN
    report := (countersign_state.enter(job, 1))[1];
    RAISE SQLSTATE 'CS000';
  EXCEPTION WHEN SQLSTATE 'CS000' THEN
  END;
  PERFORM pg_advisory_unlock_all();
  RESET statement_timeout;
  RETURN report;
END $$;

-- The verifier's only way to write: the findings are returned, and the writes always rolled back.
CREATE OR REPLACE FUNCTION countersign_state.dry_run(job countersign_state.job, runs int)
RETURNS SETOF countersign_state.finding
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE reports text[];
BEGIN
  BEGIN
    reports := countersign_state.enter(job, runs);
    RETURN QUERY SELECT * FROM countersign_state.measure(job, reports);
    RAISE SQLSTATE 'CS000';
  EXCEPTION WHEN SQLSTATE 'CS000' THEN
  END;
  -- Nothing was kept, so there is nothing to wait for the disk for.
  PERFORM pg_advisory_unlock_all(), set_config('synchronous_commit', 'off', true);
  DISCARD SEQUENCES;
  RESET statement_timeout;
END $$;

-- The executor's way in. It locks the proposals and all that could stop them until the transaction
-- ends. If something does stop one, the only finding is of kind 'stopped' and nothing has run.
CREATE OR REPLACE FUNCTION countersign_state.apply(
  job countersign_state.job, ids uuid[], approved_revision int, checked_policy bigint, agent_key text, heed_agent_freeze boolean)
RETURNS SETOF countersign_state.finding
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
  obstacle text = countersign_state.obstacle(ids, approved_revision, checked_policy, agent_key, heed_agent_freeze);
  reports text[];
BEGIN
  IF obstacle IS NOT NULL THEN
    RETURN NEXT ('stopped', NULL, NULL, obstacle, NULL, NULL)::countersign_state.finding;
    RETURN;
  END IF;
  reports := countersign_state.enter(job, cardinality(ids));
  RETURN QUERY SELECT * FROM countersign_state.measure(job, reports);
END $$;

-- Differs after every restart, failover and restore. PostgreSQL inlines it.
CREATE OR REPLACE FUNCTION countersign_state.incarnation() RETURNS text LANGUAGE sql STABLE
RETURN extract(epoch FROM pg_postmaster_start_time())::text || ' ' || pg_relation_filepath('countersign_state.control');

CREATE OR REPLACE FUNCTION countersign_state.obstacle(
  ids uuid[], approved_revision int, checked_policy bigint, agent_key text, heed_agent_freeze boolean) RETURNS text
LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET jit = off
AS $$
DECLARE
  obstacle text;
  locked bigint;
BEGIN
  LOCK TABLE countersign_state.control IN ROW SHARE MODE;
  SELECT min(held.reason), count(*) INTO obstacle, locked FROM (
    SELECT CASE WHEN c.diverged THEN 'diverged'
                WHEN c.compared_in <> countersign_state.incarnation() THEN 'frozen'
                WHEN p.expires_at < clock_timestamp() THEN 'expired'
                WHEN agent_key IS NOT NULL AND NOT EXISTS (
                  SELECT FROM countersign_state.credential k WHERE k.key_id = agent_key AND k.revoked_at IS NULL) THEN 'revoked'
                WHEN c.frozen OR heed_agent_freeze AND p.agent = ANY (c.frozen_agents) THEN 'frozen'
                WHEN c.policy_version <> checked_policy THEN 'policy_changed' END
    FROM countersign_state.progress p, countersign_state.control c
    WHERE p.proposal_id = ANY (ids) AND p.state = 'approved' AND p.revision = approved_revision AND c.only_row
    FOR UPDATE OF p SKIP LOCKED) held (reason);
  RETURN CASE WHEN locked = cardinality(ids) THEN obstacle ELSE 'taken' END;
END $$;

CREATE OR REPLACE FUNCTION countersign_state.record_rows(id uuid, changes json) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
AS $$
BEGIN
  INSERT INTO countersign.row_change (proposal_id, ordinal, "table", operation, key, old, new, changed, set_at_commit,
                                      side_effect, by_trigger, trigger_columns, key_hash, new_key_hash)
  SELECT id, * FROM json_to_recordset(changes) AS (
    ordinal int, "table" text, operation text, key json, old json, new json, changed json, set_at_commit json,
    side_effect boolean, by_trigger boolean, trigger_columns json, key_hash bigint, new_key_hash bigint);
END $$;

-- Writes each outcome, and after it its first rows, in the transaction that made the writes: the
-- lateral join asks for one outcome at a time. It leaves nothing of the agent's in the session, for a
-- held cursor would run at COMMIT, unmeasured.
CREATE OR REPLACE FUNCTION countersign_state.conclude(
  ids uuid[], approved_revision int, effects text[], results text[], changes text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off
SET plan_cache_mode = force_generic_plan SET jit = off
AS $$
BEGIN
  WITH previews AS (DELETE FROM countersign_state.preview WHERE proposal_id = ANY (ids)),
  closed AS (DELETE FROM countersign_state.progress WHERE proposal_id = ANY (ids)),
  ended AS (
    INSERT INTO countersign.outcome (proposal_id, revision, state, effect, results)
    SELECT given.id, approved_revision, 'committed', given.effect::json, given.result::json
    FROM unnest(ids, effects, conclude.results) given (id, effect, result)
    RETURNING proposal_id)
  INSERT INTO countersign.row_change (proposal_id, ordinal, "table", operation, key, old, new, changed, set_at_commit,
                                      side_effect, by_trigger, trigger_columns, key_hash, new_key_hash)
  SELECT * FROM ended CROSS JOIN LATERAL json_to_recordset(changes[array_position(ids, ended.proposal_id)]::json) AS (
    ordinal int, "table" text, operation text, key json, old json, new json, changed json, set_at_commit json,
    side_effect boolean, by_trigger boolean, trigger_columns json, key_hash bigint, new_key_hash bigint);
  PERFORM pg_advisory_unlock_all();
  EXECUTE 'CLOSE ALL; DISCARD TEMP; DISCARD SEQUENCES; UNLISTEN *';
END $$;

-- For `audit reconcile`: puts back a proposal that only the log still has, so that its key stays used.
-- If a retry has taken the key meanwhile, it comes back without one, and so can still be given an outcome.
CREATE OR REPLACE FUNCTION countersign_state.restore_lost(logged json) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
  INSERT INTO countersign.proposal
    (id, agent, key_id, tenant, workspace, read_workspaces, on_behalf_of, statements, intent, idempotency_key, undoes)
  SELECT id, agent, key_id, tenant, workspace, read_workspaces, on_behalf_of, statements, intent,
         CASE WHEN NOT EXISTS (
           SELECT FROM countersign.proposal p WHERE p.idempotency_key = lost.idempotency_key AND p.agent = lost.agent
           AND (p.tenant, p.workspace) IS NOT DISTINCT FROM (lost.tenant, lost.workspace)) THEN idempotency_key END,
         undoes
  FROM json_populate_record(NULL::countersign.proposal, logged) lost
  WHERE (SELECT diverged FROM countersign_state.control)
  ON CONFLICT DO NOTHING
$$;

-- For `audit reconcile`: ends a proposal whose start or end the database lost, so that it cannot run again.
CREATE OR REPLACE FUNCTION countersign_state.close_lost(lost uuid, logged_state text) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
  WITH closed AS (
    DELETE FROM countersign_state.progress WHERE proposal_id = lost AND (SELECT diverged FROM countersign_state.control)
    RETURNING revision)
  INSERT INTO countersign.outcome (proposal_id, revision, state, results, problem)
  SELECT id, coalesce((SELECT revision FROM closed), 1), 'failed', '[]', json_build_object(
    'reason', 'history_diverged',
    'message', 'The database was restored to an earlier moment. In the audit log this proposal '
               || coalesce('had ended as ' || logged_state, 'was still open') || '.',
    'hint', 'Read the rows as they are now. If the change is still needed, propose it with a new idempotency_key.')
  FROM countersign.proposal WHERE id = lost AND (SELECT diverged FROM countersign_state.control)
  ON CONFLICT DO NOTHING
$$;
