-- Replaced by every init. What the capture trigger on each watched table runs.

-- Takes row images in text form, under settings that no statement can change. It does not cast a
-- row to text, because a table's owner can define that cast, and it would run as Countersign.
CREATE OR REPLACE FUNCTION countersign.capture() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO'
SET IntervalStyle = 'postgres' SET extra_float_digits = 1 SET bytea_output = 'hex'
AS $$
BEGIN
  INSERT INTO countersign_state.captured
  VALUES (pg_current_xact_id(), TG_RELID, pg_trigger_depth(), TG_NAME, textin(record_out(OLD)), textin(record_out(NEW)));
  RETURN NULL;
END $$;
