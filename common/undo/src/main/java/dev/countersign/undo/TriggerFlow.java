package dev.countersign.undo;

import static dev.countersign.undo.TriggerSource.pattern;

import dev.countersign.model.effect.Operation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Follows a PL/pgSQL trigger's branches and returns, for one kind of write. */
final class TriggerFlow {
  /** A statement or a condition. From a loop or an exception handler on, all the rest is one. */
  record Step(String code, Runs runs) {}

  /** One statement, or the words that open a block or a branch. */
  private static final Pattern STEP =
      pattern(
          "\\G\\s*+(?:(?:(?<first>if\\b|case\\b(?<subject>.*?)\\bwhen\\b)|(?:els(?:e)?if|when)\\b)"
              + "(?<condition>.*?)\\bthen\\b"
              + "|(?<word>begin|declare|else|#\\w++\\s++\\w++)\\b|(?<statement>[^;]*+);)");

  private static final Pattern END_BRANCH = pattern("end\\s++(?:if|case)\\s*+");
  private static final Pattern RETURN = pattern("return\\b");
  private static final Pattern UNKNOWN = pattern("(?:loop|while|for|foreach|exception|exit)\\b|<<");
  private static final Pattern OR = pattern("\\bor\\b");
  private static final Pattern AND = pattern("\\band\\b");
  private static final Pattern NOT = pattern("not\\b(.*+)");
  private static final Pattern OPERATION =
      pattern(
          "tg_op\\s*+(?:(?<not><>|!=|not\\s++in)|=\\s*+any\\s*+\\(\\s*+array|=|in)"
              + "(?<listed>(?:[\\s,()\\[\\]]|'\\w++')++)");

  /** An open IF or CASE: whether its present branch runs, and whether later ones are reached. */
  private record Branch(String subject, Runs runs, Runs rest) {}

  private final Operation operation;
  private final Function<String, Runs> test;
  private final Deque<Branch> open = new ArrayDeque<>();
  private final List<Step> steps = new ArrayList<>();

  /** Whether the trigger gets this far without returning. */
  private Runs alive = Runs.ALWAYS;

  private TriggerFlow(Operation operation, Function<String, Runs> test) {
    this.operation = operation;
    this.test = test;
  }

  /**
   * The steps that may run, in order.
   *
   * @param test judges each part of a condition that is not about TG_OP
   */
  static List<Step> of(String source, Operation operation, Function<String, Runs> test) {
    TriggerFlow flow = new TriggerFlow(operation, test);
    flow.walk(TriggerSource.code(source) + ";");
    return flow.steps.stream().filter(step -> step.runs() != Runs.NEVER).toList();
  }

  private void walk(String code) {
    Matcher step = STEP.matcher(code);
    while (step.find()) {
      String statement = step.group("statement");
      if (step.group("condition") != null) {
        if (step.group("first") != null) {
          String subject = Objects.requireNonNullElse(step.group("subject"), "");
          open.push(new Branch(subject, Runs.NEVER, here()));
        }
        enter(step.group("condition"));
      } else if ("else".equalsIgnoreCase(step.group("word"))) {
        enter("");
      } else if (statement != null && UNKNOWN.matcher(statement).lookingAt()) {
        steps.add(new Step(code.substring(step.start()), Runs.MAYBE));
        return;
      } else if (statement != null) {
        follow(statement);
      }
    }
  }

  /** Moves to the next branch. An ELSE has no condition. */
  private void enter(String written) {
    Branch last = Objects.requireNonNullElse(open.poll(), new Branch("", Runs.MAYBE, Runs.MAYBE));
    String condition = last.subject().isBlank() ? written : last.subject() + " in " + written;
    Runs holds = written.isEmpty() ? Runs.ALWAYS : judge(condition.strip());
    steps.add(new Step("if " + condition, last.rest()));
    open.push(new Branch(last.subject(), last.rest().and(holds), last.rest().and(holds.not())));
  }

  private void follow(String statement) {
    if (END_BRANCH.matcher(statement).matches()) {
      open.poll();
      return;
    }
    steps.add(new Step(statement, here()));
    if (RETURN.matcher(statement).lookingAt()) {
      alive = alive.and(branch().not());
    }
  }

  private Runs branch() {
    return open.isEmpty() ? Runs.ALWAYS : open.getFirst().runs();
  }

  private Runs here() {
    return alive.and(branch());
  }

  private Runs judge(String condition) {
    List<String> parts = split(condition, OR);
    if (parts.size() > 1) {
      return parts.stream().map(this::judge).reduce(Runs.NEVER, Runs::or);
    }
    parts = split(condition, AND);
    if (parts.size() > 1) {
      return parts.stream().map(this::judge).reduce(Runs.ALWAYS, Runs::and);
    }
    Matcher not = NOT.matcher(condition);
    if (not.matches()) {
      return judge(not.group(1).strip()).not();
    }
    if (isBracketed(condition)) {
      return judge(condition.substring(1, condition.length() - 1).strip());
    }
    Matcher about = OPERATION.matcher(condition);
    if (!about.matches()) {
      return test.apply(condition);
    }
    boolean listed = about.group("listed").contains(operation.name());
    return listed == (about.group("not") == null) ? Runs.ALWAYS : Runs.NEVER;
  }

  /** Splits at each separator that is outside all brackets. */
  private static List<String> split(String condition, Pattern separator) {
    List<String> parts = new ArrayList<>();
    int from = 0;
    for (Matcher found = separator.matcher(condition); found.find(); ) {
      String part = condition.substring(from, found.start());
      if (part.chars().map(TriggerFlow::nesting).sum() == 0) {
        parts.add(part.strip());
        from = found.end();
      }
    }
    parts.add(condition.substring(from).strip());
    return parts;
  }

  private static boolean isBracketed(String condition) {
    int depth = 0;
    for (int i = 0; i < condition.length(); i++) {
      depth += nesting(condition.charAt(i));
      if (depth <= 0) {
        return i > 0 && i == condition.length() - 1;
      }
    }
    return false;
  }

  private static int nesting(int character) {
    return character == '(' ? 1 : character == ')' ? -1 : 0;
  }
}
