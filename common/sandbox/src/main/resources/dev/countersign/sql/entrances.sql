-- Replaced by every init. Each service's way into the sandbox.

-- The proposer's only way in: read-only, and always rolled back. Each statement is a run of its own.
DROP FUNCTION IF EXISTS countersign_state.read(countersign_state.job);
CREATE FUNCTION countersign_state.read(job countersign_state.job) RETURNS SETOF text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE reports text[];
BEGIN
  IF (job.mode IN ('plan', 'read', 'types')) IS NOT TRUE THEN
    RAISE insufficient_privilege USING MESSAGE = 'this entrance only reads';
  END IF;
  BEGIN
    reports := countersign_state.enter(job, cardinality(job.statements));
    RAISE SQLSTATE 'CS000';
  EXCEPTION WHEN SQLSTATE 'CS000' THEN
  END;
  PERFORM pg_advisory_unlock_all();
  RESET statement_timeout;
  RETURN QUERY SELECT unnest(reports);
END $$;

-- The findings are returned, and the writes always rolled back. To rehearse an undo, it is also
-- called in a transaction that has written already.
CREATE OR REPLACE FUNCTION countersign_state.dry_run(job countersign_state.job, runs int)
RETURNS SETOF countersign_state.finding
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
  reports text[];
  outer_xact xid8 = pg_current_xact_id_if_assigned();
BEGIN
  BEGIN
    IF outer_xact IS NOT NULL THEN
      -- These would fail the run's own check of its deferred constraints. The rollback brings them back.
      DELETE FROM countersign_state.doomed WHERE xact = outer_xact;
    END IF;
    reports := countersign_state.enter(job, runs);
    RETURN QUERY SELECT * FROM countersign_state.measure(job, reports);
    RAISE SQLSTATE 'CS000';
  EXCEPTION WHEN SQLSTATE 'CS000' THEN
  END;
  IF outer_xact IS NULL THEN
    -- Nothing was kept, so there is nothing to wait for the disk for.
    PERFORM set_config('synchronous_commit', 'off', true);
  END IF;
  PERFORM pg_advisory_unlock_all();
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

-- What the verifier and the executor call, each with its own rights: a dry run without `ids`, else
-- the commit. So both send the same text, and a trigger that logs current_query() writes the same.
CREATE OR REPLACE FUNCTION countersign_state.run(
  job countersign_state.job, runs int, ids uuid[], approved_revision int, checked_policy bigint, agent_key text, heed_agent_freeze boolean)
RETURNS SETOF countersign_state.finding LANGUAGE plpgsql
AS $$
BEGIN
  IF pg_catalog.cardinality(ids) = 0 THEN
    RETURN QUERY SELECT * FROM countersign_state.dry_run(job, runs);
  ELSE
    RETURN QUERY SELECT * FROM countersign_state.apply(job, ids, approved_revision, checked_policy, agent_key, heed_agent_freeze);
  END IF;
END $$;
