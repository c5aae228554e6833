SELECT * FROM wage
SELECT * FROM wag
SELECT * FROM clerk
SELECT * FROM clerk_rest
SELECT * FROM vault.safe
SELECT * FROM safe
SELECT * FROM book
SELECT secret FROM book
SELECT initial(m) FROM member m
SELECT nope FROM wage, nothing
SELECT pin FROM badge
SELECT pim, pin FROM badge
SELECT b.pin, b.nope FROM badge b
SELECT pin + 'x'::int FROM badge
SELECT (b).pin FROM badge b
SELECT (ARRAY[b])[1].pin FROM badge b
SELECT * FROM badge
SELECT b.* FROM ONLY (public.badge) b
SELECT to_jsonb(badge) FROM badge *
TABLE badge
SELECT c FROM badge AS b (a, c)
SELECT title FROM badge, (SELECT 'mine' AS title) t
SELECT (SELECT pin FROM badge) FROM (SELECT 'mine' AS pin) t
SELECT * FROM badge NATURAL JOIN (SELECT 'mine' AS pin) t
SELECT * FROM badge JOIN (SELECT 'mine' AS pin) t USING (pin)
SELECT j.pin FROM (badge JOIN member ON true) j
SELECT 'mine' AS pin FROM badge GROUP BY pin
SELECT pin FROM badge, unnest(ARRAY[1]) u
SELECT pin FROM badge, unnest(ARRAY['mine']) pin
SELECT colour FROM badge ORDER BY pin
UPDATE badge SET pin = '1' WHERE id = 1
UPDATE badge SET colour = pin FROM (SELECT 'mine' AS pin) t WHERE id = 1 RETURNING *
UPDATE badge b SET colour = 'a' WHERE id = 1 RETURNING b.*, 1
INSERT INTO badge (id) VALUES (2) ON CONFLICT (pin) DO NOTHING
INSERT INTO badge (id) VALUES (2) ON CONFLICT ON CONSTRAINT badge_pin_key DO NOTHING
INSERT INTO badge (id) VALUES (2) ON CONFLICT (id) DO UPDATE SET colour = excluded.pin
INSERT INTO badge VALUES (1, 'blue') ON CONFLICT (id) DO UPDATE SET colour = 'green' RETURNING *
SELECT NULL::wage
SELECT NULL::_wage
SELECT NULL::clerk[]
SELECT 'a'::vault.grade
SELECT grade('a')
SELECT peek(m) FROM member m
SELECT m.peek FROM member m
SELECT vault.peek(m) FROM member m
SELECT audit(1)
SELECT audi(1)
SELECT (1).audit
SELECT 1 OPERATOR(vault.+) 1
SELECT 'a' COLLATE vault.x
SELECT * FROM member_id_seq
CREATE INDEX ON badge (pin)
COMMENT ON COLUMN badge.pin IS 'a'
COMMENT ON TABLE wage IS 'a'
CREATE TABLE vault.new (id int)
ALTER TABLE badge ADD COLUMN a text COLLATE "C" NOT NULL DEFAULT lower('a') CHECK (pin <> a)
SELECT $1::int, $2 FROM loan WHERE id = ANY ($3) AND secret
CREATE TABLE new (id int REFERENCES wage)
SELECT u.peek FROM unnest(ARRAY[1], ARRAY['a']) AS u(id, peek)
SELECT (s).peek FROM (SELECT * FROM unnest(ARRAY[1], ARRAY['a']) AS u(id, peek)) s
WITH w (id, peek) AS (SELECT * FROM unnest(ARRAY[1], ARRAY['a'])) SELECT w.peek FROM w
SELECT s.peek FROM (SELECT *, 1 AS peek FROM unnest(ARRAY[1])) s
SELECT u.peek FROM unnest(ARRAY(SELECT m FROM member m)) AS u(a)
