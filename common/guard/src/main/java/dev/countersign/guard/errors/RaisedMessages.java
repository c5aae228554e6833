package dev.countersign.guard.errors;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.HiddenNames;
import dev.countersign.guard.catalog.Routine;
import dev.countersign.guard.errors.RaisedMessage.Filling;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.Parser;
import dev.countersign.guard.syntax.PlPgSql;
import dev.countersign.guard.syntax.References;
import dev.countersign.guard.syntax.TextTemplate;
import dev.countersign.guard.syntax.TextTemplate.Gap;
import dev.countersign.guard.syntax.TextTemplate.Literal;
import dev.countersign.guard.syntax.TextTemplate.Part;
import dev.countersign.model.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads, from a PL/pgSQL function's parsed body, the errors that it can raise. */
final class RaisedMessages {
  /** PostgreSQL's numbers for the level EXCEPTION and for RAISE's option MESSAGE. */
  private static final int EXCEPTION_LEVEL = 21;

  private static final int MESSAGE_OPTION = 1;

  private static final Pattern PLACEHOLDER = Pattern.compile("%%|%");
  private static final Set<String> NAMING =
      Set.of("tg_table_name", "tg_table_schema", "tg_relname", "tg_relid", "tg_op");

  /** Stands for whatever a function that cannot be parsed may raise. */
  private static final RaisedMessage UNKNOWN =
      new RaisedMessage(List.of("", ""), List.of(Filling.ERROR), "");

  private final PlPgSql plPgSql;
  private final Map<Long, List<RaisedMessage>> byFunction = new ConcurrentHashMap<>();

  private RaisedMessages(Parser parser) {
    plPgSql = new PlPgSql(parser);
  }

  /** The messages of the functions in an error's call stack, which names them in any language. */
  static List<RaisedMessage> in(@Nullable String context, AgentView view) {
    if (context == null) {
      return List.of();
    }
    Catalog catalog = view.catalog();
    RaisedMessages reader =
        view.derived(RaisedMessages.class, () -> new RaisedMessages(catalog.parser()));
    return catalog.contents().routines().stream()
        .filter(routine -> routine.body() != null && context.contains(routine.name().name()))
        .flatMap(routine -> reader.of(routine).stream())
        .toList();
  }

  private List<RaisedMessage> of(Routine routine) {
    Routine.Body body = Objects.requireNonNull(routine.body());
    return switch (body.language()) {
      case SQL, NATIVE -> List.of();
      case PLPGSQL -> byFunction.computeIfAbsent(routine.oid(), oid -> read(body));
      case TRUSTED, UNTRUSTED -> List.of(UNKNOWN);
    };
  }

  private List<RaisedMessage> read(Routine.Body body) {
    try {
      return plPgSql
          .function(body.header(), body.source())
          .map(function -> function.descendants().stream().flatMap(this::message).toList())
          .orElse(List.of(UNKNOWN));
    } catch (Refusal unparseable) {
      return List.of(UNKNOWN);
    }
  }

  private Stream<RaisedMessage> message(Node statement) {
    if (statement.is("PLpgSQL_stmt_assert") && statement.has("message")) {
      return Stream.of(fromExpression(statement.get("message")));
    }
    if (!statement.is("PLpgSQL_stmt_raise") || statement.number("elog_level") != EXCEPTION_LEVEL) {
      return Stream.empty();
    }
    return statement.has("message")
        ? Stream.of(fromFormat(statement))
        : statement.list("options").stream()
            .filter(option -> option.number("opt_type") == MESSAGE_OPTION)
            .map(option -> fromExpression(option.get("expr")));
  }

  private RaisedMessage fromExpression(Node expression) {
    return fromParts(TextTemplate.of(plPgSql.value(expression)));
  }

  /** Where the format has no word of its own, as in {@code '%'}, its arguments give the text. */
  private RaisedMessage fromFormat(Node raise) {
    String format = raise.text("message");
    boolean hasWords = HiddenNames.words(format).findAny().isPresent();
    Iterator<Node> arguments = raise.list("params").iterator();
    List<Part> parts = new ArrayList<>();
    int from = 0;
    for (Matcher found = PLACEHOLDER.matcher(format); found.find(); from = found.end()) {
      parts.add(new Literal(format.substring(from, found.start())));
      if (found.group().equals("%%")) {
        parts.add(new Literal("%"));
      } else {
        Node value = plPgSql.value(arguments.next());
        parts.addAll(
            hasWords ? List.of(new Gap(value, TextTemplate.Quoting.NONE)) : TextTemplate.of(value));
      }
    }
    parts.add(new Literal(format.substring(from)));
    return fromParts(parts);
  }

  private static RaisedMessage fromParts(List<Part> parts) {
    List<String> pieces = new ArrayList<>();
    List<Filling> fillings = new ArrayList<>();
    List<String> literals = new ArrayList<>();
    StringBuilder piece = new StringBuilder();
    for (Part part : parts) {
      if (part instanceof Literal literal) {
        piece.append(literal.text());
      } else if (part instanceof Gap gap) {
        pieces.add(piece.toString());
        piece.setLength(0);
        fillings.add(filling(gap.value()));
        gap.value().descendants().stream()
            .filter(node -> node.is("A_Const"))
            .forEach(constant -> literals.add(constant.get("sval").text("sval")));
      }
    }
    pieces.add(piece.toString());
    literals.addAll(pieces);
    return new RaisedMessage(pieces, fillings, String.join(" ", literals));
  }

  private static Filling filling(Node value) {
    Set<String> variables = References.ofStatement(value).columns();
    if (variables.contains("sqlerrm")) {
      return Filling.ERROR;
    }
    return Collections.disjoint(variables, NAMING) ? Filling.VALUE : Filling.NAME;
  }
}
