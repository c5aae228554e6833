-- A fingerprint of the system catalogs. Changing a catalog row gives it a new xmin, while VACUUM
-- and ANALYZE write in place. Temporary objects, which come and go all day, are left out.
WITH lasting AS MATERIALIZED (
  SELECT oid, xmin, relkind FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't' AND relkind <> 't'
), schemas AS MATERIALIZED (
  SELECT oid, xmin FROM pg_namespace WHERE nspname !~ '^pg_(toast_)?temp_'
)
SELECT to_hex(count(*)) || '-' || to_hex(coalesce(sum(hashint8extended(id, seed) >> 24), 0)::bigint)
FROM (
  SELECT id::bigint, hashtext(xmin::text)::bigint FROM (
    SELECT oid, xmin FROM lasting
    UNION ALL SELECT oid, xmin FROM schemas
    UNION ALL SELECT attrelid, xmin FROM pg_attribute
      WHERE attrelid >= 16384 AND attnum > 0 AND attrelid IN (SELECT oid FROM lasting WHERE relkind <> 'i')
    UNION ALL SELECT oid, xmin FROM pg_attrdef WHERE adrelid IN (SELECT oid FROM lasting)
    UNION ALL SELECT indexrelid, xmin FROM pg_index WHERE indrelid IN (SELECT oid FROM lasting)
    UNION ALL SELECT oid, xmin FROM pg_constraint WHERE oid >= 16384 AND connamespace IN (SELECT oid FROM schemas)
    UNION ALL SELECT oid, xmin FROM pg_type WHERE oid >= 16384 AND typnamespace IN (SELECT oid FROM schemas)
    UNION ALL SELECT oid, xmin FROM pg_proc WHERE oid >= 16384 AND pronamespace IN (SELECT oid FROM schemas)
    UNION ALL SELECT oid, xmin FROM pg_operator WHERE oid >= 16384
    UNION ALL SELECT oid, xmin FROM pg_cast WHERE oid >= 16384
    UNION ALL SELECT oid, xmin FROM pg_trigger WHERE tgrelid IN (SELECT oid FROM lasting)
    UNION ALL SELECT oid, xmin FROM pg_rewrite WHERE ev_class IN (SELECT oid FROM lasting)
    UNION ALL SELECT objoid, xmin FROM pg_description WHERE objoid >= 16384
    UNION ALL SELECT oid, xmin FROM pg_enum
    UNION ALL SELECT oid, xmin FROM pg_policy
    UNION ALL SELECT inhrelid, xmin FROM pg_inherits
    UNION ALL SELECT member, xmin FROM pg_auth_members
    UNION ALL SELECT setrole, xmin FROM pg_db_role_setting
    UNION ALL SELECT datdba, xmin FROM pg_database WHERE datname = current_database()
  ) AS catalog_row (id, xmin)
  UNION ALL SELECT oid::bigint, hashtext(concat(rolname, rolsuper, rolinherit)) FROM pg_roles
) AS part (id, seed)
