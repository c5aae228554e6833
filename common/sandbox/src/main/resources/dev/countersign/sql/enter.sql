-- Replaced by every init. The one caller of the roles' sandbox functions.

-- This session's statistics counters for each table. A rollback does not take them back.
CREATE OR REPLACE FUNCTION countersign_state.table_counters(tables oid[]) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off
AS $$
BEGIN
  RETURN (SELECT jsonb_object_agg(t::text, jsonb_build_object(
    'used', (SELECT sum(pg_stat_get_xact_numscans(part) + pg_stat_get_xact_blocks_fetched(part) + pg_stat_get_xact_tuples_inserted(part))
             FROM (SELECT t UNION ALL SELECT indexrelid FROM pg_index WHERE indrelid = t) parts (part)),
    'updated', pg_stat_get_xact_tuples_updated(t),
    'deleted', pg_stat_get_xact_tuples_deleted(t))) FROM unnest(tables) t);
END $$;

-- For each counter, the tables on which it has moved since `earlier`. Without track_counts that is all of them.
CREATE OR REPLACE FUNCTION countersign_state.table_activity(tables oid[], earlier jsonb) RETURNS json
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE latest jsonb = countersign_state.table_counters(tables);
BEGIN
  RETURN (SELECT json_object_agg(counter, ARRAY(
    SELECT t::bigint FROM unnest(tables) t
    WHERE latest -> t::text -> counter <> earlier -> t::text -> counter OR NOT current_setting('track_counts')::boolean))
    FROM unnest('{used,updated,deleted}'::text[]) counter);
END $$;

-- Calls the role's own function, and returns a report for each run. With more than one run, each
-- statement is a read or a proposal of its own: a row for table 0 parts its captures from the next one's, and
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
  counters jsonb;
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
  IF job.draws IS NOT NULL THEN
    PERFORM countersign_state.hand_draws(job.draws);
  END IF;
  IF job.mode IN ('plan', 'read', 'types') THEN
    SET LOCAL transaction_read_only = on;
  ELSE
    PERFORM setval('countersign_state.write_allowance', job.max_captured);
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
    IF job.counted_tables <> '{}' THEN
      counters := countersign_state.table_counters(job.counted_tables);
    END IF;
    IF job.triggers_off THEN
      -- The capture triggers are enabled always, so they still fire.
      SET LOCAL session_replication_role = replica;
    END IF;
    EXECUTE invocation INTO report USING one;
    RESET ALL;
    SET search_path = pg_catalog, pg_temp;
    IF counters IS NOT NULL THEN
      report := left(report, -1) || ',"activity":' || countersign_state.table_activity(job.counted_tables, counters)::text || '}';
    END IF;
    reports[i] := report;
    EXIT WHEN runs = 1 OR NOT starts_with(report, '{"results"');
    CONTINUE WHEN job.mode = 'read';
    INSERT INTO countersign_state.captured VALUES (pg_current_xact_id(), 0, 0, '');
    IF pg_my_temp_schema() <> 0 THEN
      DISCARD TEMP;
    END IF;
  END LOOP;
  RETURN reports;
END $$;
