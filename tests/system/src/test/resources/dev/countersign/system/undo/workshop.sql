-- A repair workshop, with the features that make a change hard to put back.
DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET DateStyle = ''SQL, DMY''', current_database()); END $$;
CREATE TYPE stage AS ENUM ('new', 'done');
CREATE TABLE owner (
  id int PRIMARY KEY, name text NOT NULL, phone text UNIQUE, visits int NOT NULL DEFAULT 0,
  version int NOT NULL DEFAULT 1, touched timestamptz NOT NULL DEFAULT '2020-01-01Z');
CREATE TABLE job (
  owner_id int REFERENCES owner ON DELETE CASCADE ON UPDATE CASCADE, no int, stage stage NOT NULL DEFAULT 'new',
  finished timestamptz, total int NOT NULL DEFAULT 0, PRIMARY KEY (owner_id, no));
CREATE TABLE part (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, owner_id int NOT NULL, job_no int NOT NULL, price int NOT NULL,
  taxed numeric GENERATED ALWAYS AS (price * 1.2) STORED,
  FOREIGN KEY (owner_id, job_no) REFERENCES job ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE locker (id int PRIMARY KEY, owner_id int REFERENCES owner ON DELETE SET NULL ON UPDATE CASCADE, code text UNIQUE);
CREATE TABLE bin (id int PRIMARY KEY, inside int REFERENCES bin ON DELETE CASCADE ON UPDATE CASCADE, label text);
CREATE TABLE crew (id int PRIMARY KEY, chief int NOT NULL);
CREATE TABLE fitter (id int PRIMARY KEY, crew_id int NOT NULL REFERENCES crew ON DELETE CASCADE);
CREATE TABLE queue (id int PRIMARY KEY, place int UNIQUE DEFERRABLE);
CREATE TABLE scrap (what text, doc json, weight numeric, seen timestamptz);
CREATE TABLE reading (id int, day date, value float8, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
CREATE TABLE reading_old PARTITION OF reading FOR VALUES FROM (MINVALUE) TO ('2026-01-03');
CREATE TABLE reading_new (value float8, day date NOT NULL, id int NOT NULL);
ALTER TABLE reading ATTACH PARTITION reading_new DEFAULT;
CREATE TABLE tool (id int PRIMARY KEY, name text);
CREATE TABLE drill (volts int) INHERITS (tool);
CREATE TABLE saw () INHERITS (tool);
CREATE TABLE "Odd ""One""" (
  "select" char(4) PRIMARY KEY, t real, v float8, n numeric, m0 bytea, doc json, bag jsonb, words text[], span interval,
  at timestamptz, local timestamp, flags bit(3), spot point, during tstzrange, body text);
CREATE TABLE memo (id int PRIMARY KEY, body text, sealed boolean NOT NULL DEFAULT false);
CREATE TABLE memo_log (id bigserial PRIMARY KEY, body text);
CREATE TABLE kit (id int PRIMARY KEY, name text);
CREATE TABLE kit_sheet (kit_id int PRIMARY KEY REFERENCES kit, remark text);
CREATE TABLE kit_tag (kit_id int PRIMARY KEY REFERENCES kit ON DELETE CASCADE, colour text);
CREATE TABLE van (id int PRIMARY KEY, plate text, pin text);
CREATE TABLE tracker (id int PRIMARY KEY, van_id int REFERENCES van ON DELETE CASCADE ON UPDATE CASCADE, place text);
CREATE TABLE screw (id int PRIMARY KEY, next int REFERENCES screw, size text);
CREATE INDEX ON screw (next);
CREATE TABLE coupon (mail text PRIMARY KEY, amount int);
CREATE TABLE draft (id int PRIMARY KEY, body text);
CREATE VIEW kit_form AS SELECT id, body FROM draft;

CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN NEW.touched = now(); NEW.version := OLD.version + 1; RETURN NEW; END $$;
CREATE TRIGGER touch BEFORE UPDATE ON owner FOR EACH ROW EXECUTE FUNCTION touch();
CREATE FUNCTION finish() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN IF NEW.stage = 'done' AND OLD.stage <> 'done' THEN NEW.finished := now(); END IF; RETURN NEW; END $$;
CREATE TRIGGER finish BEFORE UPDATE ON job FOR EACH ROW EXECUTE FUNCTION finish();
CREATE FUNCTION add_up() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE job SET total = total + coalesce(NEW.price, 0) - coalesce(OLD.price, 0)
  WHERE (owner_id, no) = (coalesce(NEW.owner_id, OLD.owner_id), coalesce(NEW.job_no, OLD.job_no));
  RETURN NULL;
END $$;
CREATE TRIGGER add_up AFTER INSERT OR UPDATE OF price OR DELETE ON part FOR EACH ROW EXECUTE FUNCTION add_up();
CREATE FUNCTION keep_memo() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = public AS $$
BEGIN
  IF NEW.body LIKE 'secret%' THEN RAISE 'no memo may say %', NEW.body; END IF;
  NEW.sealed := NEW.sealed OR OLD.sealed;
  INSERT INTO memo_log (body) VALUES (OLD.body);
  RETURN NEW;
END $$;
CREATE TRIGGER keep BEFORE UPDATE ON memo FOR EACH ROW EXECUTE FUNCTION keep_memo();
CREATE FUNCTION add_sheet() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN INSERT INTO kit_sheet VALUES (NEW.id); INSERT INTO kit_tag VALUES (NEW.id); RETURN NULL; END $$;
CREATE TRIGGER add_sheet AFTER INSERT ON kit FOR EACH ROW EXECUTE FUNCTION add_sheet();
CREATE FUNCTION file_form() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO draft VALUES (NEW.id, NEW.body); RETURN NEW; END $$;
CREATE TRIGGER file INSTEAD OF INSERT ON kit_form FOR EACH ROW EXECUTE FUNCTION file_form();

-- Twins that differ only in a stamp. The role may not read the stamp of a dial.
CREATE TABLE gauge (sensor text, value int, touched timestamptz DEFAULT now());
CREATE TABLE dial (LIKE gauge INCLUDING DEFAULTS);
CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.touched := now(); RETURN NEW; END $$;
CREATE TRIGGER stamp BEFORE UPDATE ON gauge FOR EACH ROW EXECUTE FUNCTION stamp();
CREATE TRIGGER stamp BEFORE UPDATE ON dial FOR EACH ROW EXECUTE FUNCTION stamp();
INSERT INTO gauge VALUES ('a', 1, '2020-01-01Z'), ('b', 1, '2020-01-01Z'), ('b', 1, '2021-01-01Z');
INSERT INTO dial VALUES ('a', 1, '2020-01-01Z');

-- Triggers that write in place of a statement: a view over a table with a history, and a soft delete.
CREATE TABLE quote (id int PRIMARY KEY, body text);
CREATE TABLE quote_line (id int PRIMARY KEY, quote_id int REFERENCES quote ON DELETE CASCADE);
CREATE TABLE quote_log (id serial PRIMARY KEY, deed text);
CREATE TABLE outbox (quote_id int PRIMARY KEY);
CREATE VIEW quote_form AS SELECT id, body, (SELECT count(*) FROM quote_log) AS deeds FROM quote;
INSERT INTO quote VALUES (1, 'first'), (2, 'second');
INSERT INTO quote_line VALUES (1, 1), (2, 1);
CREATE FUNCTION file_quote() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'DELETE' THEN DELETE FROM quote WHERE id = OLD.id; RETURN OLD; END IF;
  INSERT INTO quote VALUES (NEW.id, NEW.body) ON CONFLICT (id) DO UPDATE SET body = excluded.body;
  IF NEW.body = 'send' THEN INSERT INTO outbox VALUES (NEW.id); END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER file INSTEAD OF INSERT OR UPDATE OR DELETE ON quote_form FOR EACH ROW EXECUTE FUNCTION file_quote();
CREATE FUNCTION log_quote() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = public AS $$
BEGIN INSERT INTO quote_log (deed) VALUES (TG_OP); RETURN NULL; END $$;
CREATE TRIGGER log AFTER INSERT OR UPDATE OR DELETE ON quote FOR EACH ROW EXECUTE FUNCTION log_quote();
CREATE FUNCTION add_draft(int) RETURNS void LANGUAGE sql AS $$ INSERT INTO kit_form VALUES ($1, 'by a function') $$;
CREATE TABLE supplier (id int PRIMARY KEY, gone timestamptz);
INSERT INTO supplier VALUES (1), (2);
CREATE FUNCTION retire() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN UPDATE supplier SET gone = now() WHERE id = OLD.id; RETURN NULL; END $$;
CREATE TRIGGER retire BEFORE DELETE ON supplier FOR EACH ROW EXECUTE FUNCTION retire();

-- Cells that triggers fill only now and then, or never take back.
CREATE TABLE bill (id int PRIMARY KEY, status text, note text, paid_at timestamptz, touched timestamptz);
CREATE TABLE tally (id int PRIMARY KEY, edits int);
INSERT INTO bill VALUES (1, 'new'), (2, NULL);
INSERT INTO tally VALUES (1, 0);
CREATE FUNCTION open_bill() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN IF NEW.status IS NULL THEN NEW.status := 'new'; END IF; RETURN NEW; END $$;
CREATE TRIGGER open BEFORE INSERT OR UPDATE ON bill FOR EACH ROW EXECUTE FUNCTION open_bill();
CREATE TRIGGER stamp BEFORE UPDATE ON bill FOR EACH ROW WHEN (NEW.status = 'late') EXECUTE FUNCTION stamp();
CREATE FUNCTION pay_bill() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW.status = 'paid' THEN UPDATE bill SET paid_at = now() WHERE id = NEW.id; END IF;
  UPDATE tally SET edits = edits + 1 WHERE id = 1;
  RETURN NULL;
END $$;
CREATE TRIGGER pay AFTER UPDATE OF status ON bill FOR EACH ROW EXECUTE FUNCTION pay_bill();

-- The usual ways to keep a stamp, a column for each.
CREATE EXTENSION moddatetime;
CREATE TABLE leaflet (
  id int PRIMARY KEY, title text, body text, yielding timestamptz, unequal timestamptz, by_row timestamptz,
  by_operation timestamptz, selected timestamptz, by_when timestamptz, by_list timestamptz, by_module timestamptz,
  version int NOT NULL DEFAULT 1, terms tsvector);
CREATE FUNCTION touch_leaflet() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW IS DISTINCT FROM OLD AND NEW.yielding IS NOT DISTINCT FROM OLD.yielding THEN NEW.yielding := now(); END IF;
  IF NEW <> OLD THEN NEW.unequal = now(); END IF;
  IF ROW(NEW.*) IS DISTINCT FROM ROW(OLD.*) THEN NEW.by_row := now(); END IF;
  IF TG_OP IN ('INSERT', 'UPDATE') THEN NEW.by_operation := now(); END IF;
  SELECT now() INTO NEW.selected;
  NEW.version := NEW.version + 1;
  RETURN NEW;
END $$;
CREATE TRIGGER touch BEFORE UPDATE ON leaflet FOR EACH ROW EXECUTE FUNCTION touch_leaflet();
CREATE TRIGGER by_when BEFORE UPDATE ON leaflet FOR EACH ROW
  WHEN (OLD.title IS DISTINCT FROM NEW.title OR OLD.body <> NEW.body) EXECUTE FUNCTION moddatetime(by_when);
CREATE TRIGGER by_list BEFORE UPDATE OF title, body ON leaflet FOR EACH ROW EXECUTE FUNCTION moddatetime(by_list);
CREATE TRIGGER by_module BEFORE UPDATE ON leaflet FOR EACH ROW EXECUTE FUNCTION moddatetime(by_module);
CREATE TRIGGER terms BEFORE INSERT OR UPDATE ON leaflet FOR EACH ROW
  EXECUTE FUNCTION tsvector_update_trigger(terms, 'pg_catalog.english', title, body);
INSERT INTO leaflet (id, title, body) SELECT g, 'Title', 'Body' FROM generate_series(1, 3) g;

-- BEFORE triggers that keep a history. Only a lease that is held has its delete diverted.
CREATE TABLE past (id serial PRIMARY KEY, was text);
CREATE TABLE permit (id int PRIMARY KEY, body text);
CREATE TABLE licence (LIKE permit INCLUDING ALL);
CREATE TABLE lease (LIKE permit INCLUDING ALL);
INSERT INTO permit VALUES (1, 'open');
INSERT INTO licence VALUES (1, 'open');
INSERT INTO lease VALUES (1, 'open'), (2, 'open'), (3, 'held');
CREATE FUNCTION keep_permit() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = public AS $$
BEGIN INSERT INTO past (was) VALUES (OLD.body); RETURN CASE WHEN TG_OP = 'DELETE' THEN OLD ELSE NEW END; END $$;
CREATE TRIGGER keep BEFORE UPDATE OR DELETE ON permit FOR EACH ROW EXECUTE FUNCTION keep_permit();
CREATE FUNCTION keep_licence() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = public AS $$
BEGIN
  INSERT INTO past (was) VALUES (OLD.body);
  IF TG_OP = 'DELETE' THEN RETURN OLD; ELSIF TG_OP = 'UPDATE' THEN RETURN NEW; END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER keep BEFORE UPDATE OR DELETE ON licence FOR EACH ROW EXECUTE FUNCTION keep_licence();
CREATE FUNCTION keep_lease() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = public AS $$
BEGIN
  IF OLD.body = 'held' THEN UPDATE lease SET body = 'ended' WHERE id = OLD.id; RETURN NULL; END IF;
  IF OLD.id = 1 THEN INSERT INTO past (was) VALUES (OLD.body); END IF;
  RETURN OLD;
END $$;
CREATE TRIGGER keep BEFORE DELETE ON lease FOR EACH ROW EXECUTE FUNCTION keep_lease();

-- Rows that triggers alter on their way in, delete when they are no longer used, or make by themselves.
CREATE TABLE depot (id int PRIMARY KEY, opened timestamptz, vans int NOT NULL DEFAULT 0);
CREATE TABLE bay (id int PRIMARY KEY, depot_id int REFERENCES depot, vans int);
INSERT INTO depot SELECT g, '2020-01-01Z' FROM generate_series(1, 4) g;
CREATE FUNCTION open_depot() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN NEW.opened := CASE TG_OP WHEN 'INSERT' THEN now() ELSE OLD.opened END; RETURN NEW; END $$;
CREATE TRIGGER open BEFORE INSERT OR UPDATE ON depot FOR EACH ROW EXECUTE FUNCTION open_depot();
CREATE FUNCTION count_vans() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN UPDATE depot SET vans = vans + NEW.vans WHERE id = NEW.depot_id; RETURN NULL; END $$;
CREATE TRIGGER count AFTER INSERT ON bay FOR EACH ROW EXECUTE FUNCTION count_vans();
CREATE TABLE client (id int PRIMARY KEY, has_calls boolean NOT NULL DEFAULT false);
CREATE TABLE profile (id serial PRIMARY KEY, client_id int UNIQUE REFERENCES client ON DELETE CASCADE, motto text);
CREATE TABLE call (id int PRIMARY KEY, client_id int);
CREATE FUNCTION add_profile() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = public AS $$
BEGIN INSERT INTO profile (client_id) VALUES (NEW.id); RETURN NULL; END $$;
CREATE TRIGGER add AFTER INSERT ON client FOR EACH ROW EXECUTE FUNCTION add_profile();
CREATE FUNCTION note_calls() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN UPDATE client c SET has_calls = EXISTS (SELECT FROM call WHERE client_id = c.id) WHERE id IN (OLD.client_id, NEW.client_id); RETURN NULL; END $$;
CREATE TRIGGER note AFTER INSERT OR DELETE ON call FOR EACH ROW EXECUTE FUNCTION note_calls();
INSERT INTO client VALUES (1), (2);
UPDATE profile SET motto = 'by hand';

-- A history whose trigger closes the version before.
CREATE TABLE rate (id int PRIMARY KEY, cents int);
CREATE TABLE rate_version (id serial PRIMARY KEY, cents int, until timestamptz);
CREATE FUNCTION keep_rate() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = public AS $$
BEGIN UPDATE rate_version SET until = now() WHERE until IS NULL; INSERT INTO rate_version (cents) VALUES (NEW.cents); RETURN NULL; END $$;
CREATE TRIGGER keep AFTER INSERT OR UPDATE ON rate FOR EACH ROW EXECUTE FUNCTION keep_rate();
INSERT INTO rate VALUES (1, 10);

-- A logging rule, and a key whose type is off the search path.
CREATE SCHEMA extensions;
GRANT USAGE ON SCHEMA extensions TO $role;
CREATE EXTENSION ltree SCHEMA extensions;
CREATE TABLE shelf (path extensions.ltree PRIMARY KEY, load int, scan text);
CREATE TABLE shelf_log (load int);
INSERT INTO shelf VALUES ('a.b', 1), ('a.c', 2);
CREATE RULE logged AS ON INSERT TO shelf DO ALSO INSERT INTO shelf_log VALUES (NEW.load);

-- Behind row-level security, without a key, and slow to commit, so that two undos overlap.
CREATE TABLE ticket (org text, body text);
INSERT INTO ticket VALUES ('acme', 'ours'), ('zenith', 'ours'), ('acme', 'twice');
CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN IF session_user LIKE '%executor' THEN PERFORM pg_sleep(0.2); END IF; RETURN NULL; END $$;
CREATE TRIGGER linger AFTER INSERT ON ticket FOR EACH ROW WHEN (NEW.body = 'twice') EXECUTE FUNCTION linger();

INSERT INTO owner (id, name, phone) SELECT g, 'Owner ' || g, '555-01' || g FROM generate_series(1, 60) g;
INSERT INTO job (owner_id, no) SELECT o, n FROM generate_series(1, 60) o, generate_series(1, 2) n;
INSERT INTO part (owner_id, job_no, price) SELECT owner_id, no, p FROM job, generate_series(3, 4) p;
INSERT INTO locker SELECT g, g, 'L' || g FROM generate_series(1, 20) g;
INSERT INTO bin SELECT g, nullif(g / 2, 0), 'Bin ' || g FROM generate_series(1, 15) g;
INSERT INTO crew SELECT g, g FROM generate_series(1, 6) g;
INSERT INTO fitter SELECT g, (g - 1) % 6 + 1 FROM generate_series(1, 12) g;
ALTER TABLE crew ADD FOREIGN KEY (chief) REFERENCES fitter DEFERRABLE INITIALLY DEFERRED;
INSERT INTO queue SELECT g, g FROM generate_series(1, 6) g;
INSERT INTO scrap SELECT 'wire', '{"a":  1}', 1.0, '2026-03-04 05:06:07.8Z' FROM generate_series(1, 3);
INSERT INTO scrap VALUES ('wire', '{"a":  1}', 1.00, '2026-03-04 05:06:07.8Z'), ('', 'null', 2, NULL), (NULL, NULL, NULL, NULL);
INSERT INTO reading SELECT g, date '2025-12-30' + g, g / 7.0 FROM generate_series(1, 8) g;
INSERT INTO tool VALUES (1, 'hammer');
INSERT INTO drill VALUES (1, 'drill', 18), (2, 'drill', 12);
INSERT INTO saw VALUES (1, 'saw'), (3, 'saw');
INSERT INTO "Odd ""One""" SELECT 'k' || g, 0.1, 0.1 + 0.2::float8, 0.10000000000000000001, '\x005c22ff', '{"b": 1,  "b": "\\"}', 'null',
  '[0:2]={"a,b",NULL,"NULL"}', '-1 day +02:00', '0044-03-04 01:02:03+00 BC', '2026-03-04 02:30', '101', '(0.1,-0)',
  '[2026-03-04 00:00Z,infinity)', repeat(E'it''s "long" \\ {} ? $1 é😀\n', CASE g WHEN 1 THEN 20000 ELSE 1 END)
FROM generate_series(1, 3) g;
INSERT INTO memo VALUES (1, 'first'), (2, 'second'), (3, 'secret plan');
INSERT INTO kit VALUES (1, 'basic');
UPDATE kit_sheet SET remark = 'by hand';
INSERT INTO van SELECT g, 'V' || g, '000' || g FROM generate_series(1, 3) g;
INSERT INTO tracker VALUES (1, 1, 'depot'), (2, 2, 'depot');
INSERT INTO coupon VALUES ('first@example.org', 5);

GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO $role;
REVOKE ALL ON memo_log, tracker, saw FROM $role;
REVOKE SELECT ON dial FROM $role;
GRANT SELECT (sensor, value, tableoid, ctid) ON dial TO $role;
GRANT CREATE ON SCHEMA public TO $role;
ALTER TABLE drill OWNER TO $role;
ANALYZE;
