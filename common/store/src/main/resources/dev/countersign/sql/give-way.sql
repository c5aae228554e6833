-- Replaced by every init. Ends the caller's login's other sessions when they keep one of the database's
-- own users waiting. It runs in the server, so it goes on while Countersign is paused or cut off. It
-- returns once `at_least` has passed, at the first moment when the login has no transaction open, or else
-- a minute later.
--
-- It commits after each look, so that it holds back no vacuum. A procedure that commits can have no SET
-- clause; Countersign's sessions have pg_catalog alone as their search path.
CREATE OR REPLACE PROCEDURE countersign_state.give_way(at_least interval) LANGUAGE plpgsql AS $$
DECLARE
  poll CONSTANT interval = '25 ms';
  earliest_end CONSTANT timestamptz = clock_timestamp() + at_least;
  -- A younger transaction is left to finish, or nothing could ever write to a busy row. A waiter looks
  -- for a deadlock once, after deadlock_timeout, and is itself the victim.
  grace CONSTANT interval = least('200 ms', current_setting('deadlock_timeout')::interval / 4);
  -- The transactions that have already waited out one grace, and are not made to wait out another.
  served text[] = '{}';
  oldest timestamptz;
  running int[];
  overdue int[];
  blockers int[];
  waiters text[];
BEGIN
  LOOP
    -- A commit that only waits for a standby has already happened, so ending it would gain nothing.
    -- Without track_activities a transaction's age is unknown, and it gets no grace.
    SELECT min(began), array_agg(pid), array_agg(pid) FILTER (WHERE began <= clock_timestamp() - grace)
    INTO oldest, running, overdue
    FROM pg_stat_get_activity(NULL) own, coalesce(xact_start,
      CASE WHEN state = 'disabled' AND coalesce(backend_xid, backend_xmin) IS NOT NULL THEN now() - grace END) began
    WHERE usesysid = to_regrole(quote_ident(session_user)) AND began IS NOT NULL AND pid <> pg_backend_pid()
      AND wait_event IS DISTINCT FROM 'SyncRep' AND query <> current_query();
    EXIT WHEN clock_timestamp() > earliest_end + CASE WHEN running IS NULL THEN '0' ELSE interval '1 minute' END;

    IF overdue IS NOT NULL OR running IS NOT NULL AND served <> '{}' THEN
      -- Autovacuum has no user, and can wait.
      WITH locks AS MATERIALIZED (SELECT pid, virtualtransaction, granted FROM pg_locks)
      SELECT array_agg(DISTINCT blocker), array_agg(DISTINCT l.virtualtransaction),
             ARRAY(SELECT DISTINCT virtualtransaction FROM locks WHERE virtualtransaction = ANY (served))
      INTO blockers, waiters, served
      FROM locks l JOIN pg_stat_activity waiter USING (pid), unnest(pg_blocking_pids(l.pid)) blocker
      WHERE NOT l.granted AND waiter.datname = current_database()
        AND NOT starts_with(waiter.usename, '${login_prefix}')
        AND blocker = ANY (CASE WHEN l.virtualtransaction = ANY (served) THEN running ELSE overdue END);
      IF blockers IS NOT NULL THEN
        served := served || waiters;
        DELETE FROM countersign_state.gave_way WHERE at < now() - interval '10 minutes';
        INSERT INTO countersign_state.gave_way (pid) SELECT unnest(blockers);
        COMMIT;
        PERFORM pg_terminate_backend(blocker) FROM unnest(blockers) blocker;
      END IF;
    END IF;

    COMMIT;
    PERFORM pg_sleep(extract(epoch FROM CASE WHEN served <> '{}' THEN poll
      ELSE greatest(poll, least(oldest, now()) + grace - clock_timestamp()) END));
    COMMIT;
  END LOOP;
END $$;
