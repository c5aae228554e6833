package dev.countersign.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/**
 * Reads Avro's binary encoding and believes no length that the value could not hold. Avro's own
 * decoder is bounded only by JVM-wide properties, and mends broken UTF-8 without a word.
 */
final class BoundedReader {
  /** Far above any array that Countersign accepts, so a long one is refused with its own reason. */
  private static final int MAX_ITEMS = 100_000;

  private final byte[] bytes;
  private int at;
  private long items;

  BoundedReader(byte[] bytes, int start) {
    this.bytes = bytes;
    this.at = start;
  }

  long number() throws UnreadableException {
    long zigzag = 0;
    for (int shift = 0; shift < Long.SIZE && at < bytes.length; shift += 7) {
      byte next = bytes[at++];
      zigzag |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
    throw broken("a number does not end");
  }

  int integer() throws UnreadableException {
    long number = number();
    if (number != (int) number) {
      throw broken("an int is out of range");
    }
    return (int) number;
  }

  String string() throws UnreadableException {
    long length = number();
    if (length < 0 || length > bytes.length - at) {
      throw broken("a string is longer than the value");
    }
    String text = new String(bytes, at, (int) length, UTF_8);
    if (text.indexOf(0xFFFD) >= 0) {
      try {
        UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, at, (int) length));
      } catch (CharacterCodingException e) {
        throw broken("a string is not UTF-8");
      }
    }
    at += (int) length;
    return text;
  }

  @Nullable String optionalString() throws UnreadableException {
    return present() ? string() : null;
  }

  @Nullable Long optionalLong() throws UnreadableException {
    return present() ? number() : null;
  }

  /** The items in an array's next block; zero at its end. */
  long blockSize() throws UnreadableException {
    long count = number();
    if (count < 0) {
      count = -count;
      number(); // The block's size in bytes, for readers that skip it.
    }
    if (count < 0 || count > MAX_ITEMS - items) {
      throw broken("an array is too long");
    }
    items += count;
    return count;
  }

  <T> T end(T value) throws UnreadableException {
    if (at != bytes.length) {
      throw broken("bytes follow the value");
    }
    return value;
  }

  private boolean present() throws UnreadableException {
    long branch = number();
    if (branch != 0 && branch != 1) {
      throw broken("a union has no such branch");
    }
    return branch == 1;
  }

  private UnreadableException broken(String what) {
    return new UnreadableException("broken Avro at byte " + at + ": " + what);
  }
}
