package dev.countersign.admin.dump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.countersign.model.Failure;
import dev.countersign.store.Installation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes out of a plain dump all that init, sync and {@code tenancy apply} put into the database.
 * The rest passes through byte for byte, whatever its encoding.
 */
public final class DumpFilter {
  private static final String SCHEMA = "countersign(?:_state|_sandbox)?";
  private static final String ROLE = "countersign_(?:svc_\\w+|\\w+_owner)";
  private static final String TRIGGER = "countersign_[0-9a-f]{12}";
  private static final String POLICY = "countersign_(?:wall|pass)\\w*";
  private static final String TABLE = "((?:\"[^\"]*\"|[^\\s\"])+)";

  /** What a grant on the user's own objects, or the statements of --clean, have of Countersign. */
  private static final Pattern OUR_LINE =
      lines(
          "(?:GRANT|REVOKE) .* (?:TO|FROM) \"?%s\"?;|(?:DROP|ALTER) (?!DATABASE ).* \"?(?:%s\"?[.;].*|(?:%s|%s)\"? ON .*|%s\"? .*)"
              .formatted(ROLE, SCHEMA, TRIGGER, POLICY, Installation.PUBLICATION));

  /** These two policies mark a table whose row-level security was off, or was not forced. */
  private static final Pattern PASS =
      Pattern.compile("CREATE POLICY \"?countersign_pass_(all|owner)\"? ON " + TABLE);

  private static final Pattern ENABLING =
      lines("ALTER TABLE " + TABLE + " ENABLE ROW LEVEL SECURITY;");
  private static final Pattern FORCING =
      Pattern.compile("\\RALTER TABLE ONLY " + TABLE + " FORCE ROW LEVEL SECURITY;\\R");

  /**
   * pg_dump writes these just before the first object that needs them, which may be one of ours.
   */
  private static final Pattern LAST_DEFAULT =
      Pattern.compile(
          "(?<=\\n)SET (default_tablespace|default_table_access_method) = [^\\n]*;\\R\\R\\z");

  private static final String TABLESPACE = "default_tablespace";
  private static final String ACCESS_METHOD = "default_table_access_method";

  private final Set<String> enabledByUs = new HashSet<>();
  private final Set<String> forcedByUs = new HashSet<>();
  private final Map<String, String> defaultsRead = new HashMap<>();
  private final Map<String, String> defaultsWritten = new HashMap<>();
  private final StringBuilder kept = new StringBuilder();

  private DumpFilter() {}

  /** Throws a usage {@link Failure} unless the bytes are a plain dump. */
  public static byte[] strip(byte[] dump) {
    List<DumpEntry> entries = DumpEntry.split(new String(dump, ISO_8859_1));
    if (entries.size() == 1 || entries.get(0).body().indexOf('\0') >= 0) {
      throw Failure.usage(
          "This is not a plain dump with pg_dump's own comments, or it was saved as UTF-16. Pipe in"
              + " the output of `pg_dump --schema-only`, or of `pg_restore -f -` for an archive.");
    }
    DumpFilter filter = new DumpFilter();
    entries.forEach(filter::noteRowSecurity);
    entries.forEach(filter::pass);
    return filter.kept.toString().getBytes(ISO_8859_1);
  }

  private void noteRowSecurity(DumpEntry entry) {
    Matcher pass = PASS.matcher(entry.body());
    if (entry.type().equals("POLICY") && pass.find()) {
      forcedByUs.add(pass.group(2));
      if (pass.group(1).equals("all")) {
        enabledByUs.add(pass.group(2));
      }
    }
  }

  private void pass(DumpEntry entry) {
    String body = entry.body();
    Map<String, String> forTheNext = new HashMap<>();
    for (Matcher set = LAST_DEFAULT.matcher(body); set.find(); set = LAST_DEFAULT.matcher(body)) {
      forTheNext.put(set.group(1), set.group());
      body = body.substring(0, set.start());
    }
    String users = usersPart(entry, body);
    if (!isOurs(entry) && (users.equals(body) || !users.isBlank())) {
      for (String name : defaultsNeeded(entry)) {
        String set = defaultsRead.get(name);
        if (set != null && !set.equals(defaultsWritten.put(name, set))) {
          kept.append(set);
        }
      }
      kept.append(entry.header()).append(users);
    }
    defaultsRead.putAll(forTheNext);
  }

  private static boolean isOurs(DumpEntry entry) {
    return entry.schema().matches(SCHEMA)
        || switch (entry.type()) {
          case "SCHEMA" -> entry.name().matches(SCHEMA);
          case "ACL", "COMMENT" -> entry.name().matches("SCHEMA \"?" + SCHEMA + "\"?");
          case "PUBLICATION" -> entry.name().equals(Installation.PUBLICATION);
          case "TRIGGER" -> entry.name().matches(".* " + TRIGGER);
          case "POLICY" -> entry.name().matches(".* " + POLICY);
          default -> false;
        };
  }

  private String usersPart(DumpEntry entry, String body) {
    return switch (entry.type()) {
      case "", "ACL" -> OUR_LINE.matcher(body).replaceAll("");
      case "TABLE" -> without(FORCING, forcedByUs, body);
      case "ROW SECURITY" -> without(ENABLING, enabledByUs, body);
      default -> body;
    };
  }

  private static String without(Pattern statement, Set<String> tables, String body) {
    return statement.matcher(body).replaceAll(found -> tables.contains(found.group(1)) ? "" : "$0");
  }

  private static List<String> defaultsNeeded(DumpEntry entry) {
    return switch (entry.type()) {
      case "INDEX", "CONSTRAINT" -> List.of(TABLESPACE);
      case "TABLE", "MATERIALIZED VIEW" ->
          entry.body().contains("\nPARTITION BY ")
              ? List.of(TABLESPACE)
              : List.of(TABLESPACE, ACCESS_METHOD);
      default -> List.of();
    };
  }

  private static Pattern lines(String regex) {
    return Pattern.compile("(?md)^(?:" + regex + ")\\R");
  }
}
