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

-- Stops a run at the write that passes its allowance. The capture trigger itself fires only when the
-- statement has ended, but its WHEN clause, which calls this, runs row by row. The error is one that
-- a trigger's EXCEPTION WHEN OTHERS does not catch. Outside a run there is no allowance, so the write fails.
CREATE OR REPLACE FUNCTION countersign.count_write() RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
  IF setval('countersign_state.write_allowance', currval('countersign_state.write_allowance') - 1) < 0 THEN
    RAISE assert_failure USING MESSAGE = 'too many rows were written', SCHEMA = 'countersign_state', TABLE = 'write_allowance';
  END IF;
  RETURN true;
END $$;
