package dev.countersign.model;

/** The sizes that hold for every agent. */
public final class Limits {
  public static final int REQUEST_BYTES = 4 << 20;
  public static final int STATEMENTS = 1000;
  public static final int SQL_BYTES = 256 << 10;
  public static final int NESTING = 200;

  /** The time to parse grows with the words, values and punctuation marks in a text. */
  public static final int STATEMENT_TOKENS = 100_000;

  public static final int PROPOSAL_TOKENS = 400_000;

  public static final int ROW_BYTES = 4 << 20;

  /** All the row images of one proposal, which a service holds in memory. */
  public static final int EFFECT_BYTES = 64 << 20;

  /** The rows that one read, or one proposal's RETURNING clauses, may hand back. */
  public static final int RESULT_BYTES = 2 << 20;

  /** Holds the largest record: an update's two row images, with room to spare. */
  public static final int KAFKA_RECORD_BYTES = 16 << 20;

  private Limits() {}

  /** A size in words, such as "4 MiB". */
  public static String describe(int bytes) {
    return bytes % (1 << 20) == 0 ? (bytes >> 20) + " MiB" : (bytes >> 10) + " KiB";
  }
}
