package dev.countersign.audit.log;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** A set of numbers that are mostly consecutive. Its text form is PostgreSQL's int8multirange. */
public final class Ranges {
  private static final Pattern RANGE = Pattern.compile("\\[(-?\\d+),(-?\\d+)\\)");

  /** From each range's first number to the number after its last. */
  private final NavigableMap<Long, Long> ranges = new TreeMap<>();

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Ranges parse(String text) {
    Ranges parsed = new Ranges();
    RANGE
        .matcher(text)
        .results()
        .forEach(r -> parsed.add(Long.parseLong(r.group(1)), Long.parseLong(r.group(2))));
    return parsed;
  }

  public boolean contains(long number) {
    Map.Entry<Long, Long> range = ranges.floorEntry(number);
    return range != null && number < range.getValue();
  }

  /** Returns whether the number is new. */
  public boolean add(long number) {
    if (contains(number)) {
      return false;
    }
    add(number, number + 1);
    return true;
  }

  /** Adds the numbers from {@code first} up to but not including {@code end}. */
  public void add(long first, long end) {
    if (first >= end) {
      return;
    }
    Map.Entry<Long, Long> before = ranges.floorEntry(first);
    long start = before != null && before.getValue() >= first ? before.getKey() : first;
    long stop = before == null ? end : Math.max(end, before.getValue());
    for (Map.Entry<Long, Long> next = ranges.higherEntry(start);
        next != null && next.getKey() <= stop;
        next = ranges.higherEntry(start)) {
      stop = Math.max(stop, next.getValue());
      ranges.remove(next.getKey());
    }
    ranges.put(start, stop);
  }

  public void addAll(Ranges other) {
    other.ranges.forEach(this::add);
  }

  /** The numbers from {@code first} up to but not including {@code end} that this set lacks. */
  public Ranges gaps(long first, long end) {
    Ranges gaps = new Ranges();
    long at = first;
    for (Map.Entry<Long, Long> range :
        ranges
            .subMap(Objects.requireNonNullElse(ranges.floorKey(first), first), Math.max(first, end))
            .entrySet()) {
      gaps.add(at, range.getKey());
      at = Math.max(at, range.getValue());
    }
    gaps.add(at, end);
    return gaps;
  }

  public boolean isEmpty() {
    return ranges.isEmpty();
  }

  public long size() {
    return ranges.entrySet().stream().mapToLong(range -> range.getValue() - range.getKey()).sum();
  }

  /** The least number. The set must not be empty. */
  public long first() {
    return ranges.firstKey();
  }

  public LongStream stream() {
    return ranges.entrySet().stream()
        .flatMapToLong(range -> LongStream.range(range.getKey(), range.getValue()));
  }

  public Ranges without(Ranges other) {
    Ranges rest = new Ranges();
    ranges.forEach((first, end) -> rest.addAll(other.gaps(first, end)));
    return rest;
  }

  /** For people, such as "3, 7 to 9". */
  public String inWords() {
    StringJoiner text = new StringJoiner(", ");
    ranges.forEach((first, end) -> text.add(first + (end - first > 1 ? " to " + (end - 1) : "")));
    return text.toString();
  }

  @JsonValue
  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(",", "{", "}");
    ranges.forEach((first, end) -> text.add("[" + first + "," + end + ")"));
    return text.toString();
  }
}
