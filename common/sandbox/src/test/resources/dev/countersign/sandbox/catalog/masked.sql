-- :first and :second are the only values in which the two databases differ.
SET search_path = public;
CREATE TABLE person (id int PRIMARY KEY, gone int, name text, email text UNIQUE, initial text GENERATED ALWAYS AS (left(email, 3)) STORED);
ALTER TABLE person DROP COLUMN gone;
CREATE TABLE mailing (id int, address text REFERENCES person (email) ON UPDATE CASCADE ON DELETE CASCADE);
CREATE TABLE memo (id int, body text);
INSERT INTO person VALUES (1, 'Ada', :first), (2, 'Bo', :second), (3, 'Cy', NULL);
INSERT INTO mailing VALUES (1, :first);
INSERT INTO memo VALUES (1, 'a');

CREATE FUNCTION email_of(int) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT email FROM public.person WHERE id = $1';
CREATE FUNCTION vet() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW.name = 'm' THEN RAISE 'Cannot rename %', OLD.email; END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER vet BEFORE UPDATE ON person FOR EACH ROW EXECUTE FUNCTION vet();

CREATE VIEW renamed AS SELECT id, email AS name, name AS email FROM person;
CREATE VIEW computed AS
  SELECT p.id, upper(p.email) AS ":loud", count(m.address) AS letters, p.email IS NULL AS silent, to_jsonb(p) AS whole,
         (SELECT max(address) FROM mailing) AS latest, email_of(p.id) AS looked_up, p.name || '!' AS greeting
  FROM person p LEFT JOIN mailing m ON m.id = p.id GROUP BY p.id;
CREATE VIEW united AS SELECT id, body FROM memo UNION ALL SELECT id, name FROM renamed;
CREATE VIEW recursing AS
  WITH RECURSIVE r (n, a, b) AS (SELECT 1, '', '' UNION ALL SELECT n + 1, email, a FROM r, person WHERE n < 3 AND id = 1)
  SELECT n, b FROM r;
CREATE VIEW joined AS
  SELECT j.id, j.email, part FROM ((SELECT id AS memo, body AS email FROM memo) m FULL JOIN person USING (email)) j,
    LATERAL unnest(ARRAY[j.email]) part;
CREATE VIEW grouped AS SELECT email, name, count(*) AS n FROM person GROUP BY email, name;
CREATE VIEW failing AS SELECT id, (email || 'x')::int AS number FROM person;
CREATE MATERIALIZED VIEW saved AS SELECT id, email FROM person;
GRANT ALL ON person, mailing, memo, renamed, computed, united, recursing, joined, grouped, failing, saved TO :agent;
