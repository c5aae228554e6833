SET search_path = public;
SET check_function_bodies = off;
CREATE EXTENSION unaccent;
CREATE EXTENSION pg_trgm;
CREATE EXTENSION tablefunc;
CREATE EXTENSION dblink;
CREATE EXTENSION moddatetime;

-- Functions that read nothing, or only what the agent may read.
CREATE FUNCTION slug(t text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'DECLARE clerk text := lower(t); BEGIN RETURN clerk; END';
CREATE FUNCTION unlabelled(text) RETURNS text LANGUAGE sql AS 'SELECT concat($1, ''-'')';
CREATE FUNCTION nested_slug(text) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT unlabelled(slug($1))';
CREATE FUNCTION standard_slug(t text) RETURNS text IMMUTABLE RETURN lower(t) || '-';
CREATE FUNCTION plain(text) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT public.unaccent(''unaccent'', $1)';
CREATE FUNCTION relabelled(text) RETURNS text IMMUTABLE LANGUAGE c AS '$libdir/unaccent', 'unaccent_dict';
CREATE FUNCTION title_of(int) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT title FROM public.book WHERE id = $1';
CREATE AGGREGATE longest(text) (SFUNC = text_larger, STYPE = text);
CREATE FUNCTION near(int, int) RETURNS boolean LANGUAGE sql AS 'SELECT abs($1 - $2) < 2';
CREATE OPERATOR ~~~ (LEFTARG = int, RIGHTARG = int, FUNCTION = near);
CREATE DOMAIN even AS int CHECK (near(VALUE % 2, -1));
CREATE VIEW slugs AS SELECT slug(name) FROM member;

-- Functions that are labelled IMMUTABLE and read what the agent may not.
CREATE FUNCTION in_plpgsql(int) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'DECLARE r clerk%ROWTYPE; BEGIN SELECT * INTO r FROM clerk; RETURN r.name; END';
CREATE FUNCTION in_sql(int) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT name FROM clerk';
CREATE FUNCTION in_standard_sql(int) RETURNS text IMMUTABLE RETURN (SELECT name FROM clerk);
CREATE FUNCTION by_helper(int) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT in_sql($1)';
CREATE FUNCTION by_field(int) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT ($1).in_sql';
CREATE FUNCTION by_default(t text DEFAULT in_sql(1)) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT t';
CREATE FUNCTION plus_clerks(int, int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT max(id) FROM clerk';
CREATE OPERATOR <<<>>> (LEFTARG = int, RIGHTARG = int, FUNCTION = plus_clerks);
CREATE AGGREGATE total_of(int) (SFUNC = plus_clerks, STYPE = int);
CREATE FUNCTION by_operator(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1 <<<>>> 1';
CREATE VIEW clerk_names AS SELECT in_sql(1) AS name;
CREATE FUNCTION by_view() RETURNS text IMMUTABLE LANGUAGE sql AS 'TABLE clerk_names';
CREATE FUNCTION by_partition() RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT name FROM clerk_rest';
CREATE FUNCTION by_shadow() RETURNS text IMMUTABLE LANGUAGE sql AS 'WITH clerk AS (TABLE clerk) SELECT name FROM clerk';
CREATE FUNCTION by_execute(t text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN EXECUTE ''SELECT '' || t INTO t; RETURN t; END';
CREATE FUNCTION by_xml() RETURNS xml IMMUTABLE RETURN query_to_xml('TABLE clerk', true, true, '');
CREATE FUNCTION by_second_name(text, boolean, boolean, text) RETURNS xml IMMUTABLE LANGUAGE internal AS 'query_to_xml';
CREATE FUNCTION by_statistics() RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT most_common_vals::text FROM pg_stats';
CREATE FUNCTION by_owner() RETURNS text IMMUTABLE SECURITY DEFINER LANGUAGE sql AS 'SELECT pin FROM badge';
CREATE FUNCTION by_setting() RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT current_setting(''app.secret'')';
CREATE FUNCTION hidden_schema() RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT id FROM vault.safe';
CREATE DOMAIN clerk_id AS int CHECK (in_sql(VALUE) IS NOT NULL);
CREATE FUNCTION as_address(state) RETURNS address IMMUTABLE LANGUAGE sql AS 'SELECT name, name FROM clerk';
CREATE CAST (state AS address) WITH FUNCTION as_address;

-- Writes that can reach outside. A stand-in takes the place of the installed dry_run.
CREATE SCHEMA countersign;
CREATE FUNCTION countersign.dry_run() RETURNS boolean STABLE RETURN true;
CREATE FUNCTION send() RETURNS text LANGUAGE sql AS $$ SELECT dblink_exec('warehouse', 'SELECT 1') $$;
CREATE FUNCTION ship() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM send(); RETURN NEW; END';
CREATE TABLE parcel (id int);
CREATE TRIGGER ship AFTER INSERT ON parcel FOR EACH ROW EXECUTE FUNCTION ship();
CREATE VIEW parcels AS TABLE parcel;
CREATE TABLE depot (id int PRIMARY KEY);
CREATE TABLE crate (id int PRIMARY KEY, sent boolean, depot_id int REFERENCES depot ON DELETE CASCADE);
CREATE TRIGGER ship AFTER UPDATE OF sent OR DELETE ON crate FOR EACH ROW EXECUTE FUNCTION ship();
CREATE TABLE zone (id int) PARTITION BY LIST (id);
CREATE TABLE zone_rest PARTITION OF zone DEFAULT;
CREATE TRIGGER ship AFTER INSERT ON zone_rest FOR EACH ROW EXECUTE FUNCTION ship();
CREATE TRIGGER ship AFTER UPDATE OF due ON loan EXECUTE FUNCTION ship();
CREATE TABLE by_rule (id int);
CREATE RULE also AS ON INSERT TO by_rule DO ALSO INSERT INTO parcel VALUES (1);
CREATE TABLE by_default (receipt text DEFAULT send());
CREATE FOREIGN DATA WRAPPER nowhere;
CREATE SERVER nowhere FOREIGN DATA WRAPPER nowhere;
CREATE FOREIGN TABLE remote (id int) SERVER nowhere;
CREATE TABLE disabled (id int);
CREATE TRIGGER ship AFTER INSERT ON disabled FOR EACH ROW EXECUTE FUNCTION ship();
ALTER TABLE disabled DISABLE TRIGGER ship;
CREATE TABLE guarded_by_when (id int);
CREATE TRIGGER ship AFTER INSERT ON guarded_by_when FOR EACH ROW WHEN (NOT countersign.dry_run()) EXECUTE FUNCTION ship();
CREATE TABLE careful (id int);
CREATE FUNCTION ship_carefully() RETURNS trigger LANGUAGE plpgsql AS
  'BEGIN IF NOT countersign.dry_run() THEN PERFORM send(); END IF; RETURN NEW; END';
CREATE TRIGGER tell AFTER INSERT ON careful FOR EACH ROW EXECUTE FUNCTION ship_carefully();
CREATE TABLE logged_history (id int);

DO $do$
DECLARE each record;
BEGIN
  FOR each IN SELECT * FROM (VALUES
    ('by_trigger', $$INSERT INTO parcel VALUES (NEW.id)$$),
    ('by_dynamic', $$EXECUTE format('INSERT INTO %I VALUES (%L)', TG_ARGV[0], NEW.id)$$),
    ('by_any_sql', $$EXECUTE TG_ARGV[0]$$),
    ('by_copy', $$COPY (SELECT 1) TO PROGRAM 'true'$$),
    ('by_message', $$PERFORM pg_logical_emit_message(false, 'a', 'b')$$),
    ('logged', $$EXECUTE 'INSERT INTO ' || TG_TABLE_NAME || '_history SELECT ($1).*' USING NEW;
                 PERFORM pg_notify('a', 'b'), pg_logical_emit_message(true, 'a', 'b')$$)) AS t (name, body)
  LOOP
    EXECUTE format('CREATE TABLE %1$I (id int, changed timestamp);
      CREATE FUNCTION %1$I() RETURNS trigger LANGUAGE plpgsql AS %2$L;
      CREATE TRIGGER run AFTER INSERT ON %1$I FOR EACH ROW EXECUTE FUNCTION %1$I()', each.name, 'BEGIN ' || each.body || '; RETURN NEW; END');
  END LOOP;
END $do$;
CREATE TRIGGER stamp BEFORE UPDATE ON logged FOR EACH ROW EXECUTE FUNCTION moddatetime(changed);

GRANT ALL ON slugs, clerk_names, parcel, parcels, depot, crate, zone, by_rule, by_default, remote, disabled, guarded_by_when,
  careful, by_trigger, by_dynamic, by_any_sql, by_copy, by_message, logged TO :agent;
