package dev.countersign.platform.settings;

import dev.countersign.model.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;

/**
 * Reads text as editors and shells save it: UTF-8, UTF-16 or UTF-32, with or without a byte-order
 * mark. It never guesses a legacy encoding, since a wrong guess would be written to the database.
 */
public final class TextFile {
  private static final int MEBIBYTE = 1 << 20;
  private static final Map<String, String> NOT_TEXT =
      Map.of(
          "1f8b", "is compressed with gzip. Unpack it first.",
          "28b52ffd", "is compressed with zstd. Unpack it first.",
          "fd377a58", "is compressed with xz. Unpack it first.",
          "425a6839", "is compressed with bzip2. Unpack it first.",
          "504b0304", "is a zip archive or an office document. Save it as plain text.",
          "7b5c7274", "is rich text (RTF). Save it as plain text.",
          "25504446", "is a PDF. Save it as plain text.");

  private TextFile() {}

  public static String read(Path file, int maxBytes) {
    if (Files.isDirectory(file)) {
      throw Failure.usage(file + " is a folder. Name a file.");
    }
    try (InputStream in = Files.newInputStream(file)) {
      return read(in, file.toString(), maxBytes);
    } catch (NoSuchFileException e) {
      throw Failure.usage("There is no file " + file + ". Check the path.");
    } catch (IOException e) {
      throw Failure.usage("Cannot read " + file + ". Check that this user may read it.");
    }
  }

  /** {@code name} is what to call the source in a message. */
  public static String read(InputStream in, String name, int maxBytes) throws IOException {
    byte[] bytes = in.readNBytes(maxBytes + 1);
    if (bytes.length > maxBytes) {
      throw Failure.usage(
          name + " is larger than " + maxBytes / MEBIBYTE + " MiB. Make it smaller.");
    }
    String start = HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 4));
    for (Map.Entry<String, String> kind : NOT_TEXT.entrySet()) {
      if (start.startsWith(kind.getKey())) {
        throw Failure.usage(name + " " + kind.getValue());
      }
    }
    Charset charset = charset(start);
    CharsetDecoder decoder = charset.newDecoder();
    CharBuffer chars = CharBuffer.allocate(bytes.length);
    boolean faulty = decoder.decode(ByteBuffer.wrap(bytes), chars, true).isError();
    String text = chars.flip().toString();
    if (faulty) {
      throw Failure.usage(
          name
              + ", line "
              + lineAt(text, text.length())
              + ": this is not "
              + charset
              + " text. Save the file as UTF-8.");
    }
    if (text.indexOf('\0') >= 0) {
      throw Failure.usage(
          name
              + ", line "
              + lineAt(text, text.indexOf('\0'))
              + ": there is a NUL byte, so this is not plain text. Save the file as UTF-8.");
    }
    int first = 0;
    while (first < text.length() && text.charAt(first) == '\uFEFF') {
      first++;
    }
    if (text.startsWith("```", first)) {
      throw Failure.usage(
          name + " is wrapped in a Markdown fence. Remove the lines that start with ```.");
    }
    // Old DOS tools end a file with Ctrl-Z.
    return text.substring(first, text.length() - (text.endsWith("\u001a") ? 1 : 0));
  }

  /** The line, from 1, on which the character at {@code index} stands. */
  public static int lineAt(String text, int index) {
    return (int) (text.substring(0, index) + ".").lines().count();
  }

  /** Without a mark, the zero bytes beside a first ASCII character tell the encoding. */
  private static Charset charset(String start) {
    if (start.startsWith("0000")) {
      return Charset.forName("UTF-32BE");
    }
    if (start.startsWith("0000", 4)) {
      return Charset.forName("UTF-32LE");
    }
    if (start.startsWith("feff") || start.startsWith("00")) {
      return StandardCharsets.UTF_16BE;
    }
    return start.startsWith("fffe") || start.startsWith("00", 2)
        ? StandardCharsets.UTF_16LE
        : StandardCharsets.UTF_8;
  }
}
