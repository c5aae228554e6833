-- Replaced by every init. Lets each run of a proposal use the random values that its first run drew.

-- Returns the site's next value: the one that the run was handed, or else the fresh one. With `once`,
-- a site has one value however often it is evaluated.
CREATE OR REPLACE FUNCTION countersign.draw(wanted text, once boolean, fresh_value text) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_sort = off SET jit = off
AS $$
DECLARE
  latest bigint;
  chosen text;
BEGIN
  IF NOT starts_with(session_user, '${login_prefix}') THEN
    RAISE insufficient_privilege USING MESSAGE = 'only Countersign draws values';
  END IF;
  SELECT n, value INTO latest, chosen FROM countersign_state.draw
  WHERE xact = pg_current_xact_id() AND taken AND site = wanted ORDER BY n DESC LIMIT 1;
  IF FOUND AND once THEN
    RETURN chosen;
  END IF;
  latest := coalesce(latest, 0) + 1;
  SELECT value INTO chosen FROM countersign_state.draw
  WHERE xact = pg_current_xact_id() AND NOT taken AND site = wanted AND n = latest;
  IF NOT FOUND THEN
    chosen := fresh_value;
  END IF;
  INSERT INTO countersign_state.draw VALUES (pg_current_xact_id(), true, wanted, latest, chosen, fresh_value);
  RETURN chosen;
END $$;

-- What a statement calls. It runs as the agent's role, because reading a value back from text can
-- run a domain's checks.
CREATE OR REPLACE FUNCTION countersign.drawn(site text, once boolean, value anyelement) RETURNS anyelement
LANGUAGE plpgsql COST 1 SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'postgres' SET extra_float_digits = 1
AS $$
BEGIN
  value := countersign.draw(site, once, value::pg_catalog.text);
  RETURN value;
END $$;

-- For currval. If the sequence's last value was replaced by a drawn one, that is its current value.
CREATE OR REPLACE FUNCTION countersign.follow_draw(wanted text, live bigint) RETURNS bigint
LANGUAGE sql COST 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_sort = off SET jit = off
AS $$
  SELECT coalesce((SELECT CASE WHEN fresh = live::text THEN value::bigint END FROM countersign_state.draw
                   WHERE xact = pg_current_xact_id() AND taken AND site = wanted ORDER BY n DESC LIMIT 1), live)
$$;

GRANT EXECUTE ON FUNCTION countersign.draw, countersign.drawn, countersign.follow_draw TO PUBLIC;

CREATE OR REPLACE FUNCTION countersign_state.hand_draws(draws json) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp
AS $$
  INSERT INTO countersign_state.draw (xact, taken, site, n, value)
  SELECT pg_current_xact_id(), false, site.key, drawn.n, drawn.value
  FROM json_each(draws -> 'values') site, json_array_elements_text(site.value) WITH ORDINALITY drawn (value, n)
$$;

-- Clears the run's draws, and returns those that it used. Past 16 MiB it returns NULL.
CREATE OR REPLACE FUNCTION countersign_state.collect_draws() RETURNS text
LANGUAGE sql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
  WITH cleared AS (DELETE FROM countersign_state.draw WHERE xact = pg_current_xact_id() RETURNING *)
  SELECT json_build_object('values', coalesce(json_object_agg(site, list), '{}'))::text
  FROM (SELECT site, json_agg(value ORDER BY n) AS list FROM cleared WHERE taken GROUP BY site) sites
  HAVING coalesce(sum(octet_length(site) + octet_length(list::text)), 0) <= 16 << 20
$$;
