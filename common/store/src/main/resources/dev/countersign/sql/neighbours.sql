-- Run by every init, for what else lives in the cluster.
DO $$
DECLARE
  keyless regclass;
  stranger name;
BEGIN
  -- A publication of all tables forbids updating or deleting from a table that has no replica identity.
  FOR keyless IN
    SELECT c.oid FROM pg_class c
    WHERE c.relnamespace IN ('countersign'::regnamespace, 'countersign_state'::regnamespace)
      AND c.relkind = 'r' AND c.relpersistence = 'p' AND c.relreplident = 'd'
      AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)
  LOOP
    EXECUTE format('ALTER TABLE %s REPLICA IDENTITY FULL', keyless);
  END LOOP;

  -- A copy of a database still has its grants to the original's logins.
  FOR stranger IN
    SELECT r.rolname FROM pg_namespace n, aclexplode(n.nspacl) granted, pg_roles r
    WHERE n.nspname = 'countersign_state' AND r.oid = granted.grantee
      AND starts_with(r.rolname, '${login_prefix}') AND r.rolname <> ALL (string_to_array('${everyone}', ', '))
  LOOP
    EXECUTE format('REVOKE ALL ON ALL TABLES IN SCHEMA countersign, countersign_state FROM %1$I;'
                   ' REVOKE ALL ON ALL SEQUENCES IN SCHEMA countersign, countersign_state FROM %1$I;'
                   ' REVOKE ALL ON ALL ROUTINES IN SCHEMA countersign_state FROM %1$I;'
                   ' REVOKE ALL ON SCHEMA countersign_state FROM %1$I', stranger);
  END LOOP;
END $$;
