-- Replaced by every init. For the database's own triggers, to skip a call that no rollback takes back.

-- True while Countersign runs statements that it will roll back; false in its commit, and in every
-- session of the application. It goes by the login, and by the part of the call stack that lies outside
-- the sandbox, which is printed last. No statement can change either of them.
CREATE OR REPLACE FUNCTION countersign.dry_run() RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE stack text;
BEGIN
  IF NOT starts_with(session_user, '${login_prefix}') THEN
    RETURN false;
  END IF;
  GET DIAGNOSTICS stack = PG_CONTEXT;
  RETURN strpos(split_part(stack, 'countersign_state.enter(', -1), 'countersign_state.apply(') = 0;
END $$;
