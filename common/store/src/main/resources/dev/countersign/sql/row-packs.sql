-- Replaced by every init. Numbers the row changes in a pack, and shows them as rows.

CREATE OR REPLACE FUNCTION countersign_state.number_pack() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
  NEW.record_ids := NEW.record_id || ARRAY(
    SELECT nextval('countersign.record_id') FROM generate_series(2, json_array_length(NEW.changes)));
  NEW.record_span := int8range(NEW.record_id, NEW.record_ids[cardinality(NEW.record_ids)], '[]');
  RETURN NEW;
END $$;

CREATE OR REPLACE TRIGGER number_pack BEFORE INSERT ON countersign.row_pack
  FOR EACH ROW EXECUTE FUNCTION countersign_state.number_pack();

-- PostgreSQL inlines it, so a condition on the pack's columns is tried before any pack is opened.
CREATE OR REPLACE FUNCTION countersign.unpack(pack countersign.row_pack) RETURNS SETOF countersign.row_change
LANGUAGE sql STABLE
AS $$
  SELECT c.record_id, pack.at, pack.recorded_by, pack.proposal_id, pack.first_ordinal + c.ordinality::int - 1, c."table", c.operation,
         c.key, c.old, c.new, c.changed, c.set_at_commit, c.side_effect, c.by_trigger, c.trigger_columns, c.key_hash, c.new_key_hash
  FROM ROWS FROM (
    pg_catalog.unnest(pack.record_ids), pg_catalog.unnest(pack.key_hashes), pg_catalog.unnest(pack.new_key_hashes),
    pg_catalog.json_to_recordset(pack.changes) AS (
      "table" text, operation text, key json, old json, new json, changed json, set_at_commit json,
      side_effect boolean, by_trigger boolean, trigger_columns json)) WITH ORDINALITY c (record_id, key_hash, new_key_hash)
$$;

CREATE OR REPLACE VIEW countersign.every_row_change AS
SELECT * FROM countersign.row_change
UNION ALL
SELECT c.* FROM countersign.row_pack p, countersign.unpack(p) c;

-- Only an index's owner may empty its pending list. Returns how many pages the lists had.
CREATE OR REPLACE FUNCTION countersign_state.index_packs() RETURNS bigint
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ SELECT gin_clean_pending_list('countersign.row_pack_keys') + gin_clean_pending_list('countersign.row_pack_new_keys') $$;
