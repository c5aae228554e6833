-- Replaced by every init. What an undo and its rehearsal need inside PostgreSQL.

-- Runs a proposal and leaves its writes in the caller's transaction, so that their undo can be
-- rehearsed with dry_run. The verifier can still only roll back: COMMIT fails on never_commits.
CREATE OR REPLACE FUNCTION countersign_state.run_doomed(job countersign_state.job)
RETURNS SETOF countersign_state.finding
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE reports text[] = countersign_state.enter(job, 1);
BEGIN
  RETURN QUERY SELECT * FROM countersign_state.measure(job, reports);
  SET CONSTRAINTS countersign_state.never_commits DEFERRED;
  INSERT INTO countersign_state.doomed VALUES (pg_current_xact_id()), (pg_current_xact_id());
END $$;

-- The next two run as their caller and on its search path, which triggers rely on.

-- Fires the deferred triggers of the round before, and defers all that can be deferred.
CREATE OR REPLACE FUNCTION countersign.begin_round() RETURNS void
LANGUAGE plpgsql
AS $$
BEGIN
  SET CONSTRAINTS ALL IMMEDIATE;
  SET CONSTRAINTS ALL DEFERRED;
END $$;

-- Runs each statement, and tries those that fail again after the others, for as long as that helps.
-- Returns the ones that fail to the end, by their place from 1.
CREATE OR REPLACE FUNCTION countersign.run_in_any_order(statements text[])
RETURNS TABLE (place int, state text, message text)
LANGUAGE plpgsql
AS $$
DECLARE
  pending int[] = ARRAY(SELECT pg_catalog.generate_subscripts(statements, 1));
  failed int[];
  states text[];
  messages text[];
BEGIN
  SET CONSTRAINTS ALL IMMEDIATE;
  LOOP
    failed := '{}';
    states := '{}';
    messages := '{}';
    FOREACH place IN ARRAY pending LOOP
      BEGIN
        EXECUTE statements[place];
      EXCEPTION
        WHEN lock_not_available OR transaction_rollback THEN
          RAISE;
        WHEN OTHERS THEN
          failed := pg_catalog.array_append(failed, place);
          states := pg_catalog.array_append(states, SQLSTATE);
          messages := pg_catalog.array_append(messages, pg_catalog.left(SQLERRM, 300));
      END;
    END LOOP;
    EXIT WHEN pg_catalog.cardinality(failed) IN (0, pg_catalog.cardinality(pending));
    -- Each pass goes the other way, so that a chain of rows in either order needs only two.
    pending := ARRAY(SELECT f.place FROM pg_catalog.unnest(failed) WITH ORDINALITY f (place, n) ORDER BY f.n DESC);
  END LOOP;
  RETURN QUERY SELECT * FROM ROWS FROM (pg_catalog.unnest(failed), pg_catalog.unnest(states), pg_catalog.unnest(messages));
END $$;

GRANT EXECUTE ON FUNCTION countersign.begin_round, countersign.run_in_any_order TO PUBLIC;
