-- Replaced by every init. Stops or resumes commits, for one agent or, with NULL, for all.
-- It lets the reviewer's login do that without the right to change the rest of the control row.
CREATE OR REPLACE FUNCTION countersign_state.set_frozen(agent text, stop boolean) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
  -- Waits for the commits that are under way.
  LOCK TABLE countersign_state.control IN EXCLUSIVE MODE;
  UPDATE countersign_state.control SET
    frozen = CASE WHEN agent IS NULL THEN stop ELSE frozen END,
    frozen_agents = ARRAY(
      SELECT name FROM unnest(frozen_agents) name WHERE name IS DISTINCT FROM agent
      UNION SELECT agent WHERE stop AND agent IS NOT NULL
      ORDER BY 1);
$$;
