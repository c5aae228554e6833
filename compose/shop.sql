-- Sample data for the agent in countersign.yaml.
CREATE TABLE orders (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  status text NOT NULL DEFAULT 'new',
  total numeric(10, 2) NOT NULL);
CREATE TABLE refund (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  order_id bigint NOT NULL REFERENCES orders,
  amount numeric(10, 2) NOT NULL);
INSERT INTO orders (total) SELECT 10 * n FROM generate_series(1, 20) n;

CREATE ROLE support_bot;
GRANT SELECT, INSERT, UPDATE ON orders, refund TO support_bot;
