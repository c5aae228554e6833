package dev.countersign.model;

/**
 * How large one run's findings may be. They depend on the process that reads them, and on the
 * largest record that Kafka takes.
 *
 * @param rowBytes one image of a row, as JSON
 * @param resultBytes the rows that the statements return
 * @param reservedMemory what the worker holds for this run. A larger effect stays in the database,
 *     and the run throws {@link NeedsMemory}.
 * @param mostMemory what the worker could ever hold. A larger effect is refused.
 */
public record RunLimits(int rowBytes, int resultBytes, long reservedMemory, long mostMemory) {
  /** For a caller that changes no rows, or has made room for them beforehand. */
  public static final RunLimits WIDEST =
      new RunLimits(Limits.ROW_BYTES, Limits.RESULT_BYTES, Long.MAX_VALUE, Long.MAX_VALUE);

  /** A run was rolled back unread, and may be repeated once this much memory is reserved. */
  public static final class NeedsMemory extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final long bytes;

    public NeedsMemory(long bytes) {
      super(null, null, false, false);
      this.bytes = bytes;
    }

    public long bytes() {
      return bytes;
    }
  }
}
