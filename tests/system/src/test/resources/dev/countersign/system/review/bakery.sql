CREATE TABLE customer (
  id int PRIMARY KEY, name text NOT NULL, email text, age int, note text,
  login text GENERATED ALWAYS AS (split_part(email, '@', 1)) STORED,
  updated_at timestamptz NOT NULL DEFAULT '2026-03-01 09:00Z');
CREATE TABLE orders (
  id int PRIMARY KEY, customer_id int NOT NULL REFERENCES customer ON DELETE CASCADE,
  status text NOT NULL DEFAULT 'open', total numeric(10, 2) NOT NULL);
CREATE TABLE order_line (
  order_id int REFERENCES orders ON DELETE CASCADE, line int, item text NOT NULL, quantity int NOT NULL,
  PRIMARY KEY (order_id, line));
CREATE TABLE product (id int PRIMARY KEY, title text NOT NULL, price numeric(10, 2) NOT NULL);
CREATE TABLE customer_history (id bigserial PRIMARY KEY, snapshot jsonb NOT NULL, line text NOT NULL);
CREATE TABLE subscriber (address text PRIMARY KEY, weekly boolean NOT NULL DEFAULT true);
CREATE TABLE mailing (id int PRIMARY KEY, sent_to text REFERENCES subscriber, opened boolean);
CREATE TABLE reading (id int PRIMARY KEY, degrees int NOT NULL);

INSERT INTO customer (id, name, email, age)
  SELECT g, 'Guest ' || g, 'mailbox' || g || '@bakery.test', 200 + g FROM generate_series(1, 60) g;
INSERT INTO orders SELECT g, (g + 1) / 2, 'open', 12 + g * 1.25 FROM generate_series(1, 120) g;
INSERT INTO order_line
  SELECT o, l, (ARRAY['rye loaf', 'croissant', 'seed roll'])[l], l + o % 2 FROM generate_series(1, 120) o, generate_series(1, 3) l;
INSERT INTO product
  SELECT g, (ARRAY['Rye loaf', 'Croissant', 'Seed roll', 'Plum tart', 'Baguette'])[g % 5 + 1] || ' no. ' || g, 2 + g * 37 % 900 / 100.0
  FROM generate_series(1, 1000) g;
INSERT INTO subscriber VALUES ('reader@bakery.test');
INSERT INTO mailing VALUES (1, 'reader@bakery.test', false);

CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.updated_at = now(); RETURN NEW; END $$;
CREATE TRIGGER stamp BEFORE UPDATE ON customer FOR EACH ROW EXECUTE FUNCTION stamp();
CREATE FUNCTION remember() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN INSERT INTO customer_history (snapshot, line) VALUES (to_jsonb(OLD), 'was ' || upper(OLD.email)); RETURN NULL; END $$;
CREATE TRIGGER remember AFTER UPDATE OF email ON customer FOR EACH ROW EXECUTE FUNCTION remember();

GRANT ALL ON ALL TABLES IN SCHEMA public TO $role;
GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO $role;
GRANT CREATE ON SCHEMA public TO $role;
ANALYZE;
