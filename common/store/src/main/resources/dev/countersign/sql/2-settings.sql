-- The settings of a run, as name, value, name, value and so on. They include its time zone.
ALTER TYPE countersign_state.job DROP ATTRIBUTE time_zone, ADD ATTRIBUTE settings text[];
