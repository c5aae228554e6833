package dev.countersign.guard.errors;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.HiddenNames;
import dev.countersign.guard.syntax.Lexer;
import dev.countersign.guard.syntax.Token;
import dev.countersign.guard.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The errors that the database's PL/pgSQL functions can raise, read from their source. They tell
 * the words that a function's author wrote from the values that were filled in.
 */
final class RaisedMessages {
  private static final LoadingCache<Catalog, List<Format>> FORMATS =
      Caffeine.newBuilder().weakKeys().executor(Runnable::run).build(RaisedMessages::formats);

  /** Starts a gap in a template, before its filling's digit. Text in PostgreSQL cannot hold it. */
  private static final String GAP = "\0";

  private static final Pattern MARK = Pattern.compile(GAP + "\\d");
  private static final Pattern RAISE_GAP = Pattern.compile("%%|%");
  private static final Pattern FORMAT_GAP = Pattern.compile("%%|%[-\\d$*]*+[sIL]");
  private static final Set<String> NAMING =
      Set.of("tg_table_name", "tg_table_schema", "tg_relname", "tg_relid", "tg_op");

  /** What is filled into a gap, from the least to the most that it can tell of hidden names. */
  enum Filling {
    VALUE,
    /** A trigger's table, schema or operation. */
    NAME,
    /** Another error's message. */
    ERROR;

    private String mark() {
      return GAP + ordinal();
    }
  }

  /** The widest stretch of a message that one gap could have filled. */
  record Gap(Filling filling, int start, int end) {
    String in(String message) {
      return message.substring(start, end);
    }
  }

  /**
   * One statement's message.
   *
   * @param pieces the text before, between and after its gaps
   * @param literals all the text that the author wrote for it, its arguments included
   */
  record Format(List<String> pieces, List<Filling> fillings, String literals) {
    /** Whether PostgreSQL fills in an object's name, or another error's message. */
    boolean takesNames() {
      return fillings.stream().anyMatch(filling -> filling != Filling.VALUE);
    }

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

    /**
     * The gaps in a message that {@link #fits}. A value can repeat a piece, so each runs from the
     * earliest end of the piece before it to the latest start of the piece after it.
     */
    List<Gap> gaps(String message) {
      int[] ends = new int[fillings.size()];
      int at = message.length();
      for (int i = ends.length - 1; i >= 0; i--) {
        at = message.lastIndexOf(pieces.get(i + 1), at - pieces.get(i + 1).length());
        ends[i] = at;
      }
      List<Gap> gaps = new ArrayList<>();
      at = 0;
      for (int i = 0; i < ends.length; i++) {
        at = message.indexOf(pieces.get(i), at) + pieces.get(i).length();
        gaps.add(new Gap(fillings.get(i), at, ends[i]));
      }
      return gaps;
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
        .filter(format -> hasWords(String.join(" ", format.pieces())))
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
        formats.add(raised(split(plain, "using").get(0)));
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

  /** Where the format has no word of its own, as in {@code '%'}, its arguments give the text. */
  private Format raised(List<Token> tokens) {
    List<List<Token>> parts = split(tokens, ",");
    Token literal = tokens.get(0);
    Function<List<Token>, String> argument = hasWords(value(literal)) ? this::mark : this::template;
    return format(filled(literal, RAISE_GAP, parts.subList(1, parts.size()), argument), tokens);
  }

  private Format expression(List<Token> tokens) {
    return format(template(tokens), tokens);
  }

  /** Reads literals and calls of format, joined by {@code ||}. Anything else is a gap. */
  private String template(List<Token> tokens) {
    StringBuilder text = new StringBuilder();
    for (List<Token> term : split(tokens, "|")) {
      if (term.size() == 1 && term.get(0).kind() == Kind.STRING) {
        text.append(value(term.get(0)));
      } else if (is(term, 0, "format") && term.size() > 2 && term.get(2).kind() == Kind.STRING) {
        List<List<Token>> parts = split(from(term, 2), ",");
        text.append(filled(term.get(2), FORMAT_GAP, parts.subList(1, parts.size()), this::mark));
      } else if (!term.isEmpty()) {
        text.append(mark(term));
      }
    }
    return text.toString();
  }

  private Format format(String template, List<Token> tokens) {
    String literals =
        tokens.stream()
            .filter(token -> token.kind() == Kind.STRING)
            .map(token -> FORMAT_GAP.matcher(value(token)).replaceAll(" "))
            .collect(Collectors.joining(" ", template + " ", ""));
    return new Format(
        List.of(MARK.split(template, -1)),
        MARK.matcher(template)
            .results()
            .map(mark -> Filling.values()[mark.group().charAt(1) - '0'])
            .toList(),
        MARK.matcher(literals).replaceAll(" "));
  }

  /** Unless the arguments go to the gaps one by one, any gap may hold any of them. */
  private String filled(
      Token literal,
      Pattern gap,
      List<List<Token>> arguments,
      Function<List<Token>, String> argument) {
    String text = value(literal);
    List<String> gaps =
        gap.matcher(text)
            .results()
            .map(MatchResult::group)
            .filter(found -> !found.equals("%%"))
            .toList();
    boolean inOrder =
        gaps.size() == arguments.size() && gaps.stream().noneMatch(found -> found.contains("$"));
    String any = mark(arguments.stream().flatMap(List::stream).toList());
    Iterator<List<Token>> next = arguments.iterator();
    return gap.matcher(text)
        .replaceAll(
            found ->
                found.group().equals("%%")
                    ? "%"
                    : Matcher.quoteReplacement(inOrder ? argument.apply(next.next()) : any));
  }

  private String mark(List<Token> tokens) {
    List<String> words =
        tokens.stream().map(token -> token.in(source).toLowerCase(Locale.ROOT)).toList();
    if (words.contains("sqlerrm")) {
      return Filling.ERROR.mark();
    }
    return (words.stream().anyMatch(NAMING::contains) ? Filling.NAME : Filling.VALUE).mark();
  }

  private static boolean hasWords(String text) {
    return HiddenNames.words(text).findAny().isPresent();
  }

  /** An escape, or a break between two parts of a literal, is taken as a value. */
  private String value(Token literal) {
    String text = literal.in(source);
    if (text.startsWith("$")) {
      int tag = text.indexOf('$', 1) + 1;
      return text.substring(tag, text.length() - tag);
    }
    String inner = text.substring(text.indexOf('\'') + 1, text.length() - 1);
    return (text.startsWith("'") ? inner : inner.replaceAll("\\\\.", Filling.VALUE.mark()))
        .replaceAll("'\\s*\\n\\s*'", Filling.VALUE.mark())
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
