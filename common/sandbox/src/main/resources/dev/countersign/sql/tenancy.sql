-- Replaced by every init. The functions that the tenant walls call; any session may call them.

-- Whether this session is one of Countersign's. A session keeps its login, and plans belong to one
-- session, so it is declared IMMUTABLE: the planner then keeps only the half of a wall that applies.
-- That lets an agent's half use an index, and leaves no trace of it in the application's plans.
CREATE OR REPLACE FUNCTION countersign.in_sandbox() RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
AS $$ BEGIN RETURN pg_catalog.starts_with(session_user::pg_catalog.text, '${login_prefix}'); END $$;

-- agent_tenant(), agent_workspace(), agent_read_workspaces() and agent_all_workspaces(). Each is
-- NULL in a transaction that has no context, and no row equals NULL. They take no transaction id
-- and open no subtransaction, so they work in parallel plans and on a standby.
DO $do$
DECLARE part record;
BEGIN
  FOR part IN SELECT * FROM (VALUES ('tenant', 'text'), ('workspace', 'text'), ('read_workspaces', 'text[]'),
                                    ('all_workspaces', 'boolean')) v(name, type)
  LOOP
    EXECUTE format($function$
      CREATE OR REPLACE FUNCTION countersign.agent_%1$s() RETURNS %2$s
      LANGUAGE plpgsql STABLE PARALLEL RESTRICTED SECURITY DEFINER
      SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET jit = off
      AS $$
      DECLARE this_xact xid8 = pg_current_xact_id_if_assigned();
      BEGIN
        IF this_xact IS NULL THEN
          RETURN NULL;
        END IF;
        RETURN (SELECT c.%1$s FROM countersign_state.context c WHERE c.xact = this_xact);
      END $$ $function$, part.name, part.type);
  END LOOP;
END $do$;

-- A key that is not of the column's type names no row, and raises no error. KeyType reads the same forms.
CREATE OR REPLACE FUNCTION countersign.integer_key(key text) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
  IF key !~ '^[+-]?[0-9]{1,30}$' THEN
    RETURN NULL;
  ELSIF key::numeric NOT BETWEEN -9223372036854775808 AND 9223372036854775807 THEN
    RETURN NULL;
  END IF;
  RETURN key::bigint;
END $$;

CREATE OR REPLACE FUNCTION countersign.uuid_key(key text) RETURNS uuid
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE digits text = translate(key, '{-}', '');
BEGIN
  IF digits !~ '^[0-9a-fA-F]{32}$' THEN
    RETURN NULL;
  END IF;
  RETURN digits::uuid;
END $$;

CREATE OR REPLACE FUNCTION countersign.integer_keys(keys text[]) RETURNS bigint[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN ARRAY(SELECT countersign.integer_key(key) FROM unnest(keys) key); END $$;

CREATE OR REPLACE FUNCTION countersign.uuid_keys(keys text[]) RETURNS uuid[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN ARRAY(SELECT countersign.uuid_key(key) FROM unnest(keys) key); END $$;

-- The workspaces that an application's session may read, from the text of its two settings.
CREATE OR REPLACE FUNCTION countersign.readable_workspaces(active text, listed text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN array_remove(regexp_split_to_array(btrim(listed), ' *, *') || active, ''); END $$;

-- Stated, since a database's default privileges may withhold it.
GRANT EXECUTE ON FUNCTION countersign.in_sandbox, countersign.agent_tenant, countersign.agent_workspace,
  countersign.agent_read_workspaces, countersign.agent_all_workspaces, countersign.integer_key, countersign.uuid_key,
  countersign.integer_keys, countersign.uuid_keys, countersign.readable_workspaces TO PUBLIC;
