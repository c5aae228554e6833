package dev.countersign.guard.analysis;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.syntax.Lexer;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.Parser;
import dev.countersign.guard.syntax.Refusals;
import dev.countersign.guard.syntax.SqlText;
import dev.countersign.guard.syntax.Token;
import dev.countersign.guard.syntax.Token.Kind;
import dev.countersign.model.Limits;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether an agent may send a statement. It resolves every name itself, among visible
 * objects only, so a hidden object and a missing one take the same path.
 */
public final class Guard {
  private static final int MAX_PARAMETERS = 65_535;
  private static final int CACHED_LENGTH = 8192;
  private static final long CACHED_CHARACTERS = 1 << 20;

  /** Up to this many digits, every integer is an int4, and the grammar treats all alike. */
  private static final int PLAIN_DIGITS = 9;

  /** Statements that passed for one view, by their shape. */
  private record Passed(Cache<String, Analysis> byShape) {
    Passed() {
      this(
          Caffeine.newBuilder()
              .executor(Runnable::run)
              .maximumWeight(CACHED_CHARACTERS)
              .<String, Analysis>weigher((shape, analysis) -> shape.length() + 256)
              .build());
    }

    static Cache<String, Analysis> in(AgentView view) {
      return view.derived(Passed.class, Passed::new).byShape();
    }
  }

  private Guard() {}

  /** Throws a {@link Refusal} unless the statement may run. */
  public static CheckedStatement check(String sql, Purpose purpose, AgentView view) {
    List<Token> tokens = scan(sql);
    if (sql.length() > CACHED_LENGTH) {
      return decide(sql, tokens, purpose, view, null, true);
    }
    String shape = shape(sql, tokens, purpose);
    Analysis known = Passed.in(view).getIfPresent(shape);
    return known != null
        ? statement(sql, tokens, known)
        : decide(sql, tokens, purpose, view, shape, true);
  }

  /** Refuses a proposal that would take long to parse, by counting first. */
  public static void checkSize(List<String> statements) {
    // A token is at least one character long.
    if (statements.stream().mapToLong(String::length).sum() > Limits.PROPOSAL_TOKENS
        && statements.stream().mapToLong(sql -> Lexer.tokens(sql).size()).sum()
            > Limits.PROPOSAL_TOKENS) {
      throw tooManyTokens("Together the statements have", Limits.PROPOSAL_TOKENS);
    }
  }

  private static Refusal tooManyTokens(String subject, int limit) {
    return Refusals.tooComplex(
        String.format(
            Locale.ROOT, "%s more than %,d words, values and punctuation marks", subject, limit));
  }

  private static CheckedStatement decide(
      String sql,
      List<Token> tokens,
      Purpose purpose,
      AgentView view,
      @Nullable String shape,
      boolean mayEdit) {
    Node root = parse(sql, view.catalog().parser());
    SqlText text = new SqlText(sql, tokens);
    StatementForm form = new StatementForm(root, text, purpose, view.agent().allowDdl());
    checkParameters(sql, tokens, form);
    Resolver resolver = new Resolver(view, text, purpose != Purpose.READ && !form.isDdl());
    Analysis analysis = resolver.decide(root, form);
    if (text.isEdited()) {
      if (!mayEdit) {
        throw SqlText.unusual();
      }
      // What runs is the edited text, so that is what must pass.
      String edited = text.edited();
      return decide(edited, scan(edited), purpose, view, null, false);
    }
    if (shape != null
        && !resolver.masks.readsIntegers()
        && IntStream.range(0, tokens.size())
            .allMatch(i -> !isPlainInteger(tokens.get(i)) || form.isInteger(i))) {
      Passed.in(view).put(shape, analysis);
    }
    return statement(sql, tokens, analysis);
  }

  private static List<Token> scan(String sql) {
    if (sql.length() > Limits.SQL_BYTES / 3
        && (sql.length() > Limits.SQL_BYTES
            || sql.getBytes(StandardCharsets.UTF_8).length > Limits.SQL_BYTES)) {
      throw Refusals.tooComplex("The statement is longer than " + Limits.SQL_BYTES / 1024 + " KiB");
    }
    if (!Lexer.isStorable(sql)) {
      throw new Refusal(
          Refusals.syntax("The statement holds a NUL character or half of a surrogate pair"));
    }
    List<Token> tokens = Lexer.tokens(sql);
    if (tokens.size() > Limits.STATEMENT_TOKENS) {
      throw tooManyTokens("The statement has", Limits.STATEMENT_TOKENS);
    }
    int depth = 0;
    for (Token token : tokens) {
      char c = sql.charAt(token.start());
      depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
      if (depth > Limits.NESTING) {
        throw Refusals.tooDeep();
      }
    }
    return tokens;
  }

  private static Node parse(String sql, Parser parser) {
    List<Node> statements = parser.parse(sql);
    if (statements.isEmpty()) {
      throw new Refusal(Refusals.syntax("The text holds no statement"));
    }
    if (statements.size() > 1) {
      throw new Refusal(
          Reason.STACKED_STATEMENTS,
          "The text holds " + statements.size() + " statements",
          "Send one at a time. In a proposal, make each its own item of \"statements\".");
    }
    return statements.get(0);
  }

  /** Binding replaces the lexer's tokens, so they must be exactly the parser's parameters. */
  private static void checkParameters(String sql, List<Token> tokens, StatementForm form) {
    int seen = 0;
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      if (token.kind() != Kind.PARAMETER) {
        continue;
      }
      int number = form.parameters().getOrDefault(i, 0);
      if (form.isDdl()
          || number < 1
          || number > MAX_PARAMETERS
          || token.end() - token.start() > PLAIN_DIGITS) {
        throw new Refusal(
            Problem.of(
                    Reason.UNDEFINED_PARAMETER,
                    "There can be no such parameter here",
                    "Number parameters from $1, and use them only for values, outside schema changes.")
                .withSqlstate("42P02")
                .at(sql.codePointCount(0, token.start()) + 1));
      }
      seen++;
    }
    if (seen != form.parameters().size()) {
      throw SqlText.unusual();
    }
  }

  /**
   * The text with NUL, which it cannot hold, for each plain integer. A decision is kept only if the
   * parser took each of those as a constant, and no check read a constant integer's value.
   */
  private static String shape(String sql, List<Token> tokens, Purpose purpose) {
    StringBuilder shape = new StringBuilder(sql.length() + 1).append(purpose.ordinal());
    int from = 0;
    for (Token token : tokens) {
      if (isPlainInteger(token)) {
        shape.append(sql, from, token.start()).append('\0');
        from = token.end();
      }
    }
    return shape.append(sql, from, sql.length()).toString();
  }

  private static boolean isPlainInteger(Token token) {
    return token.kind() == Kind.INTEGER && token.end() - token.start() <= PLAIN_DIGITS;
  }

  private static CheckedStatement statement(String sql, List<Token> tokens, Analysis analysis) {
    int start = -1;
    int end = 0;
    List<CheckedStatement.Parameter> parameters = new ArrayList<>();
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      if (!token.is(sql, ";")) {
        start = start < 0 ? token.start() : start;
        end = token.end();
      }
      if (token.kind() == Kind.PARAMETER) {
        parameters.add(
            new CheckedStatement.Parameter(
                token.start() - start, token.end() - start, analysis.jsonParameters().contains(i)));
      }
    }
    return new CheckedStatement(sql.substring(start, end), parameters, analysis);
  }
}
