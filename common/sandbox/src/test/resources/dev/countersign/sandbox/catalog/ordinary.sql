SELECT m.name, count(*) FILTER (WHERE l.fine > 0) AS n FROM member m LEFT JOIN loan l ON l.member_id = m.id GROUP BY m.id HAVING count(*) > 0 ORDER BY n DESC, 1 LIMIT 5 OFFSET 1
SELECT DISTINCT ON (who) name AS who, rank() OVER w FROM member WINDOW w AS (PARTITION BY email ORDER BY joined) ORDER BY who
SELECT date_trunc('month', due) AS month, state, grouping(state), sum(fine) FROM loan GROUP BY ROLLUP (month, state), GROUPING SETS ((month, id), ())
SELECT id FROM loan JOIN book USING (id) NATURAL JOIN room
SELECT j.title, j.due FROM (loan JOIN book USING (id)) j
SELECT u.id FROM loan FULL JOIN book USING (id) AS u
SELECT s.count, s.lower, s."case", s.int4, s."?column?", s."coalesce", s."greatest", s."array", s."exists", s.max, s."current_date", s."nullif", s."row", s.street FROM (SELECT (SELECT count(*)), lower(name), CASE WHEN true THEN 1 END, 1::int, 1 + 1, coalesce(1), greatest(1), ARRAY[1], EXISTS (SELECT), (SELECT max(id) FROM book), current_date, nullif(1, 2), ROW(1), (home).street FROM member) s
SELECT a, b, column3 FROM (VALUES (1, 2, 3)) v (a, b)
VALUES (2), (1) ORDER BY column1
(SELECT id FROM loan ORDER BY due LIMIT 1) UNION ALL SELECT id FROM book EXCEPT SELECT 1 ORDER BY id
WITH RECURSIVE a AS (SELECT n FROM b), b AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM b WHERE n < 3) SELECT n FROM a
WITH RECURSIVE t (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 3) SEARCH DEPTH FIRST BY n SET o CYCLE n SET looped USING trail SELECT n, o, looped, trail FROM t
WITH wage AS (SELECT 1 AS x), member AS (SELECT id FROM member) SELECT x, id FROM wage, member
SELECT t, t.t, g.n, o.ordinality FROM member, unnest(tags) t, generate_series(1, 2) g (n), generate_series(1, 2) WITH ORDINALITY o
SELECT key, value, e.key FROM member, jsonb_each(prefs) e
SELECT e ->> 'a', e.value, value FROM member, jsonb_array_elements(prefs) e
SELECT x.a, town FROM jsonb_to_recordset('[]') AS x (a int), jsonb_populate_record(NULL::address, '{}')
SELECT a, b FROM ROWS FROM (generate_series(1, 2), unnest(ARRAY['x'])) AS r (a, b)
SELECT (jsonb_each(prefs)).key, (home).*, (m).name, m.initial, (m.home).town, tags[1:2], to_jsonb(m), row_to_json(m.*) FROM member m
SELECT l.n FROM member m CROSS JOIN LATERAL (SELECT count(*) n FROM loan WHERE member_id = m.id AND name > '') l
SELECT public.member.name, annex.shelf.id, member.ctid FROM public.member, annex.shelf
SELECT "Title", "order" FROM "Wish List"
TABLE late
SELECT * FROM ONLY room TABLESAMPLE BERNOULLI (50) REPEATABLE (1)
SELECT joined AT TIME ZONE 'UTC', extract(epoch FROM joined), (joined, joined) OVERLAPS (now(), now()), age(joined), to_char(joined, 'YYYY'), date(joined), date '2020-01-01', interval '1' day, localtimestamp(0), make_timestamptz(2020, 1, 1, 0, 0, 0), to_date('2020', 'YYYY'), date_bin('1 h', joined, joined) FROM member
SELECT trim(both FROM name), substring(name FROM 1 FOR 2), position('a' IN name), overlay(name PLACING 'a' FROM 1), name SIMILAR TO 'a%', name ILIKE 'a' ESCAPE '!', name COLLATE "C", normalize(name), concat_ws(',', name), format('%s', name), length(name), text(id), md5(name), regexp_replace(name, 'a', 'b'), U&'\0061' FROM member WHERE email = 'A' AND strpos(email, 'a') > 0
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY price), string_agg(title, ',' ORDER BY id), jsonb_agg(book), array_to_string(array_agg(DISTINCT id), ','), round(avg(price), 2)::numeric(8, 1) FROM book
SELECT to_tsvector('english', title) @@ websearch_to_tsquery('a'), pg_typeof(price), pg_typeof(id)::text, pg_size_pretty(1::bigint), enum_range(NULL::state), current_user FROM book
SELECT id FROM loan WHERE id = ANY (ARRAY[1]) AND id NOT IN (1, -2) AND id > ALL (SELECT id FROM book) AND due BETWEEN SYMMETRIC due AND due AND fine IS NOT DISTINCT FROM 1 AND (id, fine) < (1, 2) AND true IS NOT UNKNOWN AND id OPERATOR(pg_catalog.+) 1 = 2 FETCH FIRST 1 ROW ONLY
SELECT make_interval(days => 1), 1::float(24), b'1', 1.5e3, '{}'::int[]
SELECT c FROM xmltable('/a' PASSING xmlelement(NAME a, xmlattributes(1 AS b)) COLUMNS c int PATH '@b')
SELECT id FROM loan WHERE id = 1 FOR UPDATE OF loan SKIP LOCKED
INSERT INTO member (name, home.town, tags[1]) VALUES ('a', 'b', 'c') RETURNING *
INSERT INTO member AS m (name, email) VALUES ('a', DEFAULT) ON CONFLICT (email) DO UPDATE SET name = excluded.name || m.name WHERE m.id > 0 RETURNING id
INSERT INTO loan (id) SELECT id FROM book ON CONFLICT ON CONSTRAINT loan_pkey DO NOTHING
INSERT INTO room DEFAULT VALUES
INSERT INTO room SELECT * FROM room
UPDATE loan l SET (fine, due) = (SELECT price, due FROM book WHERE id = l.book_id), state = 'back' FROM member m WHERE m.id = member_id RETURNING l.*, m.name
UPDATE loan SET (fine, due) = (1, DEFAULT) WHERE id = 7
DELETE FROM ONLY room USING book b WHERE b.id = room.id
WITH gone AS (DELETE FROM loan WHERE id = 1 RETURNING member_id) UPDATE member SET name = 'a' WHERE id IN (SELECT member_id FROM gone)
MERGE INTO room r USING (SELECT 1 AS id) s ON r.id = s.id WHEN MATCHED AND label IS NULL THEN UPDATE SET label = 'a' WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (id, 'b')
SELECT renew(id) FROM loan
