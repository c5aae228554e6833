package dev.countersign.platform.work;

import dev.countersign.model.Limits;
import dev.countersign.model.RunLimits;
import dev.countersign.platform.MemoryBudget;

/**
 * The heap that a process's work on effects shares. An ordinary run fits its worker's own small
 * allowance and waits for nothing. A large one waits for its share of one budget.
 */
public final class WorkMemory {
  /** A proposal's text is held as JSON, as values and as SQL. */
  private static final int PER_STATEMENT_BYTE = 16;

  /** A parse tree is far larger than its text, but there is one at a time. */
  private static final int PER_PARSED_BYTE = 200;

  /** An undo holds the recorded rows, the present ones, its statements and their effect. */
  private static final int PER_UNDONE_BYTE = 8;

  /** Stored changes are held as bytes, as text and as rows, and then masked. */
  private static final int PER_READ_BYTE = 4;

  private final MemoryBudget budget;
  private final long ordinary;
  private final long most;
  private final int rowBytes;
  private final int resultBytes;

  /** A run's limits, and the memory that is held for it. */
  record Grant(RunLimits limits, MemoryBudget.Reservation reservation) {}

  public WorkMemory(long heap, int workersOfEachService, int kafkaRecordBytes) {
    budget = new MemoryBudget(heap / 2);
    ordinary = heap / 8 / (2L * workersOfEachService);
    most = heap / 5 * 3;
    rowBytes = Math.min(Limits.ROW_BYTES, kafkaRecordBytes / 4);
    resultBytes = Math.min(Limits.RESULT_BYTES, kafkaRecordBytes / 8);
  }

  static long forStatements(long bytes) {
    return bytes * PER_STATEMENT_BYTE + Math.min(bytes, Limits.SQL_BYTES) * PER_PARSED_BYTE;
  }

  static long forUndoing(long recordedBytes) {
    return recordedBytes * PER_UNDONE_BYTE;
  }

  /** Waits until there is room to read stored changes whose JSON has this size. */
  public MemoryBudget.Reservation toRead(long jsonBytes) {
    long needed = jsonBytes * PER_READ_BYTE;
    return budget.take(needed <= ordinary ? 0 : needed);
  }

  /** Waits until there is room for a proposal's input, and for an effect of this size. */
  Grant grant(long input, long effect) {
    // A second run may be a little larger than the first, and should not have to start over.
    long reserved = Math.min(Math.max(effect + effect / 8, ordinary), most);
    return new Grant(
        new RunLimits(rowBytes, resultBytes, reserved, most),
        budget.take(input + effect <= ordinary ? 0 : input + reserved));
  }
}
