package dev.countersign.model.proposal;

import dev.countersign.model.Json;
import dev.countersign.model.effect.KeyRange;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.job.JobRole;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What was proposed, and by whom. It never changes.
 *
 * @param statements empty for an undo, whose statements are built from the recorded rows
 * @param undoes the proposals that this one reverses, newest first
 * @param requestedBy the reviewer who asked for this undo, if the agent did not
 * @param job its part in a job, if it has one
 */
public record Submission(
    UUID id,
    Instant at,
    Agent agent,
    List<Statement> statements,
    @Nullable String intent,
    @Nullable String idempotencyKey,
    List<UUID> undoes,
    @Nullable String requestedBy,
    UndoOptions undoOptions,
    @Nullable JobRole job) {

  private static final SecureRandom RANDOM = new SecureRandom();

  /**
   * A version 8 UUID: 16 bits of the minute, then random ones. The minute keeps new rows together
   * in each index, and the random bits come early enough for a short prefix to name a proposal.
   */
  public static UUID newId(Instant now) {
    byte[] bytes = new byte[16];
    RANDOM.nextBytes(bytes);
    ByteBuffer random = ByteBuffer.wrap(bytes);
    long high = (now.getEpochSecond() / 60) << 48 | random.getLong() & 0xFFFF_FFFF_0FFFL | 0x8000L;
    return new UUID(high, random.getLong() >>> 2 | Long.MIN_VALUE);
  }

  public boolean isUndo() {
    return !undoes.isEmpty();
  }

  /** Whether {@code other} is a retry of this, rather than another use of its idempotency key. */
  public boolean asksTheSameAs(Submission other) {
    return Json.write(statements).equals(Json.write(other.statements))
        && undoes.equals(other.undoes)
        && undoOptions.equals(other.undoOptions)
        && Objects.equals(job, other.job);
  }

  /** Whether this is a job itself, rather than one of its batches or an ordinary proposal. */
  public boolean isJob() {
    return job instanceof JobRole.Whole;
  }

  public Submission as(JobRole role) {
    return new Submission(
        id, at, agent, statements, intent, idempotencyKey, undoes, requestedBy, undoOptions, role);
  }

  /** This request to undo a job, as a job of its own. Its batches name what they reverse. */
  public Submission undoingJob(JobRole.Whole role) {
    return new Submission(
        id,
        at,
        agent,
        statements,
        intent,
        idempotencyKey,
        List.of(),
        requestedBy,
        undoOptions,
        role);
  }

  /** A batch of this job that runs its statement on about {@code size} keys. */
  public Submission batchWithin(KeyRange keys, long size, Instant now) {
    return batch(List.of(), keys, size, now);
  }

  /** A batch of this job that reverses a batch of another. */
  public Submission batchUndoing(UUID original, Instant now) {
    return batch(List.of(original), null, 1, now);
  }

  private Submission batch(List<UUID> originals, @Nullable KeyRange keys, long share, Instant now) {
    JobRole role = new JobRole.Batch(id, Objects.requireNonNull(job).bounds(), keys, share, null);
    return new Submission(
        newId(now), now, agent, statements, null, null, originals, null, undoOptions, role);
  }
}
