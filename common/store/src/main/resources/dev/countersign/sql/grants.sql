-- Replaced by every init. Each login gets only what its service needs.
REVOKE ALL ON ALL TABLES IN SCHEMA countersign, countersign_state FROM PUBLIC, ${everyone};
REVOKE ALL ON ALL ROUTINES IN SCHEMA countersign_state FROM PUBLIC, ${everyone};

-- Any table's owner may put the capture trigger on it. The schema's tables stay closed.
GRANT USAGE ON SCHEMA countersign TO PUBLIC;
-- Every writer of a watched table needs the right to the function in its WHEN clause.
GRANT EXECUTE ON FUNCTION countersign.capture, countersign.count_write, countersign.dry_run TO PUBLIC;
GRANT EXECUTE ON FUNCTION countersign.unpack TO ${everyone};
GRANT USAGE ON SCHEMA countersign_state TO ${everyone};
GRANT USAGE ON SEQUENCE countersign.record_id TO ${everyone};

DO $$
DECLARE g record;
BEGIN
  FOR g IN SELECT * FROM (VALUES ${record_types}) v (record_table, logins) LOOP
    EXECUTE format('GRANT INSERT (%s) ON %s TO %s',
      (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
       WHERE attrelid = g.record_table::regclass AND attnum > 0 AND NOT attisdropped
         AND attname NOT IN ('record_id', 'at', 'timestamp', 'recorded_by')),
      g.record_table, g.logins);
  END LOOP;
END $$;

GRANT SELECT ON countersign.proposal, countersign.verification, countersign.decision, countersign.outcome,
  countersign_state.control, countersign_state.policy, countersign_state.progress TO ${everyone};
GRANT SELECT ON countersign.row_change, countersign.row_pack, countersign.every_row_change TO ${verifier}, ${reviewer}, ${executor};
GRANT SELECT ON ALL TABLES IN SCHEMA countersign TO ${auditor}, ${operator};

GRANT INSERT ON countersign_state.progress TO ${proposer}, ${verifier}, ${reviewer}, ${executor};
GRANT SELECT ON countersign_state.job_progress TO ${everyone};
GRANT UPDATE (paused_by, held_by) ON countersign_state.job_progress TO ${proposer}, ${reviewer};
GRANT INSERT, DELETE ON countersign_state.job_progress TO ${reviewer};
GRANT UPDATE ON countersign_state.job_progress TO ${executor};
GRANT UPDATE, DELETE ON countersign_state.progress TO ${proposer}, ${verifier}, ${reviewer}, ${executor};
GRANT SELECT, UPDATE (next_attempt_at), DELETE ON countersign_state.notice TO ${proposer}, ${verifier}, ${reviewer}, ${executor};
GRANT INSERT ON countersign_state.notice, countersign_state.preview TO ${verifier};
GRANT SELECT ON countersign_state.preview TO ${verifier}, ${reviewer}, ${executor}, ${operator};
GRANT DELETE ON countersign_state.preview TO ${reviewer}, ${executor};

GRANT SELECT ON countersign_state.credential TO ${proposer}, ${verifier}, ${reviewer}, ${executor};
GRANT SELECT (token_hash, key_id, valid_until) ON countersign_state.credential_secret TO ${proposer}, ${reviewer};
GRANT SELECT (signing_key, key_id, valid_until) ON countersign_state.credential_secret TO ${verifier};
GRANT SELECT ON countersign_state.annotation TO ${everyone};

GRANT SELECT ON countersign_state.budget_spend TO ${verifier};
GRANT SELECT, INSERT, UPDATE, DELETE ON countersign_state.budget, countersign_state.budget_spend TO ${executor};

GRANT SELECT, INSERT, UPDATE, DELETE ON countersign_state.credential, countersign_state.credential_secret,
  countersign_state.annotation TO ${operator};
GRANT INSERT ON countersign_state.policy TO ${operator};
GRANT UPDATE ON countersign_state.control TO ${operator};
GRANT UPDATE (diverged, compared_in) ON countersign_state.control TO ${auditor};
GRANT SELECT, INSERT, UPDATE ON countersign_state.audit_position TO ${auditor};
GRANT SELECT ON countersign_state.audit_position TO ${operator}, ${executor};
GRANT SELECT ON SEQUENCE countersign.record_id TO ${auditor};
GRANT EXECUTE ON FUNCTION countersign_state.incarnation TO ${everyone};
GRANT EXECUTE ON FUNCTION countersign_state.restore_lost, countersign_state.close_lost TO ${operator};
GRANT EXECUTE ON FUNCTION countersign_state.erase, countersign_state.prune, countersign_state.expired_records TO ${operator}, ${auditor};
GRANT EXECUTE ON FUNCTION countersign_state.is_used_key TO ${proposer}, ${verifier}, ${reviewer};

GRANT EXECUTE ON PROCEDURE countersign_state.give_way TO ${proposer}, ${verifier}, ${executor};
GRANT SELECT, INSERT, DELETE ON countersign_state.gave_way TO ${proposer}, ${verifier}, ${executor};
GRANT EXECUTE ON FUNCTION countersign_state.read TO ${proposer}, ${verifier}, ${executor};
GRANT EXECUTE ON FUNCTION countersign_state.run TO ${verifier}, ${executor};
GRANT EXECUTE ON FUNCTION countersign_state.dry_run TO ${verifier}, ${executor};
GRANT EXECUTE ON FUNCTION countersign_state.run_doomed TO ${verifier};
GRANT EXECUTE ON FUNCTION countersign_state.apply, countersign_state.conclude, countersign_state.record_rows,
  countersign_state.index_packs TO ${executor};

GRANT INSERT ON countersign_state.sign_in_link TO ${operator};
GRANT SELECT, DELETE ON countersign_state.sign_in_link TO ${reviewer};
GRANT SELECT, INSERT, DELETE ON countersign_state.session TO ${reviewer};
GRANT SELECT, UPDATE, DELETE ON countersign_state.delivery TO ${reviewer};
GRANT EXECUTE ON FUNCTION countersign_state.subscribe TO ${reviewer};
GRANT EXECUTE ON FUNCTION countersign_state.set_frozen TO ${reviewer}, ${operator};
