package dev.countersign.platform.settings;

import dev.countersign.model.Failure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Reads a user's file as UTF-8, or as UTF-16 if its byte-order mark says so. Anything else is
 * refused and never guessed, since a wrong guess would be written to the database.
 */
public final class TextFile {
  private static final int MEBIBYTE = 1 << 20;
  private static final int LARGEST_SMALL_FILE = 2 * MEBIBYTE;

  private TextFile() {}

  /**
   * For a file too large to hold. Reading throws {@link CharacterCodingException} at a bad byte.
   */
  public static Reader reader(InputStream in) {
    return new UnicodeReader(in);
  }

  /** Reads a file that should be small, such as settings, a key or a secret. */
  public static String read(Path file) {
    return read(file, LARGEST_SMALL_FILE);
  }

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
    CharBuffer chars = CharBuffer.allocate(bytes.length + 1);
    try (Reader reader = reader(new ByteArrayInputStream(bytes))) {
      int read;
      do {
        read = reader.read(chars);
      } while (read > 0);
    } catch (CharacterCodingException e) {
      // The buffer holds the text before the bad byte, and then its initial NULs.
      throw notText(name, new String(chars.array()));
    }
    String text = chars.flip().toString();
    if (text.indexOf('\0') >= 0) {
      throw notText(name, text);
    }
    if (text.startsWith("```")) {
      throw Failure.usage(
          name + " is wrapped in a Markdown fence. Remove the lines that start with ```.");
    }
    return text;
  }

  /** The line, from 1, on which the character at {@code index} stands. */
  static int lineAt(String text, int index) {
    return (int) (text.substring(0, index) + ".").lines().count();
  }

  private static Failure notText(String name, String text) {
    return Failure.usage(
        "%s, line %d: this is not UTF-8 text. Save the file as plain text in UTF-8."
            .formatted(name, lineAt(text, text.indexOf('\0'))));
  }
}
