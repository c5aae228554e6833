-- A fingerprint of each relation name, over the catalog rows of all relations that have it, and under
-- the empty name one of all that belongs to no relation. As in version.sql, a changed row has a new xmin.
WITH named AS MATERIALIZED (
  SELECT oid, xmin, relname FROM pg_class WHERE :names AND relpersistence <> 't' AND relkind <> 't'
), schemas AS MATERIALIZED (
  SELECT oid, xmin FROM pg_namespace WHERE nspname !~ '^pg_(toast_)?temp_'
)
SELECT name, sum(hashint8extended(id::bigint, hashtext(seed)) >> 24)::bigint FROM (
  SELECT r.relname::text, part.id, part.xmin::text FROM named r, LATERAL (
    SELECT r.oid, r.xmin
    UNION ALL SELECT attrelid, xmin FROM pg_attribute WHERE attrelid = r.oid AND attnum > 0
    UNION ALL SELECT oid, xmin FROM pg_attrdef WHERE adrelid = r.oid
    UNION ALL SELECT indexrelid, xmin FROM pg_index WHERE indrelid = r.oid
    UNION ALL SELECT indexrelid, (SELECT xmin FROM pg_class WHERE oid = indexrelid) FROM pg_index WHERE indrelid = r.oid
    UNION ALL SELECT oid, xmin FROM pg_constraint WHERE conrelid = r.oid
    -- A foreign key that refers to the table shows as triggers on it.
    UNION ALL SELECT oid, xmin FROM pg_trigger WHERE tgrelid = r.oid
    UNION ALL SELECT oid, xmin FROM pg_rewrite WHERE ev_class = r.oid
    UNION ALL SELECT oid, xmin FROM pg_policy WHERE polrelid = r.oid
    UNION ALL SELECT inhrelid, xmin FROM pg_inherits WHERE inhparent = r.oid
    UNION ALL SELECT inhparent, xmin FROM pg_inherits WHERE inhrelid = r.oid) AS part (id, xmin)
  UNION ALL
  SELECT '', id, xmin::text FROM (
    SELECT oid, xmin FROM schemas
    UNION ALL SELECT oid, xmin FROM pg_type WHERE oid >= 16384 AND typtype <> 'c' AND typelem = 0 AND typnamespace IN (SELECT oid FROM schemas)
    UNION ALL SELECT oid, xmin FROM pg_constraint WHERE conrelid = 0
    UNION ALL SELECT oid, xmin FROM pg_proc WHERE oid >= 16384 AND pronamespace IN (SELECT oid FROM schemas)
    UNION ALL SELECT oid, xmin FROM pg_operator WHERE oid >= 16384
    UNION ALL SELECT oid, xmin FROM pg_cast WHERE oid >= 16384
    UNION ALL SELECT oid, xmin FROM pg_enum
    UNION ALL SELECT member, xmin FROM pg_auth_members
    UNION ALL SELECT setrole, xmin FROM pg_db_role_setting
    UNION ALL SELECT datdba, xmin FROM pg_database WHERE datname = current_database()) AS part (id, xmin)
  UNION ALL
  SELECT '', oid, concat(rolname, rolsuper, rolinherit) FROM pg_roles
) AS part (name, id, seed)
GROUP BY name
