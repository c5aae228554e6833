-- Tables of several tenants, and the triggers, functions and keys that could lead past their walls.
CREATE ROLE $role_owner;
CREATE TABLE board (id int PRIMARY KEY, org text, desk varchar(3), hits int DEFAULT 0);
CREATE TABLE card (id int PRIMARY KEY, org text, desk text, board int REFERENCES board ON DELETE CASCADE, body text);
INSERT INTO board SELECT i, 'acme', 'red' FROM generate_series(1, 3) i;
INSERT INTO board VALUES (4, 'zenith', 'red');
INSERT INTO card VALUES (1, 'acme', 'red', 3, 'ours'), (2, 'acme', 'blue', 2, 'near'),
  (3, 'zenith', 'red', 1, 'theirs'), (4, 'acme', 'red,blue', 3, 'comma');
CREATE DOMAIN org_id AS smallint;
CREATE TABLE "Key Ring" ("Org" org_id, "user" uuid, n int);
INSERT INTO "Key Ring" VALUES (7, '$desk', 1), (8, '$desk', 2);
CREATE TABLE coded (org char(6), n int);
INSERT INTO coded VALUES ('acme', 1), ('zenith', 2);
CREATE TABLE event (org text, day int) PARTITION BY LIST (day);
CREATE TABLE event_1 PARTITION OF event FOR VALUES IN (1);
INSERT INTO event VALUES ('acme', 1), ('zenith', 1);
CREATE TABLE own (org text, desk text, n int);
INSERT INTO own VALUES ('acme', 'red', 1), ('acme', 'blue', 2), ('zenith', 'red', 3);
ALTER TABLE own ENABLE ROW LEVEL SECURITY;
CREATE POLICY mine ON own USING (org = current_setting('app.tenant_id', true)
  AND desk = ANY (string_to_array(current_setting('app.read_workspaces', true), ',')));
CREATE TABLE note (id int PRIMARY KEY, org text, desk text, body text,
  CONSTRAINT per_org UNIQUE (org, id) INCLUDE (desk), CONSTRAINT per_desk UNIQUE (org, desk, id));
INSERT INTO note VALUES (1, 'acme', 'red', '1'), (2, 'zenith', 'red', 'theirs'), (3, 'acme', 'red', 'ours');
CREATE VIEW notes WITH (security_invoker) AS TABLE note;
CREATE TABLE tag (id int PRIMARY KEY, name text);
CREATE TABLE pin (org text, tag int REFERENCES tag ON DELETE CASCADE ON UPDATE CASCADE, body text);
CREATE TABLE clip (org text, note int, body text, FOREIGN KEY (org, note) REFERENCES note (org, id) ON DELETE CASCADE);
INSERT INTO tag SELECT generate_series(1, 4);
INSERT INTO pin SELECT 'zenith', id, 'theirs is held by theirs' FROM tag;
INSERT INTO pin VALUES ('acme', NULL, 'ours');
INSERT INTO clip VALUES ('acme', 3, 'ours');
CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN RAISE '% is held by % in %', OLD.body, OLD.org, TG_TABLE_NAME; END $$;
CREATE FUNCTION weigh() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM OLD.body::int; RETURN OLD; END';
CREATE TRIGGER hold BEFORE UPDATE OR DELETE ON pin FOR EACH ROW WHEN (OLD.tag = 1 OR OLD.tag IS NULL) EXECUTE FUNCTION hold();
CREATE TRIGGER weigh BEFORE DELETE ON pin FOR EACH ROW WHEN (OLD.tag = 2) EXECUTE FUNCTION weigh();
CREATE CONSTRAINT TRIGGER late AFTER DELETE ON pin INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hold();
CREATE TRIGGER hold BEFORE DELETE ON clip FOR EACH ROW EXECUTE FUNCTION hold();
CREATE TABLE bell (n int);
CREATE FUNCTION ring() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
  AS 'BEGIN UPDATE public.board SET hits = hits + 1; RETURN NULL; END';
CREATE TRIGGER ring AFTER INSERT ON bell FOR EACH ROW EXECUTE FUNCTION ring();
CREATE FUNCTION put(text, text) RETURNS text LANGUAGE sql AS 'SELECT set_config($1, $2, false)';
CREATE FUNCTION got(text) RETURNS text LANGUAGE sql AS 'SELECT current_setting($1, true)';
CREATE FUNCTION cards() RETURNS SETOF int LANGUAGE sql SECURITY DEFINER AS 'SELECT id FROM card ORDER BY id';
CREATE EXTENSION citext;
CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE motto (org citext, id int, body text, UNIQUE (org, id));
CREATE TABLE slogan (org text COLLATE caseless, id int, body text, UNIQUE (org, id));
CREATE TABLE jingle (org text, id int, body text);
CREATE UNIQUE INDEX ON jingle (org COLLATE caseless, id);
INSERT INTO motto VALUES ('ACME', 1, 'theirs');
INSERT INTO slogan TABLE motto;
INSERT INTO jingle TABLE motto;
CREATE TABLE broom (tag int);
CREATE FUNCTION sweep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN DELETE FROM tag WHERE id = NEW.tag; RETURN NULL; END';
CREATE TRIGGER sweep AFTER INSERT ON broom FOR EACH ROW EXECUTE FUNCTION sweep();
CREATE FUNCTION notes_saying(text) RETURNS SETOF note LANGUAGE sql STABLE AS 'SELECT * FROM note WHERE body = $1';
CREATE FUNCTION memos() RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT max(body) FROM memo); END';
ALTER FUNCTION cards OWNER TO $role_owner;
ALTER TABLE card OWNER TO $role_owner;
ALTER TABLE coded OWNER TO $role;
GRANT ALL ON ALL TABLES IN SCHEMA public TO $role;
