-- Runs statements as the role that owns this function. Inside a SECURITY DEFINER function the role
-- cannot be changed and the transaction cannot be ended, and the role cannot use this schema, so it
-- cannot alter the function either. An error undoes every statement and is returned as data.
CREATE FUNCTION countersign_sandbox.${role}(job countersign_state.job) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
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
  FOR i IN 1 .. pg_catalog.cardinality(job.settings) BY 2 LOOP
    line := pg_catalog.set_config(job.settings[i], job.settings[i + 1], true);
  END LOOP;
  line := pg_catalog.set_config('lock_timeout', job.lock_timeout, true)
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
          line := countersign.row_text(result_row);
          -- As JSON, a control character takes six bytes.
          bytes := bytes + greatest(pg_catalog.octet_length(line), pg_catalog.octet_length(pg_catalog.to_json(line)::text) / 2);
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
  DECLARE
    error_schema text;
    error_table text;
    error_column text;
    error_constraint text;
    error_type text;
    error_stack text;
    own_stack text;
  BEGIN
    GET STACKED DIAGNOSTICS error_schema = SCHEMA_NAME, error_table = TABLE_NAME, error_column = COLUMN_NAME,
      error_constraint = CONSTRAINT_NAME, error_type = PG_DATATYPE_NAME, error_stack = PG_EXCEPTION_CONTEXT;
    GET DIAGNOSTICS own_stack = PG_CONTEXT;
    IF job.mode = 'types' AND EXISTS (SELECT FROM pg_prepared_statements WHERE name = 'countersign_types') THEN
      EXECUTE 'DEALLOCATE countersign_types';
    END IF;
    -- In any language a stack has a line for each frame. The statement's own frame, if any, quotes it.
    line := replace(error_stack, coalesce(job.statements[n], 'SET CONSTRAINTS ALL IMMEDIATE'), '');
    RETURN json_build_object('statement', n, 'error', json_build_object(
      'sqlstate', SQLSTATE, 'message', left(SQLERRM, 1000), 'schema', nullif(error_schema, ''),
      'table', nullif(error_table, ''), 'column', nullif(error_column, ''),
      'constraint', nullif(error_constraint, ''), 'data_type', nullif(error_type, ''),
      'context', CASE WHEN cardinality(string_to_array(line, E'\n'))
                         > cardinality(string_to_array(own_stack, E'\n')) + (line <> error_stack)::int
                      THEN left(line, 4000) END));
  END;
END $$;
