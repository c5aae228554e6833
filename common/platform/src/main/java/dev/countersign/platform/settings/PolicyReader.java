package dev.countersign.platform.settings;

import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.policy.AgentLimits;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Profile;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.model.proposal.Decision;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the part of the settings that is recorded in the database. */
final class PolicyReader {
  static final int MOST_ROWS = 100_000_000;
  static final Duration LONGEST_PERIOD = Duration.ofDays(366);

  private static final int LONGEST_NAME_BYTES = 63;
  private static final long MOST_PLAN_ROWS = 1_000_000_000_000_000L;
  private static final Duration LONGEST_TIMEOUT = Duration.ofDays(1);
  private static final Duration EXPIRY = Duration.ofHours(24);

  private PolicyReader() {}

  static Policy read(Entry root) {
    Map<String, AgentPolicy> agents = new LinkedHashMap<>();
    root.get("agents").children().forEach((name, agent) -> agents.put(name, agent(name, agent)));
    Entry database = root.get("database");
    return new Policy(
        Collections.unmodifiableMap(agents),
        tenancy(root.get("tenancy")),
        database.get("time_zone").value(PolicyReader::timeZone).orElse("UTC"),
        database.get("unbound_columns").set(ColumnName::parse));
  }

  /** A bare offset is refused, since PostgreSQL reads its sign the other way round. */
  private static String timeZone(String text) {
    if (text.equalsIgnoreCase("UTC")) {
      return "UTC";
    }
    return ZoneId.getAvailableZoneIds().stream()
        .filter(text::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "'" + text + "' must be a zone's name, such as UTC or Europe/Paris"));
  }

  /** A role, schema or column: exactly as the catalog spells it, with or without double quotes. */
  static String name(String text) {
    String name = text.matches("\"([^\"]|\"\"){1,63}\"") ? QualifiedName.split(text).get(0) : text;
    if (name.getBytes(StandardCharsets.UTF_8).length > LONGEST_NAME_BYTES) {
      throw new IllegalArgumentException(
          "'" + text + "' is longer than PostgreSQL's limit of 63 bytes for a name");
    }
    return name;
  }

  private static AgentPolicy agent(String name, Entry agent) {
    if (!name.matches("[^\\p{C}\\p{Z}]([^\\p{C}]{0,198}[^\\p{C}\\p{Z}])?")
        || name.startsWith(Decision.RULE_PREFIX)) {
      throw agent.fault(
          "an agent's name has 1 to 200 visible characters, and does not start with 'rule:'");
    }
    agent.keys(
        "role",
        "profile",
        "allowed_schemas",
        "denied_relations",
        "allowed_functions",
        "named_statements",
        "log_all_checks",
        "allow_ddl",
        "all_workspaces",
        "include_comments",
        "include_stats",
        "limits",
        "review",
        "rules");
    Profile profile =
        agent.get("profile").value(Entry.oneOf(Profile.class)).orElse(Profile.CATALOG_VISIBLE);
    Entry schemas = agent.get("allowed_schemas");
    Map<String, String> statements = new LinkedHashMap<>();
    agent
        .get("named_statements")
        .children()
        .forEach((key, sql) -> statements.put(key, sql.requiredText()));
    return new AgentPolicy(
        name,
        agent.get("role").required(PolicyReader::name),
        profile,
        schemas.present() ? List.copyOf(schemas.set(PolicyReader::name)) : List.of("public"),
        agent.get("denied_relations").set(QualifiedName::parse),
        agent.get("allowed_functions").set(QualifiedName::parse),
        Collections.unmodifiableMap(statements),
        agent.get("log_all_checks").flag(true),
        agent.get("allow_ddl").flag(profile == Profile.ADMIN),
        agent.get("all_workspaces").flag(false),
        agent.get("include_comments").flag(profile.includes(Profile.CATALOG_VISIBLE_WITH_COMMENTS)),
        agent.get("include_stats").flag(profile.includes(Profile.CATALOG_VISIBLE_WITH_STATS)),
        limits(agent.get("limits")),
        agent
            .get("review")
            .keys("expires_after")
            .get("expires_after")
            .duration(LONGEST_PERIOD)
            .orElse(EXPIRY),
        RuleReader.read(agent.get("rules")));
  }

  private static AgentLimits limits(Entry limits) {
    limits.keys(
        "max_rows",
        "max_plan_total_cost",
        "max_plan_rows",
        "max_result_rows",
        "max_open_proposals",
        "statement_timeout",
        "lock_timeout");
    AgentLimits defaults = AgentLimits.DEFAULTS;
    return new AgentLimits(
        limits.get("max_rows").integer(1, MOST_ROWS).orElse(defaults.maxRows()),
        limits
            .get("max_plan_total_cost")
            .decimal()
            .map(BigDecimal::doubleValue)
            .map(cost -> Math.min(cost, Double.MAX_VALUE))
            .orElse(defaults.maxPlanTotalCost()),
        limits.get("max_plan_rows").whole(1, MOST_PLAN_ROWS).orElse(defaults.maxPlanRows()),
        limits.get("max_result_rows").integer(1, MOST_ROWS).orElse(defaults.maxResultRows()),
        limits.get("max_open_proposals").integer(1, MOST_ROWS).orElse(defaults.maxOpenProposals()),
        limits
            .get("statement_timeout")
            .duration(LONGEST_TIMEOUT)
            .orElse(defaults.statementTimeout()),
        limits.get("lock_timeout").duration(LONGEST_TIMEOUT).orElse(defaults.lockTimeout()));
  }

  private static Tenancy tenancy(Entry tenancy) {
    tenancy.keys("namespace", "scope", "bypass", "tables");
    Entry bypass = tenancy.get("bypass").keys("role", "setting");
    Tenancy.Bypass way =
        new Tenancy.Bypass(
            bypass.get("role").value(PolicyReader::name).orElse(null),
            bypass.get("setting").flag(false));
    if (way.role() != null && way.setting()) {
      throw bypass.fault("give either role or setting");
    }
    List<Tenancy.Table> tables = new ArrayList<>();
    tenancy
        .get("tables")
        .children()
        .forEach((name, table) -> tables.add(walled(name, table, tables)));
    return new Tenancy(
        tenancy
            .get("namespace")
            .value(
                text ->
                    SettingsFile.matching(
                        text,
                        "[a-z_][a-z0-9_]{0,62}",
                        "lower-case letters, digits and underscores"))
            .orElse(Tenancy.NONE.namespace()),
        tenancy.get("scope").value(Entry.oneOf(Tenancy.Reach.class)).orElse(Tenancy.NONE.scope()),
        way,
        List.copyOf(tables));
  }

  private static Tenancy.Table walled(String text, Entry table, List<Tenancy.Table> earlier) {
    table.keys("tenant_column", "workspace_column");
    QualifiedName name;
    try {
      name = QualifiedName.parse(text);
    } catch (IllegalArgumentException e) {
      throw table.fault(String.valueOf(e.getMessage()));
    }
    if (earlier.stream().anyMatch(other -> other.name().equals(name))) {
      throw table.fault("this table is listed twice. Keep one of the two");
    }
    return new Tenancy.Table(
        name,
        table.get("tenant_column").required(PolicyReader::name),
        table.get("workspace_column").value(PolicyReader::name).orElse(null));
  }
}
