package dev.countersign.platform.settings;

import dev.countersign.model.Failure;
import java.io.StringReader;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.reader.ReaderException;

/** Parses YAML, or JSON, into nodes that know their lines. No message repeats the file's text. */
final class YamlSource {
  private static final int MOST_ALIASES = 500;

  private static final Pattern ESCAPE = Pattern.compile("\\\\[\\\\/]");

  private YamlSource() {}

  static Optional<Node> parse(String name, String text) {
    String yaml = text.stripLeading().startsWith("{") ? fromJson(text) : text;
    LoaderOptions options = new LoaderOptions();
    options.setMaxAliasesForCollections(MOST_ALIASES);
    try {
      refuseTags(name, new Yaml(options).parse(new StringReader(yaml)));
      return Optional.ofNullable(new Yaml(options).compose(new StringReader(yaml)));
    } catch (MarkedYAMLException e) {
      throw explain(name, yaml, e);
    } catch (ReaderException e) {
      int at = Math.max(yaml.indexOf(e.getCodePoint()), 0);
      throw Failure.usage(
          "%s, line %d: there is a control character, U+%04X. Remove it."
              .formatted(name, TextFile.lineAt(yaml, at), e.getCodePoint()));
    } catch (YAMLException e) {
      throw Failure.usage(
          name + " cannot be read as YAML: " + e.getMessage() + ". Make it simpler.");
    }
  }

  /** JSON may be indented with tabs and may escape a slash, and this parser takes neither. */
  private static String fromJson(String json) {
    return ESCAPE
        .matcher(json.replace('\t', ' '))
        .replaceAll(escape -> escape.group().endsWith("/") ? "/" : "$0");
  }

  /** YAML would read the condition {@code ! new.paid} as {@code new.paid}, without a word. */
  private static void refuseTags(String name, Iterable<Event> events) {
    for (Event event : events) {
      if (event instanceof ScalarEvent scalar
          && scalar.getTag() != null
          && scalar.getTag().startsWith("!")) {
        throw Failure.usage(
            name
                + ", line "
                + (scalar.getStartMark().getLine() + 1)
                + ": YAML reads a leading ! as a tag. Put the value in quotes.");
      }
    }
  }

  private static Failure explain(String name, String text, MarkedYAMLException fault) {
    Mark mark = Objects.requireNonNullElse(fault.getProblemMark(), fault.getContextMark());
    String line = text.lines().skip(mark.getLine()).findFirst().orElse("");
    String lastTwoLines =
        text.lines()
            .limit(mark.getLine() + 1L)
            .skip(Math.max(0, mark.getLine() - 1))
            .collect(Collectors.joining("\n"));
    String problem = Objects.requireNonNullElse(fault.getProblem(), "a syntax error");
    String advice;
    if (line.matches("(?s) *\t.*")) {
      advice = "it is indented with a tab, which YAML forbids. Indent with spaces.";
    } else if (text.lines().anyMatch(each -> each.startsWith("<<<<<<< "))) {
      advice = "the file has merge conflict markers. Resolve the conflict.";
    } else if (lastTwoLines.contains("\u00a0")) {
      advice = "it, or the line before it, has a non-breaking space. Type a plain one.";
    } else if (lastTwoLines.matches("(?ms).*^\\s*/[/*].*")) {
      advice =
          "it, or the line before it, has a comment that starts with a slash. Start it with #.";
    } else if (problem.contains("another document")) {
      advice = "a second YAML document starts here. Remove the --- line.";
    } else if (line.matches("(?s)[^'\"]*: +!.*")) {
      advice = "YAML reads a leading ! as a tag. Put the value in quotes.";
    } else if (line.contains("${") && problem.contains("but got {")) {
      advice = "inside { } or [ ] a variable needs quotes. Write it as \"${NAME}\".";
    } else {
      Mark context = fault.getContextMark();
      String opened =
          context == null || context.getLine() == mark.getLine()
              ? ""
              : " (" + fault.getContext() + " from line " + (context.getLine() + 1) + ")";
      advice =
          "this is not valid YAML: "
              + problem
              + opened
              + ". Check the indentation, quotes and brackets.";
    }
    return Failure.usage(name + ", line " + (mark.getLine() + 1) + ": " + advice);
  }
}
