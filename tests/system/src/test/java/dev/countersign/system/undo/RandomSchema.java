package dev.countersign.system.undo;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Three tables with randomly chosen keys, constraints and triggers, and random writes to them. */
final class RandomSchema {
  /** The trigger functions that all such schemas share. */
  static final String FUNCTIONS =
      """
      CREATE TABLE log (id bigserial PRIMARY KEY, at timestamptz DEFAULT now(), what text);
      CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN RETURN jsonb_populate_record(NEW, jsonb_build_object(TG_ARGV[0], now())); END $$;
      CREATE FUNCTION born() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN NEW.stamp := CASE TG_OP WHEN 'INSERT' THEN now() ELSE OLD.stamp END; RETURN NEW; END $$;
      CREATE FUNCTION logged() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN INSERT INTO log (what) VALUES (TG_OP); RETURN NULL; END $$;
      CREATE FUNCTION summed() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        EXECUTE format('UPDATE %I SET total = total - $1 WHERE id = $2', TG_ARGV[0]) USING OLD.n, OLD.parent;
        EXECUTE format('UPDATE %I SET total = total + $1 WHERE id = $2', TG_ARGV[0]) USING NEW.n, NEW.parent;
        RETURN NULL; END $$;
      CREATE FUNCTION tidied() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        EXECUTE format('DELETE FROM %I p WHERE id = $1 AND id < 3 AND NOT EXISTS (SELECT FROM %I WHERE parent = p.id)',
                       TG_ARGV[0], TG_TABLE_NAME) USING OLD.parent;
        RETURN NULL; END $$;
      CREATE FUNCTION only_one() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        EXECUTE format('UPDATE %I SET flag = false WHERE flag AND id <> $1', TG_TABLE_NAME) USING NEW.id;
        RETURN NULL; END $$;
      """;

  private static final int TABLES = 3;
  private static final int ROWS = 5;

  private final Random random;
  private final String prefix;
  private final StringBuilder ddl = new StringBuilder();

  RandomSchema(int seed) {
    random = new Random(seed * 7919L);
    prefix = "s" + seed + "_t";
    for (int i = 0; i < TABLES; i++) {
      addTable(i);
    }
  }

  String ddl() {
    return ddl.toString();
  }

  /** A query for every row, with or without the column that triggers stamp. */
  String rows(boolean withStamps) {
    return IntStream.range(0, TABLES)
        .mapToObj(
            i ->
                "SELECT '%d ' || (to_jsonb(t) - '%s')::text FROM %s t"
                    .formatted(i, withStamps ? "" : "stamp", prefix + i))
        .collect(Collectors.joining(" UNION ALL ", "", " ORDER BY 1"));
  }

  /** The statements of one proposal, which a constraint may well refuse. */
  List<String> proposal() {
    List<String> statements = new ArrayList<>();
    for (int i = random.nextInt(3); i >= 0; i--) {
      String write =
          pick(
              "DELETE FROM :t WHERE id IN (:a, :b)",
              "DELETE FROM :t WHERE parent = :a",
              "INSERT INTO :t (id, parent, n, place) VALUES (5 + :a, :b, :a, 20 + :b)",
              "UPDATE :t SET n = n + :a, label = 'it''s' WHERE id <= :b",
              "UPDATE :t SET parent = :a WHERE id = :b",
              "UPDATE :t SET flag = true WHERE id = :a",
              "UPDATE :t SET id = id + 10 WHERE id = :a",
              "UPDATE :t SET place = 30 WHERE id = 1; UPDATE :t SET place = 1 WHERE id = 2",
              "UPDATE :t SET place = 40 WHERE id = 3; UPDATE :t SET place = 3 WHERE id = 4; UPDATE :t SET place = 4 WHERE id = 3");
      statements.addAll(
          List.of(
              write
                  .replace(":t", prefix + random.nextInt(TABLES))
                  .replace(":a", Integer.toString(1 + random.nextInt(ROWS)))
                  .replace(":b", Integer.toString(1 + random.nextInt(ROWS)))
                  .split("; ")));
    }
    return statements;
  }

  private void addTable(int number) {
    String parent = prefix + (number == 0 ? 0 : random.nextInt(number));
    String onUpdate = pick("", " ON UPDATE CASCADE");
    List<String> parts = new ArrayList<>();
    parts.add(
        """
        CREATE TABLE :t (id int PRIMARY KEY, parent int REFERENCES :p %s%s %s, n int NOT NULL CHECK (n >= 0), label text,
          place int NOT NULL, flag boolean NOT NULL DEFAULT false, total int NOT NULL DEFAULT 0, stamp timestamptz DEFAULT '2020-01-01Z')"""
            .formatted(
                pick("", "ON DELETE CASCADE", "ON DELETE CASCADE", "ON DELETE SET NULL"),
                onUpdate,
                pick("", "DEFERRABLE INITIALLY DEFERRED")));
    parts.add(
        "INSERT INTO :t SELECT g, %s, g, NULL, g, g = 1 FROM generate_series(1, %d) g"
            .formatted(number == 0 ? "nullif(g / 2, 0)" : "g % 4 + 1", ROWS));
    parts.add("SET CONSTRAINTS ALL IMMEDIATE");
    parts.add(
        pick(
            "ALTER TABLE :t ADD UNIQUE (place)",
            "ALTER TABLE :t ADD UNIQUE (place) DEFERRABLE",
            "CREATE UNIQUE INDEX ON :t (abs(place)) WHERE n >= 0",
            "ALTER TABLE :t ADD EXCLUDE USING gist (int4range(place, place + 1) WITH &&)"));
    parts.add(
        pick(
            "",
            "",
            "CREATE TRIGGER a BEFORE UPDATE ON :t FOR EACH ROW EXECUTE FUNCTION stamp(stamp)",
            "CREATE TRIGGER a BEFORE UPDATE ON :t FOR EACH ROW WHEN (NEW.stamp = OLD.stamp) EXECUTE FUNCTION stamp(stamp)",
            "CREATE TRIGGER a BEFORE INSERT OR UPDATE ON :t FOR EACH ROW EXECUTE FUNCTION born()"));
    parts.add(
        pick(
            "",
            "CREATE TRIGGER b AFTER INSERT OR UPDATE OR DELETE ON :t FOR EACH ROW EXECUTE FUNCTION logged()",
            "CREATE TRIGGER b AFTER UPDATE OF flag ON :t FOR EACH ROW WHEN (NEW.flag) EXECUTE FUNCTION only_one()",
            number == 0
                ? ""
                : "CREATE RULE b AS ON UPDATE TO :t DO ALSO INSERT INTO log (what) VALUES (NEW.n)"));
    if (number > 0) {
      parts.add(
          pick(
              "CREATE TRIGGER c AFTER DELETE ON :t FOR EACH ROW EXECUTE FUNCTION tidied(:p)",
              // This trigger would count a row twice whose parent's key cascades to it.
              onUpdate.isEmpty()
                  ? "CREATE TRIGGER z AFTER INSERT OR UPDATE OF n, parent OR DELETE ON :t FOR EACH ROW EXECUTE FUNCTION summed(:p)"
                  : ""));
    }
    parts.forEach(
        part ->
            ddl.append(part.replace(":t", prefix + number).replace(":p", parent)).append(";\n"));
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
