-- Replaced by every init. Helpers that run as the agent's role, within its statements.

-- A row in the form that capture() records, whatever the session's zone and styles are.
CREATE OR REPLACE FUNCTION countersign.row_text(value record) RETURNS text
LANGUAGE plpgsql STABLE
SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'postgres' SET extra_float_digits = 1 SET bytea_output = 'hex'
AS $$
BEGIN
  RETURN pg_catalog.textin(pg_catalog.record_out(value));
END $$;

GRANT EXECUTE ON FUNCTION countersign.row_text TO PUBLIC;
