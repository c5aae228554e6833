-- Replaced by every init. The records are append-only, except for erase() and prune(), which each
-- record a notice of what they did. No login has the right to update or delete a record itself.
CREATE OR REPLACE FUNCTION countersign.refuse_edit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF pg_catalog.current_setting('countersign.removing', true) IS DISTINCT FROM 'on' THEN
    RAISE insufficient_privilege USING MESSAGE = 'Countersign''s records are append-only';
  END IF;
  RETURN NULL;
END $$;

DO $$
DECLARE record_table regclass;
BEGIN
  FOR record_table IN SELECT name::regclass FROM (VALUES ${record_types}) v (name, writers) LOOP
    IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = record_table AND tgname = 'append_only' AND tgenabled = 'A') THEN
      EXECUTE format('CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON %s'
                     ' FOR EACH STATEMENT EXECUTE FUNCTION countersign.refuse_edit()', record_table);
      EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER append_only', record_table);
    END IF;
  END LOOP;
END $$;

CREATE OR REPLACE FUNCTION countersign_state.used_key_hash(agent text, tenant text, workspace text, key text) RETURNS bytea
LANGUAGE sql STABLE
RETURN sha256(convert_to(json_build_array(agent, coalesce(tenant, ''), coalesce(workspace, ''), key)::text, 'UTF8'));

-- Whether a proposal had this idempotency key, which its record no longer shows. Whoever removes a
-- key locks used_key first, so no new proposal slips in between the two places.
CREATE OR REPLACE FUNCTION countersign_state.is_used_key(agent text, tenant text, workspace text, key text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
BEGIN
  RETURN EXISTS (SELECT FROM countersign_state.used_key WHERE hash = countersign_state.used_key_hash(agent, tenant, workspace, key));
END $$;

CREATE OR REPLACE FUNCTION countersign_state.skip_used_key() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
  RETURN CASE WHEN NOT countersign_state.is_used_key(NEW.agent, NEW.tenant, NEW.workspace, NEW.idempotency_key) THEN NEW END;
END $$;

CREATE OR REPLACE TRIGGER skip_used_key BEFORE INSERT ON countersign.proposal
  FOR EACH ROW WHEN (NEW.idempotency_key IS NOT NULL) EXECUTE FUNCTION countersign_state.skip_used_key();

-- A row image with the same columns and no values.
CREATE OR REPLACE FUNCTION countersign_state.blank_row(image json) RETURNS json LANGUAGE sql STABLE
RETURN CASE WHEN json_typeof(image) = 'object' THEN
  (SELECT coalesce(json_object_agg(name, '[erased]'::text), '{}') FROM json_object_keys(image) name) END;

CREATE OR REPLACE FUNCTION countersign_state.blank_statements(statements json, places jsonb) RETURNS json LANGUAGE sql STABLE
RETURN (
  SELECT coalesce(json_agg(
    CASE WHEN jsonb_exists(places, (n - 1)::text) THEN '{"sql": "[erased]", "params": []}' ELSE statement END ORDER BY n), '[]')
  FROM json_array_elements(statements) WITH ORDINALITY s (statement, n));

CREATE OR REPLACE FUNCTION countersign_state.blank_results(results json, places jsonb) RETURNS json LANGUAGE sql STABLE
RETURN (
  SELECT coalesce(json_agg(CASE WHEN json_typeof(result -> 'returning') = 'array' THEN json_build_object(
    'row_count', result -> 'row_count',
    'returning', (
      SELECT coalesce(json_agg(
        CASE WHEN jsonb_exists(places, (n - 1) || '.' || (m - 1)) THEN countersign_state.blank_row(image) ELSE image END ORDER BY m), '[]')
      FROM json_array_elements(result -> 'returning') WITH ORDINALITY r (image, m))) ELSE result END ORDER BY n), '[]')
  FROM json_array_elements(results) WITH ORDINALITY s (result, n));

-- An erased change is known by its empty key.
CREATE OR REPLACE FUNCTION countersign_state.blank_changes(changes json, places jsonb) RETURNS json LANGUAGE sql STABLE
RETURN (
  SELECT json_agg(CASE WHEN places @> to_jsonb(n - 1) THEN (
    SELECT json_object_agg(name, CASE WHEN name = 'key' THEN '{}'
                                      WHEN name IN ('old', 'new') THEN countersign_state.blank_row(value) ELSE value END)
    FROM json_each(change) f (name, value)) ELSE change END ORDER BY n)
  FROM json_array_elements(changes) WITH ORDINALITY c (change, n));

CREATE OR REPLACE FUNCTION countersign_state.blank_hashes(hashes bigint[], places jsonb) RETURNS bigint[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT CASE WHEN NOT places @> to_jsonb(n - 1) THEN hash END FROM unnest(hashes) WITH ORDINALITY h (hash, n) ORDER BY n);

-- Applies an erasure's notice, which RemovalNotice describes, and records it. It is safe to repeat.
CREATE OR REPLACE FUNCTION countersign_state.erase(actor text, notice json) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
  spoiled uuid[] = ARRAY(SELECT json_array_elements_text(notice -> 'withdraws')::uuid);
  erased record;
BEGIN
  UPDATE countersign_state.control SET erasures = erasures + 1;
  -- A job takes its held batch with it.
  WITH closed AS (
    DELETE FROM countersign_state.progress g USING countersign.proposal p
    WHERE p.id = g.proposal_id AND (p.id = ANY (spoiled) OR (p.job ->> 'job')::uuid = ANY (spoiled))
    RETURNING g.proposal_id, g.revision)
  INSERT INTO countersign.outcome (proposal_id, revision, state, by, results, problem)
  SELECT proposal_id, revision, 'withdrawn', actor, '[]', json_build_object(
    'reason', 'erased',
    'message', 'This proposal held personal data that has been erased from the record.',
    'hint', 'If the change is still needed, propose it again with a new idempotency_key.')
  FROM closed;

  PERFORM set_config('countersign.removing', 'on', true);
  FOR erased IN SELECT * FROM json_to_recordset(notice -> 'records') AS (type text, kept jsonb, parts jsonb) LOOP
    IF jsonb_exists(erased.parts, 'idempotency_key') THEN
      LOCK TABLE countersign_state.used_key;
      INSERT INTO countersign_state.used_key
      SELECT countersign_state.used_key_hash(agent, tenant, workspace, idempotency_key) FROM countersign.proposal
      WHERE id = (erased.kept ->> 'id')::uuid AND idempotency_key IS NOT NULL ON CONFLICT DO NOTHING;
      UPDATE countersign_state.progress SET notice_key = NULL WHERE proposal_id = (erased.kept ->> 'id')::uuid;
      UPDATE countersign_state.notice SET idempotency_key = NULL WHERE proposal_id = (erased.kept ->> 'id')::uuid;
    ELSIF erased.type = 'row_change' THEN
      -- A restored database may have the preview in place of the commit.
      DELETE FROM countersign_state.preview WHERE proposal_id = (erased.kept ->> 'proposal_id')::uuid;
    END IF;
    EXECUTE format('UPDATE countersign.%I SET %s WHERE record_id = $1 AND %I = $2', erased.type,
      (SELECT string_agg(assignment, ', ') FROM (VALUES
        ('statements', $a$statements = countersign_state.blank_statements(statements, $3 -> 'statements')$a$),
        ('results', $a$results = countersign_state.blank_results(results, $3 -> 'results')$a$),
        ('image', $a$key = '{}', old = countersign_state.blank_row(old), new = countersign_state.blank_row(new),
                     key_hash = NULL, new_key_hash = NULL$a$),
        ('problem', $a$problem = json_build_object('reason', problem -> 'reason', 'message', '[erased]', 'hint', '[erased]')$a$),
        ('effect', $a$effect = jsonb_set(jsonb_set(effect::jsonb, '{schema_change,sql}', '"[erased]"'),
                                         '{schema_change,differences}', '[]')::json$a$),
        ('job', $a$job = jsonb_set(jsonb_set(job::jsonb, '{bounds,every_row}', '"[erased]"', false), '{held}',
                                   CASE WHEN job ->> 'held' IS NULL THEN 'null' ELSE '"[erased]"' END::jsonb, false)::json$a$),
        ('idempotency_key', 'idempotency_key = NULL'),
        ('intent', $a$intent = '[erased]'$a$),
        ('on_behalf_of', $a$on_behalf_of = '[erased]'$a$),
        ('comment', $a$comment = '[erased]'$a$),
        ('normalized_query', $a$normalized_query = '[erased]'$a$),
        ('detail', $a$detail = '"[erased]"'$a$)) v (part, assignment)
       WHERE jsonb_exists(erased.parts, part)),
      CASE erased.type WHEN 'statement_check' THEN 'timestamp' ELSE 'at' END)
    USING (erased.kept ->> 'record_id')::bigint, coalesce(erased.kept ->> 'at', erased.kept ->> 'timestamp')::timestamptz, erased.parts;
  END LOOP;

  UPDATE countersign.row_pack p SET changes = countersign_state.blank_changes(p.changes, e.places),
    key_hashes = countersign_state.blank_hashes(p.key_hashes, e.places),
    new_key_hashes = countersign_state.blank_hashes(p.new_key_hashes, e.places)
  FROM (SELECT holder.record_id, jsonb_agg(array_position(holder.record_ids, kept.record_id) - 1) AS places
        FROM json_to_recordset(notice -> 'records') AS r (type text, kept jsonb),
             jsonb_to_record(r.kept) AS kept (record_id bigint, at timestamptz, proposal_id uuid), countersign.row_pack holder
        WHERE r.type = 'row_change' AND (holder.proposal_id, holder.at) = (kept.proposal_id, kept.at)
          AND kept.record_id = ANY (holder.record_ids)
        GROUP BY holder.record_id) e
  WHERE p.record_id = e.record_id;
  PERFORM set_config('countersign.removing', '', true);

  -- A binding holds hashes of values, and a schema change's text.
  UPDATE countersign_state.preview SET seal = NULL WHERE proposal_id = ANY (spoiled) AND seal IS NOT NULL;
  UPDATE countersign_state.preview p SET changes = countersign_state.blank_changes(p.changes, e.places)
  FROM json_to_recordset(notice -> 'previews') AS e (proposal_id uuid, revision int, part int, places jsonb)
  WHERE (p.proposal_id, p.revision, p.part) = (e.proposal_id, e.revision, e.part);

  INSERT INTO countersign.admin_event (action, actor, detail) VALUES ('erase', actor, notice);
END $$;

-- The ids of the logged records that have expired, less those "done", in batches of about 20,000. A
-- proposal's records go together, once it has ended and nothing that is open or unsent needs them.
-- A job's batches stay for as long as the job does.
CREATE OR REPLACE FUNCTION countersign_state.expired_records(before timestamptz, permanent text, done int8multirange)
RETURNS SETOF int8multirange
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
  WITH open AS (SELECT p.undoes, p.job FROM countersign_state.progress g JOIN countersign.proposal p ON p.id = g.proposal_id),
  wanted AS (
    SELECT proposal_id FROM countersign_state.delivery
    UNION SELECT proposal_id FROM countersign_state.notice
    UNION SELECT json_array_elements_text(undoes)::uuid FROM open
    UNION SELECT (job ->> 'undoes')::uuid FROM open WHERE job ->> 'undoes' IS NOT NULL),
  needed AS (
    TABLE wanted
    UNION ALL
    SELECT b.id FROM countersign.proposal b JOIN countersign.proposal j ON j.id = (b.job ->> 'job')::uuid
    LEFT JOIN countersign.outcome o ON o.proposal_id = j.id
    WHERE b.job IS NOT NULL AND (o.at IS NULL OR o.at >= before OR j.id IN (TABLE wanted))),
  units (place, ids, size) AS (
    SELECT o.record_id, r.ids, r.size
    FROM (SELECT record_id, proposal_id FROM countersign.outcome e
          WHERE at < before AND NOT done @> record_id AND NOT EXISTS (SELECT FROM needed WHERE proposal_id = e.proposal_id)
          ORDER BY record_id LIMIT 200000) o,
      LATERAL (
        SELECT range_agg(int8range(record_id, record_id + 1)), count(*) FROM (
          SELECT o.record_id
          UNION ALL SELECT record_id FROM countersign.proposal WHERE id = o.proposal_id
          UNION ALL SELECT record_id FROM countersign.verification WHERE proposal_id = o.proposal_id
          UNION ALL SELECT record_id FROM countersign.decision WHERE proposal_id = o.proposal_id
          UNION ALL SELECT record_id FROM countersign.row_change WHERE proposal_id = o.proposal_id
          UNION ALL SELECT unnest(record_ids) FROM countersign.row_pack WHERE proposal_id = o.proposal_id) own) r (ids, size)
    UNION ALL
    SELECT record_id, int8multirange(int8range(record_id, record_id + 1)), 1 FROM (
      SELECT record_id FROM countersign.statement_check WHERE "timestamp" < before AND NOT done @> record_id
      UNION ALL SELECT record_id FROM countersign.admin_event WHERE at < before AND action !~ permanent AND NOT done @> record_id
      ORDER BY record_id LIMIT 200000) lone)
  SELECT range_agg(id_range)
  FROM (SELECT ids, sum(size) OVER (ORDER BY place)::bigint / 20000 AS batch FROM units
        WHERE ids <@ (SELECT logged FROM countersign_state.audit_position)) u, unnest(ids) id_range
  GROUP BY batch ORDER BY batch
$$;

-- Deletes the records that a notice of expiry names, and records it unless they were gone already.
CREATE OR REPLACE FUNCTION countersign_state.prune(actor text, notice json) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
DECLARE
  ids int8multirange = notice ->> 'record_ids';
  chosen_at timestamptz = notice ->> 'chosen_at';
  record_table text;
  deleted bigint;
  total bigint = 0;
BEGIN
  LOCK TABLE countersign_state.used_key;
  WITH expired AS (
    SELECT p.* FROM unnest(ids) r JOIN countersign.proposal p ON p.record_id >= lower(r) AND p.record_id < upper(r)
    WHERE p.at < chosen_at),
  previews AS (DELETE FROM countersign_state.preview WHERE proposal_id IN (SELECT id FROM expired)),
  -- In a restored database the proposal may still be open.
  closed AS (DELETE FROM countersign_state.progress WHERE proposal_id IN (SELECT id FROM expired))
  INSERT INTO countersign_state.used_key
  SELECT countersign_state.used_key_hash(agent, tenant, workspace, idempotency_key) FROM expired
  WHERE idempotency_key IS NOT NULL ON CONFLICT DO NOTHING;

  PERFORM set_config('countersign.removing', 'on', true);
  FOR record_table IN SELECT name FROM (VALUES ${record_types}) v (name, writers) LOOP
    EXECUTE format('DELETE FROM %s USING unnest($1) r WHERE record_id >= lower(r) AND record_id < upper(r) AND %I < $2',
                   record_table, CASE record_table WHEN 'countersign.statement_check' THEN 'timestamp' ELSE 'at' END)
    USING ids, chosen_at;
    GET DIAGNOSTICS deleted = ROW_COUNT;
    total := total + deleted;
  END LOOP;
  PERFORM set_config('countersign.removing', '', true);

  INSERT INTO countersign.admin_event (action, actor, detail) SELECT 'prune', actor, notice WHERE total > 0;
END $$;
