package dev.countersign.guard;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;

/** Reads a bundled list of words, in which {@code #} starts a comment. */
final class WordList {
  private WordList() {}

  static Set<String> read(String resource) {
    try (InputStream in = Objects.requireNonNull(WordList.class.getResourceAsStream(resource))) {
      String text = new String(in.readAllBytes(), StandardCharsets.UTF_8).replaceAll("#.*", "");
      return Set.copyOf(Arrays.asList(text.strip().split("\\s+")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
