-- What the agent can see. hidden.sql adds what it cannot.
CREATE EXTENSION citext;
CREATE SCHEMA annex;
CREATE TYPE state AS ENUM ('out', 'back');
CREATE TYPE address AS (street text, town text);
CREATE DOMAIN ticket AS uuid DEFAULT gen_random_uuid();
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN table_name AS regclass;
CREATE TABLE member (id bigserial PRIMARY KEY, name text NOT NULL, email citext UNIQUE, home address,
  tags text[], prefs jsonb, joined timestamptz DEFAULT now());
CREATE TABLE book (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, title text, price numeric(8, 2), copies positive,
  worth numeric GENERATED ALWAYS AS (price * copies) STORED);
CREATE TABLE loan (id int PRIMARY KEY, member_id bigint REFERENCES member ON DELETE CASCADE, book_id int REFERENCES book,
  state state, due date, ref ticket, fine numeric);
CREATE TABLE badge (id int PRIMARY KEY, colour text);
CREATE TABLE event (id int, day date, note text) PARTITION BY RANGE (day);
CREATE TABLE event_old PARTITION OF event DEFAULT;
CREATE TABLE room (id int, label text);
CREATE TABLE study (desks int) INHERITS (room);
CREATE TABLE "Wish List" ("Title" text, "order" int);
CREATE TABLE annex.shelf (id int);
CREATE VIEW late AS SELECT id, member_id, fine AS owed FROM loan WHERE state = 'out';
CREATE FUNCTION renew(bigint, timestamptz DEFAULT NULL, uuid DEFAULT NULL) RETURNS int LANGUAGE sql
  AS 'UPDATE public.loan SET due = due + 7 WHERE id = $1 RETURNING id';
CREATE FUNCTION expel(member) RETURNS int LANGUAGE sql AS 'DELETE FROM public.loan; SELECT 1';
CREATE FUNCTION initial(member) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT left($1.name, 1)';
CREATE FUNCTION step(int, int) RETURNS int LANGUAGE sql AS 'DELETE FROM public.loan; SELECT 1';
CREATE FUNCTION ascii(bigint) RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE AGGREGATE tally(int) (SFUNC = step, STYPE = int);
CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = step);
INSERT INTO member (name) VALUES ('Ada');
INSERT INTO badge VALUES (1, 'red');
GRANT USAGE ON SCHEMA annex TO :agent;
GRANT ALL ON ALL TABLES IN SCHEMA public, annex TO :agent;
GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO :agent;
REVOKE ALL ON badge FROM :agent;
GRANT SELECT (id, colour), INSERT (id, colour), UPDATE (id, colour) ON badge TO :agent;
