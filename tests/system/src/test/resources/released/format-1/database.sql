SET default_transaction_read_only = off;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
CREATE ROLE countersign_format1_owner;
ALTER ROLE countersign_format1_owner WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB NOLOGIN NOREPLICATION NOBYPASSRLS;
CREATE ROLE countersign_svc_format1_auditor;
ALTER ROLE countersign_svc_format1_auditor WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN REPLICATION NOBYPASSRLS;
CREATE ROLE countersign_svc_format1_executor;
ALTER ROLE countersign_svc_format1_executor WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS;
CREATE ROLE countersign_svc_format1_operator;
ALTER ROLE countersign_svc_format1_operator WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS;
CREATE ROLE countersign_svc_format1_proposer;
ALTER ROLE countersign_svc_format1_proposer WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS;
CREATE ROLE countersign_svc_format1_reviewer;
ALTER ROLE countersign_svc_format1_reviewer WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS;
CREATE ROLE countersign_svc_format1_verifier;
ALTER ROLE countersign_svc_format1_verifier WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS;
CREATE ROLE format1_clerk;
ALTER ROLE format1_clerk WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB NOLOGIN NOREPLICATION NOBYPASSRLS;
ALTER ROLE countersign_svc_format1_auditor SET client_connection_check_interval TO '1s';
ALTER ROLE countersign_svc_format1_executor SET client_connection_check_interval TO '1s';
ALTER ROLE countersign_svc_format1_executor SET temp_file_limit TO '1GB';
ALTER ROLE countersign_svc_format1_operator SET client_connection_check_interval TO '1s';
ALTER ROLE countersign_svc_format1_operator SET temp_file_limit TO '1GB';
ALTER ROLE countersign_svc_format1_proposer SET client_connection_check_interval TO '1s';
ALTER ROLE countersign_svc_format1_proposer SET temp_file_limit TO '1GB';
ALTER ROLE countersign_svc_format1_reviewer SET client_connection_check_interval TO '1s';
ALTER ROLE countersign_svc_format1_reviewer SET temp_file_limit TO '1GB';
ALTER ROLE countersign_svc_format1_verifier SET client_connection_check_interval TO '1s';
ALTER ROLE countersign_svc_format1_verifier SET temp_file_limit TO '1GB';
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA countersign;
ALTER SCHEMA countersign OWNER TO countersign_format1_owner;
CREATE SCHEMA countersign_sandbox;
ALTER SCHEMA countersign_sandbox OWNER TO countersign_format1_owner;
CREATE SCHEMA countersign_state;
ALTER SCHEMA countersign_state OWNER TO countersign_format1_owner;
CREATE TYPE countersign_state.finding AS (
	kind text,
	number bigint,
	detail bigint,
	a text,
	b text,
	c text
);
ALTER TYPE countersign_state.finding OWNER TO countersign_format1_owner;
CREATE TYPE countersign_state.job AS (
	role text,
	mode text,
	statements text[],
	returns_rows boolean[],
	max_cost double precision,
	max_plan_rows double precision,
	max_result_rows integer,
	max_result_bytes integer,
	max_captured bigint,
	search_path text,
	time_zone text,
	lock_timeout text,
	namespace text,
	tenant text,
	workspace text,
	read_workspaces text[],
	all_workspaces boolean
);
ALTER TYPE countersign_state.job OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign.agent_all_workspaces() RETURNS boolean
    LANGUAGE plpgsql STABLE SECURITY DEFINER PARALLEL RESTRICTED
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
      DECLARE this_xact xid8 = pg_current_xact_id_if_assigned();
      BEGIN
        IF this_xact IS NULL THEN
          RETURN NULL;
        END IF;
        RETURN (SELECT c.all_workspaces FROM countersign_state.context c WHERE c.xact = this_xact);
      END $$;
ALTER FUNCTION countersign.agent_all_workspaces() OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign.agent_read_workspaces() RETURNS text[]
    LANGUAGE plpgsql STABLE SECURITY DEFINER PARALLEL RESTRICTED
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
      DECLARE this_xact xid8 = pg_current_xact_id_if_assigned();
      BEGIN
        IF this_xact IS NULL THEN
          RETURN NULL;
        END IF;
        RETURN (SELECT c.read_workspaces FROM countersign_state.context c WHERE c.xact = this_xact);
      END $$;
ALTER FUNCTION countersign.agent_read_workspaces() OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign.agent_tenant() RETURNS text
    LANGUAGE plpgsql STABLE SECURITY DEFINER PARALLEL RESTRICTED
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
      DECLARE this_xact xid8 = pg_current_xact_id_if_assigned();
      BEGIN
        IF this_xact IS NULL THEN
          RETURN NULL;
        END IF;
        RETURN (SELECT c.tenant FROM countersign_state.context c WHERE c.xact = this_xact);
      END $$;
ALTER FUNCTION countersign.agent_tenant() OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign.agent_workspace() RETURNS text
    LANGUAGE plpgsql STABLE SECURITY DEFINER PARALLEL RESTRICTED
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
      DECLARE this_xact xid8 = pg_current_xact_id_if_assigned();
      BEGIN
        IF this_xact IS NULL THEN
          RETURN NULL;
        END IF;
        RETURN (SELECT c.workspace FROM countersign_state.context c WHERE c.xact = this_xact);
      END $$;
ALTER FUNCTION countersign.agent_workspace() OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign.capture() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '1'
    SET bytea_output TO 'hex'
    AS $$
BEGIN
  INSERT INTO countersign_state.captured
  VALUES (pg_current_xact_id(), TG_RELID, pg_trigger_depth(), TG_NAME, textin(record_out(OLD)), textin(record_out(NEW)));
  RETURN NULL;
END $$;
ALTER FUNCTION countersign.capture() OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign.in_sandbox() RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    AS $$ BEGIN RETURN pg_catalog.starts_with(session_user::pg_catalog.text, 'countersign_svc_'); END $$;
ALTER FUNCTION countersign.in_sandbox() OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign.integer_key(key text) RETURNS bigint
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN
  IF key !~ '^[+-]?[0-9]{1,30}$' THEN
    RETURN NULL;
  ELSIF key::numeric NOT BETWEEN -9223372036854775808 AND 9223372036854775807 THEN
    RETURN NULL;
  END IF;
  RETURN key::bigint;
END $_$;
ALTER FUNCTION countersign.integer_key(key text) OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign.integer_keys(keys text[]) RETURNS bigint[]
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$ BEGIN RETURN ARRAY(SELECT countersign.integer_key(key) FROM unnest(keys) key); END $$;
ALTER FUNCTION countersign.integer_keys(keys text[]) OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign.readable_workspaces(active text, listed text) RETURNS text[]
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$ BEGIN RETURN array_remove(regexp_split_to_array(btrim(listed), ' *, *') || active, ''); END $$;
ALTER FUNCTION countersign.readable_workspaces(active text, listed text) OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign.refuse_edit() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  RAISE insufficient_privilege USING MESSAGE = 'Countersign''s records are append-only';
END $$;
ALTER FUNCTION countersign.refuse_edit() OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign.uuid_key(key text) RETURNS uuid
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE digits text = translate(key, '{-}', '');
BEGIN
  IF digits !~ '^[0-9a-fA-F]{32}$' THEN
    RETURN NULL;
  END IF;
  RETURN digits::uuid;
END $_$;
ALTER FUNCTION countersign.uuid_key(key text) OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign.uuid_keys(keys text[]) RETURNS uuid[]
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$ BEGIN RETURN ARRAY(SELECT countersign.uuid_key(key) FROM unnest(keys) key); END $$;
ALTER FUNCTION countersign.uuid_keys(keys text[]) OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign_sandbox.format1_clerk(job countersign_state.job) RETURNS text
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
  n int;
  results text[];
  plan jsonb;
  plan_cost float8;
  plan_rows float8;
  result_row record;
  line text;
  lines text[];
  first_row text;
  row_count bigint;
  bytes bigint = 0;
BEGIN
  line := pg_catalog.set_config('TimeZone', job.time_zone, true) || pg_catalog.set_config('lock_timeout', job.lock_timeout, true)
       || pg_catalog.set_config('standard_conforming_strings', 'on', true) || pg_catalog.set_config('search_path', job.search_path, true);
  FOR i IN 1 .. pg_catalog.cardinality(job.statements) LOOP
    n := i;
    IF job.mode = 'types' THEN
      EXECUTE 'PREPARE countersign_types AS ' || job.statements[i];
      SELECT pg_catalog.json_agg(t.typcategory = 'A' ORDER BY p.position) INTO line
      FROM pg_catalog.pg_prepared_statements s, pg_catalog.unnest(s.parameter_types) WITH ORDINALITY p(type, position), pg_catalog.pg_type t
      WHERE s.name = 'countersign_types' AND t.oid = p.type;
      EXECUTE 'DEALLOCATE countersign_types';
      RETURN '{"array_parameters":' || line || '}';
    END IF;
    IF job.mode NOT IN ('commit', 'ddl') THEN
      -- A cursor takes only one statement, so this also refuses a stacked one.
      FOR plan IN EXECUTE 'EXPLAIN (FORMAT JSON) ' || job.statements[i] LOOP END LOOP;
      plan_cost := (plan #> '{0,Plan,Total Cost}')::float8;
      plan_rows := coalesce(pg_catalog.jsonb_path_query_first(plan,
        '$[0].Plan ? (@."Node Type" == "ModifyTable").Plans[*] ? (@."Parent Relationship" == "Outer")."Plan Rows"'),
        plan #> '{0,Plan,Plan Rows}')::float8;
      IF job.mode = 'plan' OR plan_cost > job.max_cost OR plan_rows > job.max_plan_rows THEN
        RETURN pg_catalog.json_build_object('statement', n, 'plan', plan, 'cost', plan_cost, 'rows', plan_rows);
      END IF;
    END IF;
    IF job.returns_rows[i] THEN
      row_count := 0;
      lines := '{}';
      first_row := NULL;
      FOR result_row IN EXECUTE job.statements[i] LOOP
        row_count := row_count + 1;
        IF row_count <= job.max_result_rows AND bytes <= job.max_result_bytes THEN
          PERFORM pg_catalog.set_config('TimeZone', 'UTC', true) WHERE job.time_zone <> 'UTC';
          line := result_row::text;
          PERFORM pg_catalog.set_config('TimeZone', job.time_zone, true) WHERE job.time_zone <> 'UTC';
          bytes := bytes + pg_catalog.octet_length(line);
          IF bytes <= job.max_result_bytes THEN
            lines := lines || line;
            first_row := coalesce(first_row, pg_catalog.row_to_json(result_row)::text);
            CONTINUE;
          END IF;
        END IF;
        EXIT WHEN job.mode = 'read';
      END LOOP;
      IF job.mode = 'read' AND first_row IS NULL THEN
        -- A row of NULLs, for the names of the columns.
        EXECUTE 'SELECT q.* FROM (SELECT) one LEFT JOIN (' || job.statements[i] || E'\n) q ON false' INTO result_row;
        first_row := pg_catalog.row_to_json(result_row);
      END IF;
      results := results || pg_catalog.json_build_object('row_count', row_count, 'first_row', first_row, 'lines', lines)::text;
    ELSE
      EXECUTE job.statements[i];
      GET DIAGNOSTICS row_count = ROW_COUNT;
      results := results || ('{"row_count":' || row_count::text || '}');
    END IF;
  END LOOP;
  IF job.mode = 'read' THEN
    RETURN pg_catalog.json_build_object('results', ('[' || results[1] || ']')::json, 'plan', plan, 'cost', plan_cost, 'rows', plan_rows);
  END IF;
  -- Deferred triggers must run here, as the role, and before the effect is measured.
  n := NULL;
  SET CONSTRAINTS ALL IMMEDIATE;
  RETURN '{"results":[' || pg_catalog.array_to_string(results, ',') || ']}';
EXCEPTION WHEN OTHERS OR query_canceled OR assert_failure THEN
  GET STACKED DIAGNOSTICS line = SCHEMA_NAME, first_row = TABLE_NAME;
  IF job.mode = 'types' AND EXISTS (SELECT FROM pg_catalog.pg_prepared_statements WHERE name = 'countersign_types') THEN
    EXECUTE 'DEALLOCATE countersign_types';
  END IF;
  RETURN pg_catalog.json_build_object('statement', n, 'error', pg_catalog.json_build_object(
    'sqlstate', SQLSTATE, 'message', pg_catalog.left(SQLERRM, 1000), 'schema', nullif(line, ''), 'table', nullif(first_row, '')));
END $_$;
ALTER FUNCTION countersign_sandbox.format1_clerk(job countersign_state.job) OWNER TO format1_clerk;
CREATE FUNCTION countersign_state.apply(job countersign_state.job, ids uuid[], approved_revision integer, checked_policy bigint, agent_key text, heed_agent_freeze boolean) RETURNS SETOF countersign_state.finding
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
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
ALTER FUNCTION countersign_state.apply(job countersign_state.job, ids uuid[], approved_revision integer, checked_policy bigint, agent_key text, heed_agent_freeze boolean) OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign_state.close_lost(lost uuid, logged_state text) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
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
ALTER FUNCTION countersign_state.close_lost(lost uuid, logged_state text) OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign_state.conclude(ids uuid[], approved_revision integer, effects text[], results text[], changes text[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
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
ALTER FUNCTION countersign_state.conclude(ids uuid[], approved_revision integer, effects text[], results text[], changes text[]) OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign_state.dry_run(job countersign_state.job, runs integer) RETURNS SETOF countersign_state.finding
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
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
ALTER FUNCTION countersign_state.dry_run(job countersign_state.job, runs integer) OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign_state.enter(job countersign_state.job, runs integer) RETURNS text[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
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
END $_$;
ALTER FUNCTION countersign_state.enter(job countersign_state.job, runs integer) OWNER TO countersign_format1_owner;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE countersign_state.control (
    only_row boolean DEFAULT true NOT NULL,
    schema_version integer NOT NULL,
    policy_version bigint DEFAULT 0 NOT NULL,
    frozen boolean DEFAULT false NOT NULL,
    frozen_agents text[] DEFAULT '{}'::text[] NOT NULL,
    diverged boolean DEFAULT false NOT NULL,
    compared_in text,
    CONSTRAINT control_only_row_check CHECK (only_row)
);
ALTER TABLE countersign_state.control OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign_state.incarnation() RETURNS text
    LANGUAGE sql STABLE
    RETURN (((EXTRACT(epoch FROM pg_postmaster_start_time()))::text || ' '::text) || pg_relation_filepath('countersign_state.control'::regclass));
ALTER FUNCTION countersign_state.incarnation() OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign_state.measure(job countersign_state.job, reports text[]) RETURNS SETOF countersign_state.finding
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
DECLARE
  this_xact xid8 = pg_current_xact_id();
  excess text;
BEGIN
  SELECT CASE WHEN count(*) > job.max_captured THEN 'rows'
              WHEN max(greatest(octet_length(c.old), octet_length(c.new))) > 4194304 THEN 'row_bytes'
              WHEN sum(coalesce(octet_length(c.old), 0) + coalesce(octet_length(c.new), 0)) > 67108864 THEN 'bytes' END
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
ALTER FUNCTION countersign_state.measure(job countersign_state.job, reports text[]) OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign_state.obstacle(ids uuid[], approved_revision integer, checked_policy bigint, agent_key text, heed_agent_freeze boolean) RETURNS text
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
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
ALTER FUNCTION countersign_state.obstacle(ids uuid[], approved_revision integer, checked_policy bigint, agent_key text, heed_agent_freeze boolean) OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign_state.queue_deliveries() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET jit TO 'off'
    AS $$
BEGIN
  IF TG_OP = 'INSERT' OR OLD.state <> NEW.state THEN
    INSERT INTO countersign_state.delivery (webhook, proposal_id, revision, state)
    SELECT w.id, NEW.proposal_id, NEW.revision, NEW.state FROM countersign_state.webhook w WHERE NEW.state = ANY (w.states);
  END IF;
  RETURN NULL;
END $$;
ALTER FUNCTION countersign_state.queue_deliveries() OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign_state.read(job countersign_state.job) RETURNS text
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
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
ALTER FUNCTION countersign_state.read(job countersign_state.job) OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign_state.record_rows(id uuid, changes json) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
  INSERT INTO countersign.row_change (proposal_id, ordinal, "table", operation, key, old, new, changed, set_at_commit,
                                      side_effect, by_trigger, trigger_columns, key_hash, new_key_hash)
  SELECT id, * FROM json_to_recordset(changes) AS (
    ordinal int, "table" text, operation text, key json, old json, new json, changed json, set_at_commit json,
    side_effect boolean, by_trigger boolean, trigger_columns json, key_hash bigint, new_key_hash bigint);
END $$;
ALTER FUNCTION countersign_state.record_rows(id uuid, changes json) OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign_state.restore_lost(logged json) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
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
ALTER FUNCTION countersign_state.restore_lost(logged json) OWNER TO countersign_format1_owner;
CREATE FUNCTION countersign_state.subscribe(webhooks json) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET lock_timeout TO '500ms'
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
ALTER FUNCTION countersign_state.subscribe(webhooks json) OWNER TO countersign_format1_owner;
CREATE FUNCTION public.touch() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN NEW.touched := now(); RETURN NEW; END $$;
ALTER FUNCTION public.touch() OWNER TO postgres;
CREATE SEQUENCE countersign.record_id
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE countersign.record_id OWNER TO countersign_format1_owner;
CREATE TABLE countersign.admin_event (
    record_id bigint DEFAULT nextval('countersign.record_id'::regclass) NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    recorded_by text DEFAULT SESSION_USER NOT NULL,
    action text NOT NULL,
    actor text NOT NULL,
    detail json NOT NULL
);
ALTER TABLE countersign.admin_event OWNER TO countersign_format1_owner;
CREATE TABLE countersign.decision (
    record_id bigint DEFAULT nextval('countersign.record_id'::regclass) NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    recorded_by text DEFAULT SESSION_USER NOT NULL,
    proposal_id uuid NOT NULL,
    revision integer NOT NULL,
    by text NOT NULL,
    decision text NOT NULL,
    digest text,
    binding text,
    comment text,
    groups json NOT NULL,
    key_id text,
    CONSTRAINT only_the_reviewer_speaks_for_a_person CHECK (((by !~~ 'rule:%'::text) = (recorded_by ~~ '%reviewer'::text)))
);
ALTER TABLE countersign.decision OWNER TO countersign_format1_owner;
CREATE TABLE countersign.outcome (
    record_id bigint DEFAULT nextval('countersign.record_id'::regclass) NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    recorded_by text DEFAULT SESSION_USER NOT NULL,
    proposal_id uuid NOT NULL,
    revision integer NOT NULL,
    state text NOT NULL,
    by text,
    effect json,
    results json NOT NULL,
    problem json,
    CONSTRAINT only_the_executor_commits CHECK (((state <> 'committed'::text) OR (recorded_by ~~ '%executor'::text)))
);
ALTER TABLE countersign.outcome OWNER TO countersign_format1_owner;
CREATE TABLE countersign.proposal (
    record_id bigint DEFAULT nextval('countersign.record_id'::regclass) NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    recorded_by text DEFAULT SESSION_USER NOT NULL,
    id uuid NOT NULL,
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
    CONSTRAINT only_the_reviewer_speaks_for_a_person CHECK (((requested_by IS NULL) OR (recorded_by ~~ '%reviewer'::text)))
);
ALTER TABLE countersign.proposal OWNER TO countersign_format1_owner;
CREATE TABLE countersign.row_change (
    record_id bigint DEFAULT nextval('countersign.record_id'::regclass) NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    recorded_by text DEFAULT SESSION_USER NOT NULL,
    proposal_id uuid NOT NULL,
    ordinal integer NOT NULL,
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
    key_hash bigint,
    new_key_hash bigint
);
ALTER TABLE countersign.row_change OWNER TO countersign_format1_owner;
CREATE TABLE countersign.statement_check (
    record_id bigint DEFAULT nextval('countersign.record_id'::regclass) NOT NULL,
    "timestamp" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    recorded_by text DEFAULT SESSION_USER NOT NULL,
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
    catalog_version text NOT NULL
);
ALTER TABLE countersign.statement_check OWNER TO countersign_format1_owner;
CREATE TABLE countersign.verification (
    record_id bigint DEFAULT nextval('countersign.record_id'::regclass) NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    recorded_by text DEFAULT SESSION_USER NOT NULL,
    proposal_id uuid NOT NULL,
    revision integer NOT NULL,
    verdict text NOT NULL,
    policy_version bigint NOT NULL,
    cause text,
    effect json,
    review json,
    results json NOT NULL,
    problem json,
    expires_at timestamp with time zone
);
ALTER TABLE countersign.verification OWNER TO countersign_format1_owner;
CREATE TABLE countersign_state.annotation (
    relation text NOT NULL,
    attribute text NOT NULL,
    value jsonb NOT NULL,
    object regclass,
    object_oid oid,
    attnum smallint,
    siblings text[] DEFAULT '{}'::text[] NOT NULL
);
ALTER TABLE countersign_state.annotation OWNER TO countersign_format1_owner;
CREATE TABLE countersign_state.audit_position (
    only_row boolean DEFAULT true NOT NULL,
    seq bigint NOT NULL,
    hash text NOT NULL,
    topic_offset bigint NOT NULL,
    logged int8multirange NOT NULL,
    lsn bigint,
    CONSTRAINT audit_position_only_row_check CHECK (only_row)
);
ALTER TABLE countersign_state.audit_position OWNER TO countersign_format1_owner;
CREATE TABLE countersign_state.budget (
    scope text NOT NULL
);
ALTER TABLE countersign_state.budget OWNER TO countersign_format1_owner;
CREATE TABLE countersign_state.budget_spend (
    scope text NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    rows bigint NOT NULL,
    amount numeric NOT NULL
);
ALTER TABLE ONLY countersign_state.budget_spend REPLICA IDENTITY FULL;
ALTER TABLE countersign_state.budget_spend OWNER TO countersign_format1_owner;
CREATE UNLOGGED TABLE countersign_state.captured (
    xact xid8 NOT NULL,
    relation oid NOT NULL,
    depth integer NOT NULL,
    trigger_name text NOT NULL,
    old text,
    new text
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='2000', vacuum_truncate='false');
ALTER TABLE countersign_state.captured OWNER TO countersign_format1_owner;
CREATE UNLOGGED TABLE countersign_state.context (
    xact xid8 NOT NULL,
    tenant text NOT NULL,
    workspace text,
    read_workspaces text[] NOT NULL,
    all_workspaces boolean NOT NULL
)
WITH (vacuum_truncate='false');
ALTER TABLE countersign_state.context OWNER TO countersign_format1_owner;
CREATE TABLE countersign_state.credential (
    key_id text NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    tenant text,
    workspace text,
    read_workspaces text[] DEFAULT '{}'::text[] NOT NULL,
    on_behalf_of text,
    groups text[] DEFAULT '{}'::text[] NOT NULL,
    see_pii boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT credential_kind_check CHECK ((kind = ANY (ARRAY['agent'::text, 'reviewer'::text])))
);
ALTER TABLE countersign_state.credential OWNER TO countersign_format1_owner;
CREATE TABLE countersign_state.credential_secret (
    token_hash text NOT NULL,
    key_id text NOT NULL,
    signing_key text,
    valid_until timestamp with time zone
);
ALTER TABLE countersign_state.credential_secret OWNER TO countersign_format1_owner;
CREATE TABLE countersign_state.delivery (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    webhook text NOT NULL,
    proposal_id uuid NOT NULL,
    revision integer NOT NULL,
    state text NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
)
WITH (vacuum_truncate='false');
ALTER TABLE countersign_state.delivery OWNER TO countersign_format1_owner;
CREATE TABLE countersign_state.policy (
    version bigint NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    document json NOT NULL
);
ALTER TABLE countersign_state.policy OWNER TO countersign_format1_owner;
CREATE TABLE countersign_state.preview (
    proposal_id uuid NOT NULL,
    revision integer NOT NULL,
    part integer NOT NULL,
    first_ordinal integer NOT NULL,
    changes json NOT NULL,
    seal json
)
WITH (vacuum_truncate='false');
ALTER TABLE countersign_state.preview OWNER TO countersign_format1_owner;
CREATE TABLE countersign_state.progress (
    proposal_id uuid NOT NULL,
    lane text NOT NULL,
    agent text NOT NULL,
    bytes integer NOT NULL,
    state text DEFAULT 'received'::text NOT NULL,
    revision integer DEFAULT 1 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    misses integer DEFAULT 0 NOT NULL,
    cause text,
    expires_at timestamp with time zone,
    touched_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
)
WITH (fillfactor='50', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='2000', vacuum_truncate='false');
ALTER TABLE countersign_state.progress OWNER TO countersign_format1_owner;
CREATE TABLE countersign_state.session (
    secret_hash text NOT NULL,
    key_id text,
    name text,
    tenant text,
    groups text[],
    expires_at timestamp with time zone NOT NULL,
    CONSTRAINT session_check CHECK (((key_id IS NULL) <> (name IS NULL)))
);
ALTER TABLE countersign_state.session OWNER TO countersign_format1_owner;
CREATE TABLE countersign_state.sign_in_link (
    code_hash text NOT NULL,
    key_id text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
ALTER TABLE countersign_state.sign_in_link OWNER TO countersign_format1_owner;
CREATE TABLE countersign_state.webhook (
    id text NOT NULL,
    states text[] NOT NULL
);
ALTER TABLE countersign_state.webhook OWNER TO countersign_format1_owner;
CREATE TABLE public.fine (
    loan_id bigint NOT NULL,
    amount numeric(6,2) NOT NULL
);
ALTER TABLE public.fine OWNER TO postgres;
CREATE TABLE public.loan (
    id bigint NOT NULL,
    member_id integer NOT NULL,
    title text NOT NULL,
    slip uuid DEFAULT gen_random_uuid() NOT NULL,
    lent_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.loan OWNER TO postgres;
CREATE SEQUENCE public.loan_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE public.loan_id_seq OWNER TO postgres;
ALTER SEQUENCE public.loan_id_seq OWNED BY public.loan.id;
CREATE TABLE public.member (
    id integer NOT NULL,
    name text NOT NULL,
    email text,
    touched timestamp with time zone
);
ALTER TABLE public.member OWNER TO postgres;
CREATE TABLE public.tally (
    id integer NOT NULL,
    n integer NOT NULL
);
ALTER TABLE public.tally OWNER TO postgres;
ALTER TABLE ONLY public.loan ALTER COLUMN id SET DEFAULT nextval('public.loan_id_seq'::regclass);
INSERT INTO countersign.admin_event VALUES (1, '2026-12-31 11:27:56.41479+00', 'postgres', 'init', 'root', '{"schema_version":1,"tables_watched":4}');
INSERT INTO countersign.admin_event VALUES (2, '2026-12-31 11:27:56.492777+00', 'postgres', 'policy_apply', 'root', '{"version":1,"policy":{"agents":{"clerk":{"name":"clerk","role":"format1_clerk","profile":"controlled_dml","allowed_schemas":["public"],"denied_relations":[],"allowed_functions":[],"named_statements":{},"log_all_checks":true,"allow_ddl":false,"all_workspaces":false,"include_comments":true,"include_stats":true,"limits":{"max_rows":1000,"max_plan_total_cost":100000.0,"max_plan_rows":1000000,"max_result_rows":1000,"max_open_proposals":1000,"statement_timeout":"PT5S","lock_timeout":"PT0.5S"},"expires_after":"PT10M","rules":[{"name":"tally","when":{"tables":["public.tally"],"touches":null,"operations":["update"],"columns":null,"min_rows":null,"max_rows":null,"every_row":"new.n > old.n"},"then":"approve","approvals":1,"from_groups":[],"budget":{"rows":100,"sum":null,"max":null,"per":"PT1H"}},{"name":"many","when":{"tables":null,"touches":null,"operations":null,"columns":null,"min_rows":4,"max_rows":null,"every_row":null},"then":"review","approvals":2,"from_groups":[],"budget":null}]}},"tenancy":{"namespace":"app","scope":"agents","bypass":{"role":null,"setting":false},"tables":[]},"time_zone":"UTC","unbound_columns":[]}}');
INSERT INTO countersign.admin_event VALUES (3, '2026-12-31 11:27:58.234132+00', 'countersign_svc_format1_operator', 'token_create', 'root', '{"key_id":"k_26cb98e7cbb82288","kind":"agent","name":"clerk","tenant":null,"workspace":null,"read_workspaces":[],"on_behalf_of":null,"groups":[],"see_pii":false,"created_at":"2026-12-31T11:27:58.195854Z","revoked_at":null}');
INSERT INTO countersign.admin_event VALUES (4, '2026-12-31 11:27:59.265295+00', 'countersign_svc_format1_operator', 'token_create', 'root', '{"key_id":"k_8544930a6255b5a6","kind":"reviewer","name":"first","tenant":null,"workspace":null,"read_workspaces":[],"on_behalf_of":null,"groups":[],"see_pii":true,"created_at":"2026-12-31T11:27:59.034314Z","revoked_at":null}');
INSERT INTO countersign.admin_event VALUES (5, '2026-12-31 11:28:00.478795+00', 'countersign_svc_format1_operator', 'annotate', 'root', '{"object":"public.member.email","value":{"pii":true}}');
INSERT INTO countersign.admin_event VALUES (6, '2026-12-31 11:28:10.656642+00', 'countersign_svc_format1_auditor', 'audit_key', 'auditor', '{"public_key":"MCowBQYDK2VwAyEASL4n9jfdiFLqhYlaSbjNhqJ4SnFy8C8m0SxEosLvpNw=","key_id":"51e3c8cac5d653cc"}');
INSERT INTO countersign.admin_event VALUES (33, '2026-12-31 11:28:20.191273+00', 'countersign_svc_format1_operator', 'freeze', 'root', '{"agent":null}');
INSERT INTO countersign.decision VALUES (10, '2026-12-31 11:28:14.994449+00', 'countersign_svc_format1_verifier', '6ff0441d-7e10-80f3-b1e6-d968496825c8', 1, 'rule:tally', 'approve', '0d594947cd352b455362dcc80e5b3c7f4d1ad8f8dcbab2fe72b89db395c87e8b', NULL, NULL, '[]', NULL);
INSERT INTO countersign.decision VALUES (15, '2026-12-31 11:28:16.303389+00', 'countersign_svc_format1_reviewer', '6ff0b407-0947-86e9-b86c-34df578d4c76', 1, 'first', 'approve', '393b8765cf182abe8673d444fb1b0a07e5d379da8937d6587115990cd113b504', 'exact', NULL, '[]', 'k_8544930a6255b5a6');
INSERT INTO countersign.decision VALUES (24, '2026-12-31 11:28:16.702456+00', 'countersign_svc_format1_reviewer', '6ff020c7-7702-8a09-a8a6-d3b92caeb210', 1, 'first', 'decline', NULL, NULL, 'Still active', '[]', 'k_8544930a6255b5a6');
INSERT INTO countersign.decision VALUES (30, '2026-12-31 11:28:17.310959+00', 'countersign_svc_format1_reviewer', '6ff019af-a15f-86f7-874b-f7d3a069f8bf', 1, 'first', 'approve', '72edbbc0c5ce9212732dee200bfc8b5ca3b34d99e32cd43090d7b20ca685a231', 'exact', NULL, '[]', 'k_8544930a6255b5a6');
INSERT INTO countersign.decision VALUES (36, '2026-12-31 11:28:20.335131+00', 'countersign_svc_format1_reviewer', '6ff073fd-9b98-80c8-a65a-9d770c4c1375', 1, 'first', 'approve', '0b565726108439a9b4727a5a2809f2abe2f9d76d9f3def411a510dc4836ccd29', 'exact', NULL, '[]', 'k_8544930a6255b5a6');
INSERT INTO countersign.outcome VALUES (11, '2026-12-31 11:28:15.410185+00', 'countersign_svc_format1_executor', '6ff0441d-7e10-80f3-b1e6-d968496825c8', 1, 'committed', NULL, '{"digest":"0d594947cd352b455362dcc80e5b3c7f4d1ad8f8dcbab2fe72b89db395c87e8b","rows":1,"tables":[{"table":"public.tally","operation":"update","rows":1,"side_effect":false,"visible":true,"by_trigger":false}]}', '[{"row_count":1,"returning":null}]', NULL);
INSERT INTO countersign.outcome VALUES (16, '2026-12-31 11:28:16.423114+00', 'countersign_svc_format1_executor', '6ff0b407-0947-86e9-b86c-34df578d4c76', 1, 'committed', NULL, '{"digest":"393b8765cf182abe8673d444fb1b0a07e5d379da8937d6587115990cd113b504","rows":2,"tables":[{"table":"public.member","operation":"delete","rows":1,"side_effect":false,"visible":true,"by_trigger":false},{"table":"public.loan","operation":"delete","rows":1,"side_effect":true,"visible":true,"by_trigger":false}]}', '[{"row_count":1,"returning":null}]', NULL);
INSERT INTO countersign.outcome VALUES (21, '2026-12-31 11:28:16.5124+00', 'countersign_svc_format1_verifier', '6ff02777-30df-8a4c-9fe3-c113f19d9ae0', 1, 'rejected', NULL, NULL, '[]', '{"reason":"unbounded_write","message":"DELETE without WHERE would change every row of the table","hint":"Add a WHERE clause that names the rows. If you mean all of them, write WHERE true.","statement":1,"position":13}');
INSERT INTO countersign.outcome VALUES (25, '2026-12-31 11:28:16.710656+00', 'countersign_svc_format1_reviewer', '6ff020c7-7702-8a09-a8a6-d3b92caeb210', 1, 'declined', 'first', NULL, '[]', NULL);
INSERT INTO countersign.proposal VALUES (8, '2026-12-31 11:28:14.349081+00', 'countersign_svc_format1_proposer', '6ff0441d-7e10-80f3-b1e6-d968496825c8', 'clerk', 'k_26cb98e7cbb82288', NULL, NULL, '[]', NULL, '[{"sql":"UPDATE tally SET n = n + 1 WHERE id = 1","params":[]}]', NULL, 'first-count', '[]', NULL);
INSERT INTO countersign.proposal VALUES (13, '2026-12-31 11:28:15.797288+00', 'countersign_svc_format1_proposer', '6ff0b407-0947-86e9-b86c-34df578d4c76', 'clerk', 'k_26cb98e7cbb82288', NULL, NULL, '[]', NULL, '[{"sql":"DELETE FROM member WHERE id = $1","params":[4]}]', 'Left the library', NULL, '[]', NULL);
INSERT INTO countersign.proposal VALUES (19, '2026-12-31 11:28:16.477128+00', 'countersign_svc_format1_proposer', '6ff02777-30df-8a4c-9fe3-c113f19d9ae0', 'clerk', 'k_26cb98e7cbb82288', NULL, NULL, '[]', NULL, '[{"sql":"DELETE FROM loan","params":[]}]', NULL, NULL, '[]', NULL);
INSERT INTO countersign.proposal VALUES (22, '2026-12-31 11:28:16.560364+00', 'countersign_svc_format1_proposer', '6ff020c7-7702-8a09-a8a6-d3b92caeb210', 'clerk', 'k_26cb98e7cbb82288', NULL, NULL, '[]', NULL, '[{"sql":"DELETE FROM member WHERE id = 3","params":[]}]', NULL, NULL, '[]', NULL);
INSERT INTO countersign.proposal VALUES (26, '2026-12-31 11:28:16.76128+00', 'countersign_svc_format1_proposer', '6ff0f990-0f5c-8e4c-aa53-6a046519cec9', 'clerk', 'k_26cb98e7cbb82288', NULL, NULL, '[]', NULL, '[{"sql":"WITH lent AS (INSERT INTO loan (member_id, title) VALUES (2, ''Herbal'') RETURNING id) INSERT INTO fine SELECT id, 0.50 FROM lent","params":[]},{"sql":"UPDATE member SET name = ''Renamed'' WHERE id = 2","params":[]}]', NULL, NULL, '[]', NULL);
INSERT INTO countersign.proposal VALUES (28, '2026-12-31 11:28:17.113762+00', 'countersign_svc_format1_proposer', '6ff019af-a15f-86f7-874b-f7d3a069f8bf', 'clerk', 'k_26cb98e7cbb82288', NULL, NULL, '[]', NULL, '[{"sql":"INSERT INTO fine SELECT 1, g FROM generate_series(1, 4) g","params":[]}]', NULL, NULL, '[]', NULL);
INSERT INTO countersign.proposal VALUES (31, '2026-12-31 11:28:17.393459+00', 'countersign_svc_format1_reviewer', '6ff0e15b-4ddc-8644-812c-b49949428cf8', 'clerk', NULL, NULL, NULL, '[]', NULL, '[]', NULL, NULL, '["6ff0441d-7e10-80f3-b1e6-d968496825c8"]', 'first');
INSERT INTO countersign.proposal VALUES (34, '2026-12-31 11:28:20.237712+00', 'countersign_svc_format1_proposer', '6ff073fd-9b98-80c8-a65a-9d770c4c1375', 'clerk', 'k_26cb98e7cbb82288', NULL, NULL, '[]', NULL, '[{"sql":"UPDATE loan SET title = ''World atlas'', lent_at = now() WHERE id = 1","params":[]}]', NULL, NULL, '[]', NULL);
INSERT INTO countersign.row_change VALUES (12, '2026-12-31 11:28:15.410505+00', 'countersign_svc_format1_executor', '6ff0441d-7e10-80f3-b1e6-d968496825c8', 0, 'public.tally', 'update', '{"id":"1"}', '{"id":"1","n":"0"}', '{"id":"1","n":"1"}', '["n"]', '[]', false, false, '[]', 8710541975630657788, NULL);
INSERT INTO countersign.row_change VALUES (17, '2026-12-31 11:28:16.423245+00', 'countersign_svc_format1_executor', '6ff0b407-0947-86e9-b86c-34df578d4c76', 0, 'public.member', 'delete', '{"id":"4"}', '{"id":"4","name":"Member 4","email":"m4@example.com","touched":null}', NULL, '["id","name","email","touched"]', '[]', false, false, '[]', 8864176224769967470, NULL);
INSERT INTO countersign.row_change VALUES (18, '2026-12-31 11:28:16.423273+00', 'countersign_svc_format1_executor', '6ff0b407-0947-86e9-b86c-34df578d4c76', 1, 'public.loan', 'delete', '{"id":"2"}', '{"id":"2","member_id":"4","title":"Almanac","slip":"1728a8e4-97d5-4d6b-8f7c-3597867b5045","lent_at":"2026-12-31 11:27:54.789033+00"}', NULL, '["id","member_id","title","slip","lent_at"]', '[]', true, false, '[]', -5330125729180424649, NULL);
INSERT INTO countersign.statement_check VALUES (7, '2026-12-31 11:28:14.130029+00', 'countersign_svc_format1_proposer', 'query', 'clerk', NULL, NULL, 'format1', 'format1_clerk', 'countersign-http', '92a6f51ca48ea46f', 'SELECT count(*) FROM loan', 'allowed', NULL, '20.64', 1, '["public.loan"]', 1, '236-cc7e4550272');
INSERT INTO countersign.verification VALUES (9, '2026-12-31 11:28:14.994185+00', 'countersign_svc_format1_verifier', '6ff0441d-7e10-80f3-b1e6-d968496825c8', 1, 'approved', 1, NULL, '{"digest":"0d594947cd352b455362dcc80e5b3c7f4d1ad8f8dcbab2fe72b89db395c87e8b","rows":1,"tables":[{"table":"public.tally","operation":"update","rows":1,"side_effect":false,"visible":true,"by_trigger":false}]}', NULL, '[{"row_count":1,"returning":null}]', NULL, '2026-12-31 11:38:14.869796+00');
INSERT INTO countersign.verification VALUES (14, '2026-12-31 11:28:16.076437+00', 'countersign_svc_format1_verifier', '6ff0b407-0947-86e9-b86c-34df578d4c76', 1, 'awaiting_review', 1, NULL, '{"digest":"393b8765cf182abe8673d444fb1b0a07e5d379da8937d6587115990cd113b504","rows":2,"tables":[{"table":"public.member","operation":"delete","rows":1,"side_effect":false,"visible":true,"by_trigger":false},{"table":"public.loan","operation":"delete","rows":1,"side_effect":true,"visible":true,"by_trigger":false}]}', '{"rule":null,"approvals":1,"from_groups":[],"why":"None of this agent''s rules covers the change."}', '[{"row_count":1,"returning":null}]', NULL, '2026-12-31 11:38:16.039929+00');
INSERT INTO countersign.verification VALUES (20, '2026-12-31 11:28:16.512365+00', 'countersign_svc_format1_verifier', '6ff02777-30df-8a4c-9fe3-c113f19d9ae0', 1, 'rejected', 1, NULL, NULL, NULL, '[]', '{"reason":"unbounded_write","message":"DELETE without WHERE would change every row of the table","hint":"Add a WHERE clause that names the rows. If you mean all of them, write WHERE true.","statement":1,"position":13}', NULL);
INSERT INTO countersign.verification VALUES (23, '2026-12-31 11:28:16.638785+00', 'countersign_svc_format1_verifier', '6ff020c7-7702-8a09-a8a6-d3b92caeb210', 1, 'awaiting_review', 1, NULL, '{"digest":"8e973714378dfca9cb0ba49afd78fe8f4a646671d2ebcf3db5374f4a5ec783c7","rows":1,"tables":[{"table":"public.member","operation":"delete","rows":1,"side_effect":false,"visible":true,"by_trigger":false}]}', '{"rule":null,"approvals":1,"from_groups":[],"why":"None of this agent''s rules covers the change."}', '[{"row_count":1,"returning":null}]', NULL, '2026-12-31 11:38:16.635911+00');
INSERT INTO countersign.verification VALUES (27, '2026-12-31 11:28:17.034102+00', 'countersign_svc_format1_verifier', '6ff0f990-0f5c-8e4c-aa53-6a046519cec9', 1, 'awaiting_review', 1, NULL, '{"digest":"0ee9feb5de696a8133af87191b8f1b2035ac413e40d6bdfc22230e881704a482","rows":3,"tables":[{"table":"public.loan","operation":"insert","rows":1,"side_effect":false,"visible":true,"by_trigger":false},{"table":"public.fine","operation":"insert","rows":1,"side_effect":false,"visible":true,"by_trigger":false},{"table":"public.member","operation":"update","rows":1,"side_effect":false,"visible":true,"by_trigger":false}]}', '{"rule":null,"approvals":1,"from_groups":[],"why":"None of this agent''s rules covers the change."}', '[{"row_count":1,"returning":null},{"row_count":1,"returning":null}]', NULL, '2026-12-31 11:38:17.006253+00');
INSERT INTO countersign.verification VALUES (29, '2026-12-31 11:28:17.252791+00', 'countersign_svc_format1_verifier', '6ff019af-a15f-86f7-874b-f7d3a069f8bf', 1, 'awaiting_review', 1, NULL, '{"digest":"72edbbc0c5ce9212732dee200bfc8b5ca3b34d99e32cd43090d7b20ca685a231","rows":4,"tables":[{"table":"public.fine","operation":"insert","rows":4,"side_effect":false,"visible":true,"by_trigger":false}]}', '{"rule":"many","approvals":2,"from_groups":[],"why":"The rule many asks for 2 people''s approval."}', '[{"row_count":4,"returning":null}]', NULL, '2026-12-31 11:38:17.245667+00');
INSERT INTO countersign.verification VALUES (32, '2026-12-31 11:28:17.713617+00', 'countersign_svc_format1_verifier', '6ff0e15b-4ddc-8644-812c-b49949428cf8', 1, 'awaiting_review', 1, NULL, '{"digest":"ba05333b5807dcade000e280de5c96a749d5944ff505e7cea4d9f489b6fc518a","rows":1,"tables":[{"table":"public.tally","operation":"update","rows":1,"side_effect":false,"visible":true,"by_trigger":false}]}', '{"rule":null,"approvals":1,"from_groups":[],"why":"A person always reviews an undo."}', '[]', NULL, '2026-12-31 11:38:17.706086+00');
INSERT INTO countersign.verification VALUES (35, '2026-12-31 11:28:20.294363+00', 'countersign_svc_format1_verifier', '6ff073fd-9b98-80c8-a65a-9d770c4c1375', 1, 'awaiting_review', 1, NULL, '{"digest":"0b565726108439a9b4727a5a2809f2abe2f9d76d9f3def411a510dc4836ccd29","rows":1,"tables":[{"table":"public.loan","operation":"update","rows":1,"side_effect":false,"visible":true,"by_trigger":false}]}', '{"rule":null,"approvals":1,"from_groups":[],"why":"None of this agent''s rules covers the change."}', '[{"row_count":1,"returning":null}]', NULL, '2026-12-31 11:38:20.285123+00');
INSERT INTO countersign_state.annotation VALUES ('public.member', 'email', '{"pii": true}', 'public.member', 16386, 3, '{id,name,email,touched}');
INSERT INTO countersign_state.audit_position VALUES (true, 36, 'd5efd5da0c7b3c47471a609b87ef0e6e282ee321e38c8e43d4c2cf300c77e472', 47, '{[1,37)}', 27482944);
INSERT INTO countersign_state.budget VALUES ('["clerk","tally",null,null]');
INSERT INTO countersign_state.budget_spend VALUES ('["clerk","tally",null,null]', '2026-12-31 11:28:15.31371+00', 1, 0);
INSERT INTO countersign_state.control VALUES (true, 1, 1, true, '{}', false, '1798716474.627402 base/16384/16523');
INSERT INTO countersign_state.credential VALUES ('k_26cb98e7cbb82288', 'agent', 'clerk', NULL, NULL, '{}', NULL, '{}', false, '2026-12-31 11:27:58.195854+00', NULL);
INSERT INTO countersign_state.credential VALUES ('k_8544930a6255b5a6', 'reviewer', 'first', NULL, NULL, '{}', NULL, '{}', true, '2026-12-31 11:27:59.034314+00', NULL);
INSERT INTO countersign_state.credential_secret VALUES ('63d0cfe5a2c6d6d74de45d81f56a6c35890369dda871646b1d9f6784bfb48791', 'k_26cb98e7cbb82288', 'YnsjWTOY2m0PIXKjWmyi6EqifX66Flc9Xo_NS4DehLU', NULL);
INSERT INTO countersign_state.credential_secret VALUES ('5193f21f1ac40a9838f78a98ad1d3b21ed2e06d25d3c69eba9a57b1a6e38ad68', 'k_8544930a6255b5a6', NULL, NULL);
INSERT INTO countersign_state.policy VALUES (1, '2026-12-31 11:27:56.489209+00', '{"agents":{"clerk":{"name":"clerk","role":"format1_clerk","profile":"controlled_dml","allowed_schemas":["public"],"denied_relations":[],"allowed_functions":[],"named_statements":{},"log_all_checks":true,"allow_ddl":false,"all_workspaces":false,"include_comments":true,"include_stats":true,"limits":{"max_rows":1000,"max_plan_total_cost":100000.0,"max_plan_rows":1000000,"max_result_rows":1000,"max_open_proposals":1000,"statement_timeout":"PT5S","lock_timeout":"PT0.5S"},"expires_after":"PT10M","rules":[{"name":"tally","when":{"tables":["public.tally"],"touches":null,"operations":["update"],"columns":null,"min_rows":null,"max_rows":null,"every_row":"new.n > old.n"},"then":"approve","approvals":1,"from_groups":[],"budget":{"rows":100,"sum":null,"max":null,"per":"PT1H"}},{"name":"many","when":{"tables":null,"touches":null,"operations":null,"columns":null,"min_rows":4,"max_rows":null,"every_row":null},"then":"review","approvals":2,"from_groups":[],"budget":null}]}},"tenancy":{"namespace":"app","scope":"agents","bypass":{"role":null,"setting":false},"tables":[]},"time_zone":"UTC","unbound_columns":[]}');
INSERT INTO countersign_state.preview VALUES ('6ff020c7-7702-8a09-a8a6-d3b92caeb210', 1, 0, 0, '[{"table":"public.member","operation":"delete","key":{"id":"3"},"old":{"id":"3","name":"Member 3","email":"m3@example.com","touched":null},"new":null,"changed":["id","name","email","touched"],"set_at_commit":[],"side_effect":false,"by_trigger":false,"trigger_columns":[]}]', '{"salt":"v1fwemKJ3GWPx29L5v7W4bUjC58r2Gxm7-76KfrnelA","allowances":[],"unbound":[],"session":{"began_micros":1798716496632461,"ended_micros":1798716496634236,"transaction_id":790,"process_id":3527,"client_port":41338,"login":"countersign_svc_format1_verifier"},"text":""}');
INSERT INTO countersign_state.preview VALUES ('6ff0f990-0f5c-8e4c-aa53-6a046519cec9', 1, 0, 0, '[{"table":"public.loan","operation":"insert","key":{"id":"4"},"old":null,"new":{"id":"4","member_id":"2","title":"Herbal","slip":"db9ff43e-365a-449b-b00e-f0a08334a010","lent_at":"2026-12-31 11:28:16.940555+00"},"changed":["id","member_id","title","slip","lent_at"],"set_at_commit":["id","slip","lent_at"],"side_effect":false,"by_trigger":false,"trigger_columns":[]},{"table":"public.fine","operation":"insert","key":null,"old":null,"new":{"loan_id":"4","amount":"0.50"},"changed":["loan_id","amount"],"set_at_commit":["loan_id"],"side_effect":false,"by_trigger":false,"trigger_columns":[]},{"table":"public.member","operation":"update","key":{"id":"2"},"old":{"id":"2","name":"Member 2","email":"m2@example.com","touched":null},"new":{"id":"2","name":"Renamed","email":"m2@example.com","touched":"2026-12-31 11:28:16.940555+00"},"changed":["name","touched"],"set_at_commit":["touched"],"side_effect":false,"by_trigger":false,"trigger_columns":[]}]', '{"salt":"nlhcU2a1ZWizTt7C42twFXbe5YwTm5aRBK6SKRxe8HI","allowances":[{"column":"public.loan.id","meanings":[{"kind":"FRESH","key":null}],"steady":[],"stamp":true},{"column":"public.loan.slip","meanings":[{"kind":"FRESH","key":null}],"steady":[],"stamp":true},{"column":"public.loan.lent_at","meanings":[{"kind":"TIME","key":null}],"steady":[],"stamp":true},{"column":"public.fine.loan_id","meanings":[{"kind":"REFERENCE","key":"public.loan.id"}],"steady":[],"stamp":false},{"column":"public.member.touched","meanings":[{"kind":"TIME","key":null}],"steady":[],"stamp":true}],"unbound":[],"session":{"began_micros":1798716496940555,"ended_micros":1798716496943651,"transaction_id":799,"process_id":3527,"client_port":41338,"login":"countersign_svc_format1_verifier"},"text":""}');
INSERT INTO countersign_state.preview VALUES ('6ff019af-a15f-86f7-874b-f7d3a069f8bf', 1, 0, 0, '[{"table":"public.fine","operation":"insert","key":null,"old":null,"new":{"loan_id":"1","amount":"1.00"},"changed":["loan_id","amount"],"set_at_commit":[],"side_effect":false,"by_trigger":false,"trigger_columns":[]},{"table":"public.fine","operation":"insert","key":null,"old":null,"new":{"loan_id":"1","amount":"2.00"},"changed":["loan_id","amount"],"set_at_commit":[],"side_effect":false,"by_trigger":false,"trigger_columns":[]},{"table":"public.fine","operation":"insert","key":null,"old":null,"new":{"loan_id":"1","amount":"3.00"},"changed":["loan_id","amount"],"set_at_commit":[],"side_effect":false,"by_trigger":false,"trigger_columns":[]},{"table":"public.fine","operation":"insert","key":null,"old":null,"new":{"loan_id":"1","amount":"4.00"},"changed":["loan_id","amount"],"set_at_commit":[],"side_effect":false,"by_trigger":false,"trigger_columns":[]}]', '{"salt":"7rMYLl460qwbWUJnpfH8arRjLyGuFhpH1zddiLkpUBQ","allowances":[],"unbound":[],"session":{"began_micros":1798716497228719,"ended_micros":1798716497230799,"transaction_id":807,"process_id":3527,"client_port":41338,"login":"countersign_svc_format1_verifier"},"text":""}');
INSERT INTO countersign_state.preview VALUES ('6ff0e15b-4ddc-8644-812c-b49949428cf8', 1, 0, 0, '[{"table":"public.tally","operation":"update","key":{"id":"1"},"old":{"id":"1","n":"1"},"new":{"id":"1","n":"0"},"changed":["n"],"set_at_commit":[],"side_effect":false,"by_trigger":false,"trigger_columns":[]}]', '{"salt":"zABOaNKbGEI2xEJ9vfyyv1r95088l1ciENPM-yKnw-k","allowances":[],"unbound":[],"session":{"began_micros":1798716497693707,"ended_micros":1798716497699315,"transaction_id":816,"process_id":3527,"client_port":41338,"login":"countersign_svc_format1_verifier"},"text":""}');
INSERT INTO countersign_state.preview VALUES ('6ff073fd-9b98-80c8-a65a-9d770c4c1375', 1, 0, 0, '[{"table":"public.loan","operation":"update","key":{"id":"1"},"old":{"id":"1","member_id":"1","title":"Atlas","slip":"bf1179df-f11f-400a-9942-e528ebf5c391","lent_at":"2026-12-31 11:27:54.789033+00"},"new":{"id":"1","member_id":"1","title":"World atlas","slip":"bf1179df-f11f-400a-9942-e528ebf5c391","lent_at":"2026-12-31 11:28:20.278909+00"},"changed":["title","lent_at"],"set_at_commit":["lent_at"],"side_effect":false,"by_trigger":false,"trigger_columns":[]}]', '{"salt":"z9B6Djm-Y7fJGiVYNYpzDLGQf670M9O5nELGAAaQgEQ","allowances":[{"column":"public.loan.lent_at","meanings":[{"kind":"TIME","key":null}],"steady":[],"stamp":false}],"unbound":[],"session":{"began_micros":1798716500278909,"ended_micros":1798716500280340,"transaction_id":829,"process_id":3527,"client_port":41338,"login":"countersign_svc_format1_verifier"},"text":""}');
INSERT INTO countersign_state.progress VALUES ('6ff0f990-0f5c-8e4c-aa53-6a046519cec9', 'NULL,NULL,''clerk''', 'clerk', 221, 'awaiting_review', 1, 0, 0, NULL, '2026-12-31 11:38:17.006253+00', '2026-12-31 11:28:17.03403+00');
INSERT INTO countersign_state.progress VALUES ('6ff019af-a15f-86f7-874b-f7d3a069f8bf', 'NULL,NULL,''clerk''', 'clerk', 81, 'awaiting_review', 1, 0, 0, NULL, '2026-12-31 11:38:17.245667+00', '2026-12-31 11:28:17.252741+00');
INSERT INTO countersign_state.progress VALUES ('6ff0e15b-4ddc-8644-812c-b49949428cf8', 'NULL,NULL,''clerk''', 'clerk', 2, 'awaiting_review', 1, 0, 0, NULL, '2026-12-31 11:38:17.706086+00', '2026-12-31 11:28:17.713531+00');
INSERT INTO countersign_state.progress VALUES ('6ff073fd-9b98-80c8-a65a-9d770c4c1375', 'NULL,NULL,''clerk''', 'clerk', 91, 'approved', 1, 0, 0, NULL, '2026-12-31 11:38:20.285123+00', '2026-12-31 11:28:20.340508+00');
INSERT INTO countersign_state.sign_in_link VALUES ('36b971c00d16d599cba11084a8878c1e13fc9665b0e946b816e7b88055780490', 'k_8544930a6255b5a6', '2027-01-01 11:27:59.271089+00');
INSERT INTO public.loan VALUES (1, 1, 'Atlas', 'bf1179df-f11f-400a-9942-e528ebf5c391', '2026-12-31 11:27:54.789033+00');
INSERT INTO public.member VALUES (1, 'Member 1', 'm1@example.com', NULL);
INSERT INTO public.member VALUES (2, 'Member 2', 'm2@example.com', NULL);
INSERT INTO public.member VALUES (3, 'Member 3', 'm3@example.com', NULL);
INSERT INTO public.tally VALUES (1, 1);
SELECT pg_catalog.setval('countersign.record_id', 36, true);
SELECT pg_catalog.setval('public.loan_id_seq', 4, true);
ALTER TABLE ONLY countersign.admin_event
    ADD CONSTRAINT admin_event_pkey PRIMARY KEY (record_id);
ALTER TABLE ONLY countersign.decision
    ADD CONSTRAINT decision_pkey PRIMARY KEY (proposal_id, revision, by, decision);
ALTER TABLE ONLY countersign.outcome
    ADD CONSTRAINT outcome_pkey PRIMARY KEY (proposal_id);
ALTER TABLE ONLY countersign.proposal
    ADD CONSTRAINT proposal_pkey PRIMARY KEY (id);
ALTER TABLE ONLY countersign.row_change
    ADD CONSTRAINT row_change_pkey PRIMARY KEY (proposal_id, ordinal);
ALTER TABLE ONLY countersign.statement_check
    ADD CONSTRAINT statement_check_pkey PRIMARY KEY (record_id);
ALTER TABLE ONLY countersign.verification
    ADD CONSTRAINT verification_pkey PRIMARY KEY (proposal_id, revision);
ALTER TABLE ONLY countersign_state.annotation
    ADD CONSTRAINT annotation_pkey PRIMARY KEY (relation, attribute);
ALTER TABLE ONLY countersign_state.audit_position
    ADD CONSTRAINT audit_position_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY countersign_state.budget
    ADD CONSTRAINT budget_pkey PRIMARY KEY (scope);
ALTER TABLE ONLY countersign_state.context
    ADD CONSTRAINT context_pkey PRIMARY KEY (xact);
ALTER TABLE ONLY countersign_state.control
    ADD CONSTRAINT control_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY countersign_state.credential
    ADD CONSTRAINT credential_pkey PRIMARY KEY (key_id);
ALTER TABLE ONLY countersign_state.credential_secret
    ADD CONSTRAINT credential_secret_pkey PRIMARY KEY (token_hash);
ALTER TABLE ONLY countersign_state.delivery
    ADD CONSTRAINT delivery_pkey PRIMARY KEY (id);
ALTER TABLE ONLY countersign_state.policy
    ADD CONSTRAINT policy_pkey PRIMARY KEY (version);
ALTER TABLE ONLY countersign_state.preview
    ADD CONSTRAINT preview_pkey PRIMARY KEY (proposal_id, revision, part);
ALTER TABLE ONLY countersign_state.progress
    ADD CONSTRAINT progress_pkey PRIMARY KEY (proposal_id);
ALTER TABLE ONLY countersign_state.session
    ADD CONSTRAINT session_pkey PRIMARY KEY (secret_hash);
ALTER TABLE ONLY countersign_state.sign_in_link
    ADD CONSTRAINT sign_in_link_pkey PRIMARY KEY (code_hash);
ALTER TABLE ONLY countersign_state.webhook
    ADD CONSTRAINT webhook_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.loan
    ADD CONSTRAINT loan_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.member
    ADD CONSTRAINT member_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tally
    ADD CONSTRAINT tally_pkey PRIMARY KEY (id);
CREATE INDEX decision_record ON countersign.decision USING btree (record_id);
CREATE INDEX outcome_record ON countersign.outcome USING btree (record_id);
CREATE INDEX outcome_uncommitted ON countersign.outcome USING btree (state) WHERE (state <> 'committed'::text);
CREATE UNIQUE INDEX proposal_idempotency ON countersign.proposal USING btree (idempotency_key, agent, COALESCE(tenant, ''::text), COALESCE(workspace, ''::text)) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX proposal_newest ON countersign.proposal USING btree (record_id);
CREATE INDEX proposal_of_agent ON countersign.proposal USING btree (agent, record_id);
CREATE INDEX proposal_of_tenant ON countersign.proposal USING btree (tenant, record_id) WHERE (tenant IS NOT NULL);
CREATE INDEX proposal_undoes ON countersign.proposal USING gin (((undoes)::jsonb)) WHERE (json_array_length(undoes) > 0);
CREATE INDEX row_change_key ON countersign.row_change USING btree (key_hash) WHERE (key_hash IS NOT NULL);
CREATE INDEX row_change_new_key ON countersign.row_change USING btree (new_key_hash) WHERE (new_key_hash IS NOT NULL);
CREATE INDEX row_change_record ON countersign.row_change USING btree (record_id);
CREATE INDEX verification_record ON countersign.verification USING btree (record_id);
CREATE INDEX budget_spend_window ON countersign_state.budget_spend USING btree (scope, at);
CREATE INDEX captured_xact ON countersign_state.captured USING btree (xact);
CREATE INDEX credential_secret_key ON countersign_state.credential_secret USING btree (key_id);
CREATE INDEX delivery_due ON countersign_state.delivery USING btree (webhook, due_at);
CREATE INDEX progress_lane ON countersign_state.progress USING btree (lane);
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON countersign.admin_event FOR EACH STATEMENT EXECUTE FUNCTION countersign.refuse_edit();
ALTER TABLE countersign.admin_event ENABLE ALWAYS TRIGGER append_only;
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON countersign.decision FOR EACH STATEMENT EXECUTE FUNCTION countersign.refuse_edit();
ALTER TABLE countersign.decision ENABLE ALWAYS TRIGGER append_only;
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON countersign.outcome FOR EACH STATEMENT EXECUTE FUNCTION countersign.refuse_edit();
ALTER TABLE countersign.outcome ENABLE ALWAYS TRIGGER append_only;
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON countersign.proposal FOR EACH STATEMENT EXECUTE FUNCTION countersign.refuse_edit();
ALTER TABLE countersign.proposal ENABLE ALWAYS TRIGGER append_only;
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON countersign.row_change FOR EACH STATEMENT EXECUTE FUNCTION countersign.refuse_edit();
ALTER TABLE countersign.row_change ENABLE ALWAYS TRIGGER append_only;
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON countersign.statement_check FOR EACH STATEMENT EXECUTE FUNCTION countersign.refuse_edit();
ALTER TABLE countersign.statement_check ENABLE ALWAYS TRIGGER append_only;
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON countersign.verification FOR EACH STATEMENT EXECUTE FUNCTION countersign.refuse_edit();
ALTER TABLE countersign.verification ENABLE ALWAYS TRIGGER append_only;
CREATE TRIGGER queue_deliveries AFTER INSERT ON countersign.outcome FOR EACH ROW EXECUTE FUNCTION countersign_state.queue_deliveries();
ALTER TABLE countersign.outcome DISABLE TRIGGER queue_deliveries;
CREATE TRIGGER queue_deliveries AFTER INSERT OR UPDATE OF state ON countersign_state.progress FOR EACH ROW EXECUTE FUNCTION countersign_state.queue_deliveries();
ALTER TABLE countersign_state.progress DISABLE TRIGGER queue_deliveries;
CREATE TRIGGER countersign_0e591d8cad6d AFTER INSERT OR DELETE OR UPDATE ON public.member FOR EACH ROW WHEN ((SESSION_USER ~~ 'countersign\_svc\_%'::text)) EXECUTE FUNCTION countersign.capture();
ALTER TABLE public.member ENABLE ALWAYS TRIGGER countersign_0e591d8cad6d;
CREATE TRIGGER countersign_61ef3e0f36e5 AFTER INSERT OR DELETE OR UPDATE ON public.tally FOR EACH ROW WHEN ((SESSION_USER ~~ 'countersign\_svc\_%'::text)) EXECUTE FUNCTION countersign.capture();
ALTER TABLE public.tally ENABLE ALWAYS TRIGGER countersign_61ef3e0f36e5;
CREATE TRIGGER countersign_abcb968aaff6 AFTER INSERT OR DELETE OR UPDATE ON public.fine FOR EACH ROW WHEN ((SESSION_USER ~~ 'countersign\_svc\_%'::text)) EXECUTE FUNCTION countersign.capture();
ALTER TABLE public.fine ENABLE ALWAYS TRIGGER countersign_abcb968aaff6;
CREATE TRIGGER countersign_d8339fd2bca9 AFTER INSERT OR DELETE OR UPDATE ON public.loan FOR EACH ROW WHEN ((SESSION_USER ~~ 'countersign\_svc\_%'::text)) EXECUTE FUNCTION countersign.capture();
ALTER TABLE public.loan ENABLE ALWAYS TRIGGER countersign_d8339fd2bca9;
CREATE TRIGGER touch BEFORE UPDATE ON public.member FOR EACH ROW EXECUTE FUNCTION public.touch();
ALTER TABLE ONLY countersign_state.credential_secret
    ADD CONSTRAINT credential_secret_key_id_fkey FOREIGN KEY (key_id) REFERENCES countersign_state.credential(key_id);
ALTER TABLE ONLY countersign_state.session
    ADD CONSTRAINT session_key_id_fkey FOREIGN KEY (key_id) REFERENCES countersign_state.credential(key_id) ON DELETE CASCADE;
ALTER TABLE ONLY countersign_state.sign_in_link
    ADD CONSTRAINT sign_in_link_key_id_fkey FOREIGN KEY (key_id) REFERENCES countersign_state.credential(key_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.loan
    ADD CONSTRAINT loan_member_id_fkey FOREIGN KEY (member_id) REFERENCES public.member(id) ON DELETE CASCADE;
CREATE PUBLICATION countersign WITH (publish = 'insert');
ALTER PUBLICATION countersign OWNER TO postgres;
ALTER PUBLICATION countersign ADD TABLE ONLY countersign.admin_event;
ALTER PUBLICATION countersign ADD TABLE ONLY countersign.decision;
ALTER PUBLICATION countersign ADD TABLE ONLY countersign.outcome;
ALTER PUBLICATION countersign ADD TABLE ONLY countersign.proposal;
ALTER PUBLICATION countersign ADD TABLE ONLY countersign.row_change;
ALTER PUBLICATION countersign ADD TABLE ONLY countersign.statement_check;
ALTER PUBLICATION countersign ADD TABLE ONLY countersign.verification;
GRANT USAGE ON SCHEMA countersign TO PUBLIC;
GRANT USAGE ON SCHEMA countersign_state TO countersign_svc_format1_proposer;
GRANT USAGE ON SCHEMA countersign_state TO countersign_svc_format1_verifier;
GRANT USAGE ON SCHEMA countersign_state TO countersign_svc_format1_reviewer;
GRANT USAGE ON SCHEMA countersign_state TO countersign_svc_format1_executor;
GRANT USAGE ON SCHEMA countersign_state TO countersign_svc_format1_auditor;
GRANT USAGE ON SCHEMA countersign_state TO countersign_svc_format1_operator;
REVOKE ALL ON FUNCTION countersign_sandbox.format1_clerk(job countersign_state.job) FROM PUBLIC;
GRANT ALL ON FUNCTION countersign_sandbox.format1_clerk(job countersign_state.job) TO countersign_format1_owner;
REVOKE ALL ON FUNCTION countersign_state.apply(job countersign_state.job, ids uuid[], approved_revision integer, checked_policy bigint, agent_key text, heed_agent_freeze boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION countersign_state.apply(job countersign_state.job, ids uuid[], approved_revision integer, checked_policy bigint, agent_key text, heed_agent_freeze boolean) TO countersign_svc_format1_executor;
REVOKE ALL ON FUNCTION countersign_state.close_lost(lost uuid, logged_state text) FROM PUBLIC;
GRANT ALL ON FUNCTION countersign_state.close_lost(lost uuid, logged_state text) TO countersign_svc_format1_operator;
REVOKE ALL ON FUNCTION countersign_state.conclude(ids uuid[], approved_revision integer, effects text[], results text[], changes text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION countersign_state.conclude(ids uuid[], approved_revision integer, effects text[], results text[], changes text[]) TO countersign_svc_format1_executor;
REVOKE ALL ON FUNCTION countersign_state.dry_run(job countersign_state.job, runs integer) FROM PUBLIC;
GRANT ALL ON FUNCTION countersign_state.dry_run(job countersign_state.job, runs integer) TO countersign_svc_format1_verifier;
REVOKE ALL ON FUNCTION countersign_state.enter(job countersign_state.job, runs integer) FROM PUBLIC;
GRANT SELECT ON TABLE countersign_state.control TO countersign_svc_format1_proposer;
GRANT SELECT ON TABLE countersign_state.control TO countersign_svc_format1_verifier;
GRANT SELECT ON TABLE countersign_state.control TO countersign_svc_format1_reviewer;
GRANT SELECT ON TABLE countersign_state.control TO countersign_svc_format1_executor;
GRANT SELECT ON TABLE countersign_state.control TO countersign_svc_format1_auditor;
GRANT SELECT,UPDATE ON TABLE countersign_state.control TO countersign_svc_format1_operator;
GRANT UPDATE(diverged) ON TABLE countersign_state.control TO countersign_svc_format1_auditor;
GRANT UPDATE(compared_in) ON TABLE countersign_state.control TO countersign_svc_format1_auditor;
REVOKE ALL ON FUNCTION countersign_state.incarnation() FROM PUBLIC;
GRANT ALL ON FUNCTION countersign_state.incarnation() TO countersign_svc_format1_proposer;
GRANT ALL ON FUNCTION countersign_state.incarnation() TO countersign_svc_format1_verifier;
GRANT ALL ON FUNCTION countersign_state.incarnation() TO countersign_svc_format1_reviewer;
GRANT ALL ON FUNCTION countersign_state.incarnation() TO countersign_svc_format1_executor;
GRANT ALL ON FUNCTION countersign_state.incarnation() TO countersign_svc_format1_auditor;
GRANT ALL ON FUNCTION countersign_state.incarnation() TO countersign_svc_format1_operator;
REVOKE ALL ON FUNCTION countersign_state.measure(job countersign_state.job, reports text[]) FROM PUBLIC;
REVOKE ALL ON FUNCTION countersign_state.obstacle(ids uuid[], approved_revision integer, checked_policy bigint, agent_key text, heed_agent_freeze boolean) FROM PUBLIC;
REVOKE ALL ON FUNCTION countersign_state.queue_deliveries() FROM PUBLIC;
REVOKE ALL ON FUNCTION countersign_state.read(job countersign_state.job) FROM PUBLIC;
GRANT ALL ON FUNCTION countersign_state.read(job countersign_state.job) TO countersign_svc_format1_proposer;
GRANT ALL ON FUNCTION countersign_state.read(job countersign_state.job) TO countersign_svc_format1_verifier;
GRANT ALL ON FUNCTION countersign_state.read(job countersign_state.job) TO countersign_svc_format1_executor;
REVOKE ALL ON FUNCTION countersign_state.record_rows(id uuid, changes json) FROM PUBLIC;
GRANT ALL ON FUNCTION countersign_state.record_rows(id uuid, changes json) TO countersign_svc_format1_executor;
REVOKE ALL ON FUNCTION countersign_state.restore_lost(logged json) FROM PUBLIC;
GRANT ALL ON FUNCTION countersign_state.restore_lost(logged json) TO countersign_svc_format1_operator;
REVOKE ALL ON FUNCTION countersign_state.subscribe(webhooks json) FROM PUBLIC;
GRANT ALL ON FUNCTION countersign_state.subscribe(webhooks json) TO countersign_svc_format1_reviewer;
GRANT USAGE ON SEQUENCE countersign.record_id TO countersign_svc_format1_proposer;
GRANT USAGE ON SEQUENCE countersign.record_id TO countersign_svc_format1_verifier;
GRANT USAGE ON SEQUENCE countersign.record_id TO countersign_svc_format1_reviewer;
GRANT USAGE ON SEQUENCE countersign.record_id TO countersign_svc_format1_executor;
GRANT SELECT,USAGE ON SEQUENCE countersign.record_id TO countersign_svc_format1_auditor;
GRANT USAGE ON SEQUENCE countersign.record_id TO countersign_svc_format1_operator;
GRANT SELECT ON TABLE countersign.admin_event TO countersign_svc_format1_auditor;
GRANT SELECT ON TABLE countersign.admin_event TO countersign_svc_format1_operator;
GRANT INSERT(action) ON TABLE countersign.admin_event TO countersign_svc_format1_operator;
GRANT INSERT(action) ON TABLE countersign.admin_event TO countersign_svc_format1_auditor;
GRANT INSERT(action) ON TABLE countersign.admin_event TO countersign_svc_format1_reviewer;
GRANT INSERT(actor) ON TABLE countersign.admin_event TO countersign_svc_format1_operator;
GRANT INSERT(actor) ON TABLE countersign.admin_event TO countersign_svc_format1_auditor;
GRANT INSERT(actor) ON TABLE countersign.admin_event TO countersign_svc_format1_reviewer;
GRANT INSERT(detail) ON TABLE countersign.admin_event TO countersign_svc_format1_operator;
GRANT INSERT(detail) ON TABLE countersign.admin_event TO countersign_svc_format1_auditor;
GRANT INSERT(detail) ON TABLE countersign.admin_event TO countersign_svc_format1_reviewer;
GRANT SELECT ON TABLE countersign.decision TO countersign_svc_format1_proposer;
GRANT SELECT ON TABLE countersign.decision TO countersign_svc_format1_verifier;
GRANT SELECT ON TABLE countersign.decision TO countersign_svc_format1_reviewer;
GRANT SELECT ON TABLE countersign.decision TO countersign_svc_format1_executor;
GRANT SELECT ON TABLE countersign.decision TO countersign_svc_format1_auditor;
GRANT SELECT ON TABLE countersign.decision TO countersign_svc_format1_operator;
GRANT INSERT(proposal_id) ON TABLE countersign.decision TO countersign_svc_format1_verifier;
GRANT INSERT(proposal_id) ON TABLE countersign.decision TO countersign_svc_format1_reviewer;
GRANT INSERT(revision) ON TABLE countersign.decision TO countersign_svc_format1_verifier;
GRANT INSERT(revision) ON TABLE countersign.decision TO countersign_svc_format1_reviewer;
GRANT INSERT(by) ON TABLE countersign.decision TO countersign_svc_format1_verifier;
GRANT INSERT(by) ON TABLE countersign.decision TO countersign_svc_format1_reviewer;
GRANT INSERT(decision) ON TABLE countersign.decision TO countersign_svc_format1_verifier;
GRANT INSERT(decision) ON TABLE countersign.decision TO countersign_svc_format1_reviewer;
GRANT INSERT(digest) ON TABLE countersign.decision TO countersign_svc_format1_verifier;
GRANT INSERT(digest) ON TABLE countersign.decision TO countersign_svc_format1_reviewer;
GRANT INSERT(binding) ON TABLE countersign.decision TO countersign_svc_format1_verifier;
GRANT INSERT(binding) ON TABLE countersign.decision TO countersign_svc_format1_reviewer;
GRANT INSERT(comment) ON TABLE countersign.decision TO countersign_svc_format1_verifier;
GRANT INSERT(comment) ON TABLE countersign.decision TO countersign_svc_format1_reviewer;
GRANT INSERT(groups) ON TABLE countersign.decision TO countersign_svc_format1_verifier;
GRANT INSERT(groups) ON TABLE countersign.decision TO countersign_svc_format1_reviewer;
GRANT INSERT(key_id) ON TABLE countersign.decision TO countersign_svc_format1_verifier;
GRANT INSERT(key_id) ON TABLE countersign.decision TO countersign_svc_format1_reviewer;
GRANT SELECT ON TABLE countersign.outcome TO countersign_svc_format1_proposer;
GRANT SELECT ON TABLE countersign.outcome TO countersign_svc_format1_verifier;
GRANT SELECT ON TABLE countersign.outcome TO countersign_svc_format1_reviewer;
GRANT SELECT ON TABLE countersign.outcome TO countersign_svc_format1_executor;
GRANT SELECT ON TABLE countersign.outcome TO countersign_svc_format1_auditor;
GRANT SELECT ON TABLE countersign.outcome TO countersign_svc_format1_operator;
GRANT INSERT(proposal_id) ON TABLE countersign.outcome TO countersign_svc_format1_proposer;
GRANT INSERT(proposal_id) ON TABLE countersign.outcome TO countersign_svc_format1_verifier;
GRANT INSERT(proposal_id) ON TABLE countersign.outcome TO countersign_svc_format1_reviewer;
GRANT INSERT(proposal_id) ON TABLE countersign.outcome TO countersign_svc_format1_executor;
GRANT INSERT(revision) ON TABLE countersign.outcome TO countersign_svc_format1_proposer;
GRANT INSERT(revision) ON TABLE countersign.outcome TO countersign_svc_format1_verifier;
GRANT INSERT(revision) ON TABLE countersign.outcome TO countersign_svc_format1_reviewer;
GRANT INSERT(revision) ON TABLE countersign.outcome TO countersign_svc_format1_executor;
GRANT INSERT(state) ON TABLE countersign.outcome TO countersign_svc_format1_proposer;
GRANT INSERT(state) ON TABLE countersign.outcome TO countersign_svc_format1_verifier;
GRANT INSERT(state) ON TABLE countersign.outcome TO countersign_svc_format1_reviewer;
GRANT INSERT(state) ON TABLE countersign.outcome TO countersign_svc_format1_executor;
GRANT INSERT(by) ON TABLE countersign.outcome TO countersign_svc_format1_proposer;
GRANT INSERT(by) ON TABLE countersign.outcome TO countersign_svc_format1_verifier;
GRANT INSERT(by) ON TABLE countersign.outcome TO countersign_svc_format1_reviewer;
GRANT INSERT(by) ON TABLE countersign.outcome TO countersign_svc_format1_executor;
GRANT INSERT(effect) ON TABLE countersign.outcome TO countersign_svc_format1_proposer;
GRANT INSERT(effect) ON TABLE countersign.outcome TO countersign_svc_format1_verifier;
GRANT INSERT(effect) ON TABLE countersign.outcome TO countersign_svc_format1_reviewer;
GRANT INSERT(effect) ON TABLE countersign.outcome TO countersign_svc_format1_executor;
GRANT INSERT(results) ON TABLE countersign.outcome TO countersign_svc_format1_proposer;
GRANT INSERT(results) ON TABLE countersign.outcome TO countersign_svc_format1_verifier;
GRANT INSERT(results) ON TABLE countersign.outcome TO countersign_svc_format1_reviewer;
GRANT INSERT(results) ON TABLE countersign.outcome TO countersign_svc_format1_executor;
GRANT INSERT(problem) ON TABLE countersign.outcome TO countersign_svc_format1_proposer;
GRANT INSERT(problem) ON TABLE countersign.outcome TO countersign_svc_format1_verifier;
GRANT INSERT(problem) ON TABLE countersign.outcome TO countersign_svc_format1_reviewer;
GRANT INSERT(problem) ON TABLE countersign.outcome TO countersign_svc_format1_executor;
GRANT SELECT ON TABLE countersign.proposal TO countersign_svc_format1_proposer;
GRANT SELECT ON TABLE countersign.proposal TO countersign_svc_format1_verifier;
GRANT SELECT ON TABLE countersign.proposal TO countersign_svc_format1_reviewer;
GRANT SELECT ON TABLE countersign.proposal TO countersign_svc_format1_executor;
GRANT SELECT ON TABLE countersign.proposal TO countersign_svc_format1_auditor;
GRANT SELECT ON TABLE countersign.proposal TO countersign_svc_format1_operator;
GRANT INSERT(id) ON TABLE countersign.proposal TO countersign_svc_format1_proposer;
GRANT INSERT(id) ON TABLE countersign.proposal TO countersign_svc_format1_verifier;
GRANT INSERT(id) ON TABLE countersign.proposal TO countersign_svc_format1_reviewer;
GRANT INSERT(agent) ON TABLE countersign.proposal TO countersign_svc_format1_proposer;
GRANT INSERT(agent) ON TABLE countersign.proposal TO countersign_svc_format1_verifier;
GRANT INSERT(agent) ON TABLE countersign.proposal TO countersign_svc_format1_reviewer;
GRANT INSERT(key_id) ON TABLE countersign.proposal TO countersign_svc_format1_proposer;
GRANT INSERT(key_id) ON TABLE countersign.proposal TO countersign_svc_format1_verifier;
GRANT INSERT(key_id) ON TABLE countersign.proposal TO countersign_svc_format1_reviewer;
GRANT INSERT(tenant) ON TABLE countersign.proposal TO countersign_svc_format1_proposer;
GRANT INSERT(tenant) ON TABLE countersign.proposal TO countersign_svc_format1_verifier;
GRANT INSERT(tenant) ON TABLE countersign.proposal TO countersign_svc_format1_reviewer;
GRANT INSERT(workspace) ON TABLE countersign.proposal TO countersign_svc_format1_proposer;
GRANT INSERT(workspace) ON TABLE countersign.proposal TO countersign_svc_format1_verifier;
GRANT INSERT(workspace) ON TABLE countersign.proposal TO countersign_svc_format1_reviewer;
GRANT INSERT(read_workspaces) ON TABLE countersign.proposal TO countersign_svc_format1_proposer;
GRANT INSERT(read_workspaces) ON TABLE countersign.proposal TO countersign_svc_format1_verifier;
GRANT INSERT(read_workspaces) ON TABLE countersign.proposal TO countersign_svc_format1_reviewer;
GRANT INSERT(on_behalf_of) ON TABLE countersign.proposal TO countersign_svc_format1_proposer;
GRANT INSERT(on_behalf_of) ON TABLE countersign.proposal TO countersign_svc_format1_verifier;
GRANT INSERT(on_behalf_of) ON TABLE countersign.proposal TO countersign_svc_format1_reviewer;
GRANT INSERT(statements) ON TABLE countersign.proposal TO countersign_svc_format1_proposer;
GRANT INSERT(statements) ON TABLE countersign.proposal TO countersign_svc_format1_verifier;
GRANT INSERT(statements) ON TABLE countersign.proposal TO countersign_svc_format1_reviewer;
GRANT INSERT(intent) ON TABLE countersign.proposal TO countersign_svc_format1_proposer;
GRANT INSERT(intent) ON TABLE countersign.proposal TO countersign_svc_format1_verifier;
GRANT INSERT(intent) ON TABLE countersign.proposal TO countersign_svc_format1_reviewer;
GRANT INSERT(idempotency_key) ON TABLE countersign.proposal TO countersign_svc_format1_proposer;
GRANT INSERT(idempotency_key) ON TABLE countersign.proposal TO countersign_svc_format1_verifier;
GRANT INSERT(idempotency_key) ON TABLE countersign.proposal TO countersign_svc_format1_reviewer;
GRANT INSERT(undoes) ON TABLE countersign.proposal TO countersign_svc_format1_proposer;
GRANT INSERT(undoes) ON TABLE countersign.proposal TO countersign_svc_format1_verifier;
GRANT INSERT(undoes) ON TABLE countersign.proposal TO countersign_svc_format1_reviewer;
GRANT INSERT(requested_by) ON TABLE countersign.proposal TO countersign_svc_format1_proposer;
GRANT INSERT(requested_by) ON TABLE countersign.proposal TO countersign_svc_format1_verifier;
GRANT INSERT(requested_by) ON TABLE countersign.proposal TO countersign_svc_format1_reviewer;
GRANT SELECT ON TABLE countersign.row_change TO countersign_svc_format1_verifier;
GRANT SELECT ON TABLE countersign.row_change TO countersign_svc_format1_reviewer;
GRANT SELECT ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT SELECT ON TABLE countersign.row_change TO countersign_svc_format1_auditor;
GRANT SELECT ON TABLE countersign.row_change TO countersign_svc_format1_operator;
GRANT INSERT(proposal_id) ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT INSERT(ordinal) ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT INSERT("table") ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT INSERT(operation) ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT INSERT(key) ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT INSERT(old) ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT INSERT(new) ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT INSERT(changed) ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT INSERT(set_at_commit) ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT INSERT(side_effect) ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT INSERT(by_trigger) ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT INSERT(trigger_columns) ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT INSERT(key_hash) ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT INSERT(new_key_hash) ON TABLE countersign.row_change TO countersign_svc_format1_executor;
GRANT SELECT ON TABLE countersign.statement_check TO countersign_svc_format1_auditor;
GRANT SELECT ON TABLE countersign.statement_check TO countersign_svc_format1_operator;
GRANT INSERT(kind) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(agent) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(tenant) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(workspace) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(database) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(role) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(application_name) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(queryid) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(normalized_query) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(decision) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(reason) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(estimated_cost) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(estimated_rows) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(relations) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(policy_version) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT INSERT(catalog_version) ON TABLE countersign.statement_check TO countersign_svc_format1_proposer;
GRANT SELECT ON TABLE countersign.verification TO countersign_svc_format1_proposer;
GRANT SELECT ON TABLE countersign.verification TO countersign_svc_format1_verifier;
GRANT SELECT ON TABLE countersign.verification TO countersign_svc_format1_reviewer;
GRANT SELECT ON TABLE countersign.verification TO countersign_svc_format1_executor;
GRANT SELECT ON TABLE countersign.verification TO countersign_svc_format1_auditor;
GRANT SELECT ON TABLE countersign.verification TO countersign_svc_format1_operator;
GRANT INSERT(proposal_id) ON TABLE countersign.verification TO countersign_svc_format1_verifier;
GRANT INSERT(revision) ON TABLE countersign.verification TO countersign_svc_format1_verifier;
GRANT INSERT(verdict) ON TABLE countersign.verification TO countersign_svc_format1_verifier;
GRANT INSERT(policy_version) ON TABLE countersign.verification TO countersign_svc_format1_verifier;
GRANT INSERT(cause) ON TABLE countersign.verification TO countersign_svc_format1_verifier;
GRANT INSERT(effect) ON TABLE countersign.verification TO countersign_svc_format1_verifier;
GRANT INSERT(review) ON TABLE countersign.verification TO countersign_svc_format1_verifier;
GRANT INSERT(results) ON TABLE countersign.verification TO countersign_svc_format1_verifier;
GRANT INSERT(problem) ON TABLE countersign.verification TO countersign_svc_format1_verifier;
GRANT INSERT(expires_at) ON TABLE countersign.verification TO countersign_svc_format1_verifier;
GRANT SELECT ON TABLE countersign_state.annotation TO countersign_svc_format1_proposer;
GRANT SELECT ON TABLE countersign_state.annotation TO countersign_svc_format1_reviewer;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE countersign_state.annotation TO countersign_svc_format1_operator;
GRANT SELECT,INSERT,UPDATE ON TABLE countersign_state.audit_position TO countersign_svc_format1_auditor;
GRANT SELECT ON TABLE countersign_state.audit_position TO countersign_svc_format1_operator;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE countersign_state.budget TO countersign_svc_format1_executor;
GRANT SELECT ON TABLE countersign_state.budget_spend TO countersign_svc_format1_verifier;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE countersign_state.budget_spend TO countersign_svc_format1_executor;
GRANT SELECT ON TABLE countersign_state.credential TO countersign_svc_format1_proposer;
GRANT SELECT ON TABLE countersign_state.credential TO countersign_svc_format1_verifier;
GRANT SELECT ON TABLE countersign_state.credential TO countersign_svc_format1_reviewer;
GRANT SELECT ON TABLE countersign_state.credential TO countersign_svc_format1_executor;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE countersign_state.credential TO countersign_svc_format1_operator;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE countersign_state.credential_secret TO countersign_svc_format1_operator;
GRANT SELECT(token_hash) ON TABLE countersign_state.credential_secret TO countersign_svc_format1_proposer;
GRANT SELECT(token_hash) ON TABLE countersign_state.credential_secret TO countersign_svc_format1_reviewer;
GRANT SELECT(key_id) ON TABLE countersign_state.credential_secret TO countersign_svc_format1_proposer;
GRANT SELECT(key_id) ON TABLE countersign_state.credential_secret TO countersign_svc_format1_reviewer;
GRANT SELECT(key_id) ON TABLE countersign_state.credential_secret TO countersign_svc_format1_verifier;
GRANT SELECT(signing_key) ON TABLE countersign_state.credential_secret TO countersign_svc_format1_verifier;
GRANT SELECT(valid_until) ON TABLE countersign_state.credential_secret TO countersign_svc_format1_proposer;
GRANT SELECT(valid_until) ON TABLE countersign_state.credential_secret TO countersign_svc_format1_reviewer;
GRANT SELECT(valid_until) ON TABLE countersign_state.credential_secret TO countersign_svc_format1_verifier;
GRANT SELECT,DELETE,UPDATE ON TABLE countersign_state.delivery TO countersign_svc_format1_reviewer;
GRANT SELECT ON TABLE countersign_state.policy TO countersign_svc_format1_proposer;
GRANT SELECT ON TABLE countersign_state.policy TO countersign_svc_format1_verifier;
GRANT SELECT ON TABLE countersign_state.policy TO countersign_svc_format1_reviewer;
GRANT SELECT ON TABLE countersign_state.policy TO countersign_svc_format1_executor;
GRANT SELECT ON TABLE countersign_state.policy TO countersign_svc_format1_auditor;
GRANT SELECT,INSERT ON TABLE countersign_state.policy TO countersign_svc_format1_operator;
GRANT INSERT ON TABLE countersign_state.preview TO countersign_svc_format1_verifier;
GRANT SELECT,DELETE ON TABLE countersign_state.preview TO countersign_svc_format1_reviewer;
GRANT SELECT,DELETE ON TABLE countersign_state.preview TO countersign_svc_format1_executor;
GRANT SELECT ON TABLE countersign_state.preview TO countersign_svc_format1_operator;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE countersign_state.progress TO countersign_svc_format1_proposer;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE countersign_state.progress TO countersign_svc_format1_verifier;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE countersign_state.progress TO countersign_svc_format1_reviewer;
GRANT SELECT,DELETE,UPDATE ON TABLE countersign_state.progress TO countersign_svc_format1_executor;
GRANT SELECT ON TABLE countersign_state.progress TO countersign_svc_format1_auditor;
GRANT SELECT ON TABLE countersign_state.progress TO countersign_svc_format1_operator;
GRANT SELECT,INSERT,DELETE ON TABLE countersign_state.session TO countersign_svc_format1_reviewer;
GRANT INSERT ON TABLE countersign_state.sign_in_link TO countersign_svc_format1_operator;
GRANT SELECT,DELETE ON TABLE countersign_state.sign_in_link TO countersign_svc_format1_reviewer;
GRANT ALL ON TABLE public.fine TO format1_clerk;
GRANT ALL ON TABLE public.loan TO format1_clerk;
GRANT USAGE ON SEQUENCE public.loan_id_seq TO format1_clerk;
GRANT ALL ON TABLE public.member TO format1_clerk;
GRANT ALL ON TABLE public.tally TO format1_clerk;
