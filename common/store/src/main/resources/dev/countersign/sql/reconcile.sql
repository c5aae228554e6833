-- Replaced by every init. Mends the records after a restore.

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
