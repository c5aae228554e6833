-- Added to library.sql: fresh keys of several kinds, and tables that rules guard.
CREATE TABLE ticket (id int PRIMARY KEY, ref uuid, payload jsonb, note text);
CREATE TABLE ticket_log (id bigserial PRIMARY KEY, ref uuid);
CREATE TABLE memo (id int PRIMARY KEY, ref uuid, note text);
CREATE TABLE memo_log (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), ref uuid);
CREATE TABLE topic (name text PRIMARY KEY);
CREATE TABLE essay (id int PRIMARY KEY, topic text);
CREATE TABLE purchase (id serial PRIMARY KEY, qty int, due date);
CREATE VIEW purchase_form AS SELECT id AS no, qty AS quantity FROM purchase;
CREATE TABLE pass (id text PRIMARY KEY, holder text);
CREATE TABLE club (id text PRIMARY KEY DEFAULT 'x-' || encode(uuid_send(gen_random_uuid()), 'base64') || translate(left(gen_random_uuid()::text, 8), '0123456789', 'ghijklmnop'), name text);
CREATE TABLE club_seat (club_id text REFERENCES club, extra jsonb);
CREATE TABLE invite (email text PRIMARY KEY, token uuid DEFAULT gen_random_uuid());
CREATE TABLE invoice (no int PRIMARY KEY, made timestamptz DEFAULT now());
CREATE TABLE deed (id int PRIMARY KEY, status char(8));
CREATE TABLE deed_2026 () INHERITS (deed);
CREATE TABLE charter (id int PRIMARY KEY);
CREATE TABLE all_charters (id int NOT NULL) PARTITION BY RANGE (id);

CREATE FUNCTION log_ref() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('INSERT INTO %I (ref) VALUES ($1)', TG_TABLE_NAME || '_log') USING NEW.ref;
  RETURN NULL;
END $$;
CREATE TRIGGER log AFTER UPDATE ON ticket FOR EACH ROW EXECUTE FUNCTION log_ref();
CREATE TRIGGER log AFTER UPDATE ON memo FOR EACH ROW EXECUTE FUNCTION log_ref();
CREATE FUNCTION file_topic() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO topic VALUES (NEW.topic); RETURN NULL; END $$;
CREATE TRIGGER file AFTER INSERT ON essay FOR EACH ROW EXECUTE FUNCTION file_topic();
CREATE FUNCTION buy(int, date) RETURNS void LANGUAGE sql AS 'INSERT INTO purchase (qty, due) VALUES ($1, $2)';

INSERT INTO ticket SELECT g, md5(g::text)::uuid, jsonb_build_object('ticket', md5('1')::uuid) FROM generate_series(1, 5) g;
INSERT INTO memo SELECT g, md5(g::text)::uuid FROM generate_series(1, 5) g;
INSERT INTO pass VALUES ('first', 'Ada');
INSERT INTO invite VALUES ('a'), ('b'), ('c');
INSERT INTO invite VALUES ('old', '00000000-0000-4000-8000-000000000000');
INSERT INTO topic VALUES ('spare');
INSERT INTO invoice VALUES (1);
INSERT INTO deed VALUES (1, 'open');
INSERT INTO deed_2026 VALUES (2, 'open');
INSERT INTO charter VALUES (1);

GRANT SELECT, INSERT, UPDATE, DELETE ON ticket, ticket_log, memo, memo_log, topic, essay, purchase, purchase_form, pass,
  club, club_seat, invite, invoice, deed, deed_2026, charter, all_charters TO $role;
GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO $role;
