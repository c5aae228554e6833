-- Writes the records that a one-row update leaves, in the same three transactions as the services do.
CREATE PROCEDURE write_records(first int, last int, per_second int) LANGUAGE plpgsql AS $$
DECLARE
  began timestamptz = clock_timestamp();
  id uuid;
  digest text;
  effect json;
  results json = '[{"row_count":1,"returning":null}]';
BEGIN
  FOR n IN first .. last LOOP
    id := gen_random_uuid();
    digest := encode(sha256(id::text::bytea), 'hex');
    effect := format('{"digest":"%s","rows":1,"tables":[{"table":"public.account","operation":"update","rows":1,'
                     '"side_effect":false,"visible":true}],"schema_change":null}', digest);
    INSERT INTO countersign.proposal (recorded_by, id, agent, key_id, read_workspaces, statements, undoes)
    VALUES ('countersign_svc_measured_proposer', id, 'bot', 'k3f9a2c1d8e7b6a5', '[]',
            format('[{"sql":"UPDATE account SET balance = balance + 1 WHERE id = %s","params":[]}]', n)::json, '[]');
    COMMIT;
    INSERT INTO countersign.verification (recorded_by, proposal_id, revision, verdict, policy_version, effect, results, expires_at)
    VALUES ('countersign_svc_measured_verifier', id, 1, 'approved', 1, effect, results, now() + interval '1 day');
    INSERT INTO countersign.decision (recorded_by, proposal_id, revision, by, decision, digest, groups)
    VALUES ('countersign_svc_measured_verifier', id, 1, 'rule:small', 'approve', digest, '[]');
    COMMIT;
    INSERT INTO countersign.outcome (recorded_by, proposal_id, revision, state, effect, results)
    VALUES ('countersign_svc_measured_executor', id, 1, 'committed', effect, results);
    INSERT INTO countersign.row_change (recorded_by, proposal_id, ordinal, "table", operation, key, old, new, changed,
                                        set_at_commit, side_effect, by_trigger, trigger_columns, key_hash)
    VALUES ('countersign_svc_measured_executor', id, 0, 'public.account', 'update', format('{"id":"%s"}', n)::json,
            format('{"id":"%s","balance":"0"}', n)::json, format('{"id":"%s","balance":"1"}', n)::json, '["balance"]',
            '[]', false, false, '[]', hashint8extended(n, 0));
    COMMIT;
    IF n % 10 = 0 THEN
      PERFORM pg_sleep_until(began + (n - first) * interval '1 s' / per_second);
    END IF;
  END LOOP;
END $$;
