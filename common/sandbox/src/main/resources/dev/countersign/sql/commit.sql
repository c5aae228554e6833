-- Replaced by every init. The checks before a commit, and the records that it writes.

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
