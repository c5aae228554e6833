-- Replaced by every init, last of all and as the administrator, because only a superuser may read the
-- server's configuration. The function shows Countersign four of its values and nothing else. An
-- administrator without that right leaves it as it is.
RESET ROLE;
DO $install$
BEGIN
  PERFORM FROM pg_file_settings LIMIT 1;
  DROP FUNCTION IF EXISTS countersign.server_settings();
  CREATE FUNCTION countersign.server_settings() RETURNS TABLE (name text, value text)
  LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
  AS $$
  DECLARE command_line text;
  BEGIN
    -- After a restore by another user, the function's owner may have lost the right.
    IF NOT has_function_privilege('pg_show_all_file_settings()', 'execute') THEN
      RETURN;
    END IF;
    IF has_function_privilege('pg_read_file(text, bigint, bigint, boolean)', 'execute') THEN
      command_line := pg_read_file('postmaster.opts', 0, 65536, true);
    END IF;
    RETURN QUERY
    WITH in_files AS MATERIALIZED (SELECT lower(f.name) AS name, f.setting, f.seqno FROM pg_show_all_file_settings() f WHERE f.error IS NULL)
    SELECT wanted.name, coalesce(
      (regexp_match(command_line, '.*"(?:-c|--)?' || wanted.name || '=([^"]*)"', 'i'))[1],
      (SELECT f.setting FROM in_files f WHERE f.name = wanted.name ORDER BY f.seqno DESC LIMIT 1),
      wanted.built_in)
    FROM (VALUES ('timezone', 'GMT'), ('datestyle', 'ISO, MDY'), ('intervalstyle', 'postgres'),
                 ('default_text_search_config', 'pg_catalog.simple')) wanted (name, built_in);
  END $$;
  REVOKE ALL ON FUNCTION countersign.server_settings FROM PUBLIC;
  GRANT EXECUTE ON FUNCTION countersign.server_settings TO ${everyone};
EXCEPTION WHEN insufficient_privilege THEN
END $install$;
