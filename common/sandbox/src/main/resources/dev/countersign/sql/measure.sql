-- Replaced by every init. Reads the effect of a run.

-- Reads what this transaction changed. The kinds of finding:
--   report   a: the role function's report, b: the session, c: the times at which the run began and ended
--   table    number: a table that was locked for writing, detail: its root table, a: its columns,
--            b: its live capture trigger, c: why it must be refused, if it must
--   excess   a: which bound the captured rows passed, number: the memory that they need; none of them is returned
--   draws    a: the values that the run drew, or NULL if there are too many
--   change   number: the table, detail: the trigger depth, a: the old row, b: the new, c: the trigger
CREATE OR REPLACE FUNCTION countersign_state.measure(job countersign_state.job, reports text[])
RETURNS SETOF countersign_state.finding
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off
SET plan_cache_mode = force_generic_plan SET jit = off
AS $$
DECLARE
  this_xact xid8 = pg_current_xact_id();
  excess text;
  memory bigint;
BEGIN
  -- Java holds up to four copies of each byte, and an object for each value and each row of two runs.
  SELECT sum(4 * t.bytes + 600 * t.writes + 110 * t.images * (SELECT relnatts FROM pg_class WHERE oid = t.relation)),
         CASE WHEN sum(t.writes) > job.max_captured THEN 'rows'
              WHEN sum(t.bytes) > ${effect_bytes} THEN 'bytes' END
  INTO memory, excess
  FROM (SELECT c.relation, count(*) AS writes, count(c.old) + count(c.new) AS images,
               sum(coalesce(octet_length(c.old), 0) + coalesce(octet_length(c.new), 0)) AS bytes
        FROM countersign_state.captured c WHERE c.xact = this_xact GROUP BY c.relation) t;
  excess := coalesce(excess, CASE WHEN memory > job.max_memory THEN 'memory' END);

  RETURN QUERY
  WITH cleared AS (DELETE FROM countersign_state.captured c WHERE c.xact = this_xact AND job.mode <> 'dry_run')
  SELECT 'report', NULL::bigint, NULL::bigint, report,
         concat_ws(' ', this_xact, pg_backend_pid(), coalesce(inet_client_port(), 0), coalesce(host(inet_client_addr()), ''), session_user),
         concat_ws(' ', extract(epoch FROM now()), extract(epoch FROM clock_timestamp()))
  FROM unnest(reports) report
  UNION ALL
  SELECT 'excess', memory, NULL, excess, NULL, NULL WHERE excess IS NOT NULL
  UNION ALL
  SELECT 'table', t.oid::bigint, coalesce(pg_partition_root(t.oid)::oid, t.oid)::bigint,
         to_json(ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped
                       ORDER BY attnum))::text,
         g.tgname::text COLLATE "default",
         CASE WHEN l.mode = 'AccessExclusiveLock' THEN 'altered'
              WHEN l.mode <> 'RowExclusiveLock' AND age(g.xmin) <= 0 THEN 'altered'
              WHEN t.relkind IN ('f', 'm') THEN 'unwatched'
              WHEN cardinality(reports) > 1 AND EXISTS (
                SELECT FROM pg_trigger WHERE tgrelid = t.oid AND tgdeferrable AND tgfoid >= 16384 OFFSET 0) THEN 'defers'
              WHEN g.tgname IS NULL AND t.relkind = 'r'
                   AND (NOT current_setting('track_counts')::boolean
                        OR pg_stat_get_xact_tuples_inserted(t.oid) + pg_stat_get_xact_tuples_updated(t.oid)
                           + pg_stat_get_xact_tuples_deleted(t.oid) > 0) THEN 'unwatched' END
  FROM pg_lock_status() l
  CROSS JOIN LATERAL (SELECT oid, relkind, relpersistence, relnamespace FROM pg_class WHERE oid = l.relation OFFSET 0) t
  LEFT JOIN LATERAL (
    SELECT tgname, xmin FROM pg_trigger
    WHERE tgrelid = t.oid AND tgfoid = 'countersign.capture'::regproc AND tgtype = 29 AND tgenabled IN ('O', 'A')
    ORDER BY tgname LIMIT 1) g ON true
  WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' AND l.mode NOT IN ('AccessShareLock', 'RowShareLock')
    AND (l.relation >= 16384 OR l.relation = 'pg_largeobject'::regclass)
    AND t.relkind IN ('r', 'p', 'f', 'm') AND t.relpersistence <> 't'
    AND t.relnamespace <> 'countersign_state'::regnamespace
  UNION ALL
  (SELECT 'change', c.relation::bigint, c.depth, c.old, c.new, c.trigger_name FROM countersign_state.captured c
   WHERE c.xact = this_xact AND excess IS NULL ORDER BY c.cmin::text::bigint);

  IF job.draws IS NOT NULL THEN
    RETURN NEXT ('draws', NULL, NULL, countersign_state.collect_draws(), NULL, NULL)::countersign_state.finding;
  END IF;
  IF job.tenant IS NOT NULL THEN
    DELETE FROM countersign_state.context WHERE xact = this_xact;
  END IF;
END $$;
