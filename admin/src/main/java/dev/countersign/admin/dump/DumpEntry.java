package dev.countersign.admin.dump;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One object of a plain dump: the comment that pg_dump puts before it, and its SQL. The start and
 * the end of a dump are entries too, with no type.
 */
record DumpEntry(String name, String type, String schema, String header, String body) {
  private static final Pattern HEADER =
      Pattern.compile("--\\R(?:-- .*\\R)+--\\R", Pattern.UNIX_LINES);
  private static final Pattern OBJECT =
      Pattern.compile("Name: (.*); Type: ([A-Z ]+); Schema: (.*); Owner:", Pattern.UNIX_LINES);

  /** A header can start only outside a comment, a quoted text and the rows of a COPY. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "--.*|['\"]|(?<![\\w$\\x80-\\xFF])\\$(?:[A-Za-z_\\x80-\\xFF][\\w\\x80-\\xFF]*)?\\$| FROM stdin;\\r?$",
          Pattern.MULTILINE | Pattern.UNIX_LINES);

  /** The entries, whose texts add up to the dump. Each character must stand for one byte. */
  static List<DumpEntry> split(String dump) {
    List<DumpEntry> entries = new ArrayList<>();
    Matcher token = TOKEN.matcher(dump);
    Matcher header = HEADER.matcher(dump);
    String lastHeader = "";
    int bodyStart = 0;
    int at = 0;
    while (token.find(at)) {
      at = token.end();
      if (!token.group().startsWith("--")) {
        String closing = token.group().startsWith(" ") ? "\n\\." : token.group();
        int end = dump.indexOf(closing, at);
        at = end < 0 ? dump.length() : end + closing.length();
      } else if (header.region(token.start(), dump.length()).lookingAt()) {
        entries.add(of(lastHeader, dump.substring(bodyStart, token.start())));
        lastHeader = header.group();
        bodyStart = header.end();
        at = bodyStart;
      }
    }
    entries.add(of(lastHeader, dump.substring(bodyStart)));
    return entries;
  }

  private static DumpEntry of(String header, String body) {
    Matcher object = OBJECT.matcher(header);
    return object.find()
        ? new DumpEntry(object.group(1), object.group(2), object.group(3), header, body)
        : new DumpEntry("", "", "", header, body);
  }
}
