package dev.countersign.platform.settings;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.policy.Rule;
import dev.countersign.model.policy.Rules;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads an agent's rules. A key with nothing after it is a fault here and not a default, because a
 * condition that went missing would make a rule approve more.
 */
final class RuleReader {
  private static final int MOST_APPROVALS = 100;

  private RuleReader() {}

  static List<Rule> read(Entry section) {
    List<Rule> rules = new ArrayList<>();
    for (Entry item : section.items()) {
      Rule rule = rule(item);
      if (rules.stream().anyMatch(earlier -> earlier.name().equals(rule.name()))) {
        throw item.fault("another rule of this agent is named " + rule.name() + ". Rename one");
      }
      try {
        Rules.validate(rule);
      } catch (IllegalArgumentException e) {
        String message = String.valueOf(e.getMessage());
        throw (message.startsWith("every_row") ? item.get("when").get("every_row") : item)
            .fault(message);
      }
      rules.add(rule);
    }
    return List.copyOf(rules);
  }

  private static Rule rule(Entry rule) {
    filled(rule.keys("name", "when", "then", "approvals", "from_groups", "budget"));
    Entry when =
        filled(
            rule.get("when")
                .keys(
                    "tables",
                    "touches",
                    "operations",
                    "columns",
                    "min_rows",
                    "max_rows",
                    "every_row"));
    Set<String> groups = listed(rule.get("from_groups"), text -> text);
    return new Rule(
        rule.get("name").requiredText(),
        new Rule.When(
            listed(when.get("tables"), QualifiedName::parse),
            listed(when.get("touches"), QualifiedName::parse),
            listed(when.get("operations"), Entry.oneOf(Operation.class)),
            listed(when.get("columns"), PolicyReader::name),
            when.get("min_rows").integer(0, PolicyReader.MOST_ROWS).orElse(null),
            when.get("max_rows").integer(1, PolicyReader.MOST_ROWS).orElse(null),
            when.get("every_row").text().orElse(null)),
        rule.get("then").required(Entry.oneOf(Rule.Action.class)),
        rule.get("approvals").integer(1, MOST_APPROVALS).orElse(1),
        groups == null ? Set.of() : groups,
        budget(rule.get("budget")));
  }

  private static Rule.@Nullable Budget budget(Entry budget) {
    if (!budget.written()) {
      return null;
    }
    filled(budget.keys("rows", "sum", "max", "per"));
    return new Rule.Budget(
        budget.get("rows").whole(0, Integer.MAX_VALUE).orElse(null),
        budget.get("sum").text().orElse(null),
        budget.get("max").decimal().orElse(null),
        budget
            .get("per")
            .duration(PolicyReader.LONGEST_PERIOD)
            .orElseThrow(() -> budget.fault("a budget needs its period, such as `per: 1h`")));
  }

  private static Entry filled(Entry section) {
    for (Entry child : section.children().values()) {
      if (child.blank()) {
        throw child.fault("this is empty. Give it a value, or remove the key");
      }
    }
    return section;
  }

  private static <T> @Nullable Set<T> listed(Entry list, Function<String, T> parser) {
    return list.written() ? list.set(parser) : null;
  }
}
