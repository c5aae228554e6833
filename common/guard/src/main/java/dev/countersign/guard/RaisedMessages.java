package dev.countersign.guard;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.countersign.guard.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The errors that the database's PL/pgSQL functions can raise, read from their source. They tell
 * the words that a function's author wrote from the values that were filled in.
 */
final class RaisedMessages {
  private static final LoadingCache<Catalog, List<Format>> FORMATS =
      Caffeine.newBuilder().weakKeys().executor(Runnable::run).build(RaisedMessages::formats);

  /** Stands for a value. Text in PostgreSQL cannot hold it. */
  private static final String GAP = "\0";

  private static final Pattern RAISE_GAP = Pattern.compile("%%|%");
  private static final Pattern FORMAT_GAP = Pattern.compile("%%|%[-\\d$*]*+[sIL]");
  private static final Set<String> NAMING =
      Set.of("tg_table_name", "tg_table_schema", "tg_relname", "tg_relid", "sqlerrm");

  /**
   * One statement's message.
   *
   * @param pieces the text before, between and after its values
   * @param literals all the text that the author wrote for it, its arguments included
   * @param takesNames whether PostgreSQL fills in an object's name, or another error's message
   */
  record Format(List<String> pieces, String literals, boolean takesNames) {
    boolean fits(String message) {
      if (pieces.size() == 1) {
        return message.equals(pieces.get(0));
      }
      int at = message.startsWith(pieces.get(0)) ? pieces.get(0).length() : -1;
      for (int i = 1; at >= 0 && i < pieces.size() - 1; i++) {
        at = message.indexOf(pieces.get(i), at);
        at += at < 0 ? 0 : pieces.get(i).length();
      }
      return at >= 0 && message.substring(at).endsWith(pieces.get(pieces.size() - 1));
    }
  }

  private final String source;

  private RaisedMessages(String source) {
    this.source = source;
  }

  /** The formats that could have made this message. */
  static List<Format> behind(String message, Catalog catalog) {
    return FORMATS.get(catalog).stream().filter(format -> format.fits(message)).toList();
  }

  /** A format without a word of its own would fit any message, so it is left out. */
  private static List<Format> formats(Catalog catalog) {
    return catalog.contents().raisingSources().stream()
        .flatMap(source -> new RaisedMessages(source).read().stream())
        .filter(
            format -> format.pieces().stream().flatMap(HiddenNames::words).findAny().isPresent())
        .distinct()
        .toList();
  }

  private List<Format> read() {
    List<Format> formats = new ArrayList<>();
    for (List<Token> statement : split(Lexer.tokens(source), ";")) {
      List<Token> raise = after(statement, "raise");
      List<Token> plain = is(raise, 0, "exception") ? from(raise, 1) : raise;
      List<List<Token>> assertion = split(after(statement, "assert"), ",");
      if (!plain.isEmpty() && plain.get(0).kind() == Kind.STRING) {
        formats.add(format(withGaps(plain.get(0), RAISE_GAP), split(plain, "using").get(0)));
      } else if (assertion.size() == 2) {
        formats.add(expression(assertion.get(1)));
      } else {
        split(after(raise, "using"), ",").stream()
            .filter(option -> is(option, 0, "message"))
            .forEach(option -> formats.add(expression(after(option, "="))));
      }
    }
    return formats;
  }

  /** Reads literals and calls of format, joined by {@code ||}. Anything else is a value. */
  private Format expression(List<Token> tokens) {
    StringBuilder text = new StringBuilder();
    for (List<Token> term : split(tokens, "|")) {
      if (term.size() == 1 && term.get(0).kind() == Kind.STRING) {
        text.append(value(term.get(0)));
      } else if (is(term, 0, "format") && term.size() > 2 && term.get(2).kind() == Kind.STRING) {
        text.append(withGaps(term.get(2), FORMAT_GAP));
      } else if (!term.isEmpty()) {
        text.append(GAP);
      }
    }
    return format(text.toString(), tokens);
  }

  private Format format(String text, List<Token> tokens) {
    return new Format(
        List.of(text.split(GAP, -1)),
        tokens.stream()
            .filter(token -> token.kind() == Kind.STRING)
            .map(token -> FORMAT_GAP.matcher(value(token)).replaceAll(" "))
            .collect(Collectors.joining(" ", text.replace(GAP, " ") + " ", "")),
        tokens.stream()
            .anyMatch(token -> NAMING.contains(token.in(source).toLowerCase(Locale.ROOT))));
  }

  private String withGaps(Token literal, Pattern gap) {
    return gap.matcher(value(literal)).replaceAll(found -> found.group().equals("%%") ? "%" : GAP);
  }

  /** An escape, or a break between two parts of a literal, is taken as a value. */
  private String value(Token literal) {
    String text = literal.in(source);
    if (text.startsWith("$")) {
      int tag = text.indexOf('$', 1) + 1;
      return text.substring(tag, text.length() - tag);
    }
    String inner = text.substring(text.indexOf('\'') + 1, text.length() - 1);
    return (text.startsWith("'") ? inner : inner.replaceAll("\\\\.", GAP))
        .replaceAll("'\\s*\\n\\s*'", GAP)
        .replace("''", "'");
  }

  /** Splits at a word or a symbol, outside parentheses. */
  private List<List<Token>> split(List<Token> tokens, String separator) {
    List<List<Token>> parts = new ArrayList<>();
    int start = 0;
    int depth = 0;
    for (int i = 0; i < tokens.size(); i++) {
      depth += is(tokens, i, "(") ? 1 : is(tokens, i, ")") ? -1 : 0;
      if (depth == 0 && is(tokens, i, separator)) {
        parts.add(tokens.subList(start, i));
        start = i + 1;
      }
    }
    parts.add(from(tokens, start));
    return parts;
  }

  private List<Token> after(List<Token> tokens, String mark) {
    for (int i = 0; i < tokens.size(); i++) {
      if (is(tokens, i, mark)) {
        return from(tokens, i + 1);
      }
    }
    return List.of();
  }

  private boolean is(List<Token> tokens, int index, String text) {
    return index < tokens.size() && tokens.get(index).is(source, text);
  }

  private static List<Token> from(List<Token> tokens, int start) {
    return tokens.subList(start, tokens.size());
  }
}
