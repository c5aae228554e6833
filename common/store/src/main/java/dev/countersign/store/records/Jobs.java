package dev.countersign.store.records;

import dev.countersign.model.Coded;
import dev.countersign.model.Json;
import dev.countersign.model.Row;
import dev.countersign.model.job.BatchSizes;
import dev.countersign.model.job.JobProgress;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Keeps the progress of approved jobs, and finds their batches. */
public final class Jobs {
  /** Whether the proposal in row {@code g} of progress is a job that waits for someone. */
  static final String PAUSED =
      """
      EXISTS (SELECT FROM countersign_state.job_progress j WHERE j.proposal_id = g.proposal_id AND (
        j.paused_by IS NOT NULL OR j.held_by IS NOT NULL AND NOT EXISTS (
          SELECT FROM countersign.outcome o WHERE o.proposal_id = j.held_by AND o.state IN ('committed', 'rejected', 'failed'))))""";

  /** The committed batches of a job that have not been undone, newest first. */
  private static final String STANDING =
      """
      FROM countersign.proposal b JOIN countersign.outcome o ON o.proposal_id = b.id AND o.state = 'committed'
      WHERE b.job ->> 'job' = ?::text AND b.job IS NOT NULL AND NOT EXISTS (
        SELECT FROM countersign.proposal u JOIN countersign.outcome ended ON ended.proposal_id = u.id AND ended.state = 'committed'
        WHERE json_array_length(u.undoes) > 0 AND u.undoes::jsonb ?? b.id::text OFFSET 0)
      """;

  /** A committed batch, and how many rows it changed. */
  public record CommittedBatch(UUID id, int rows) {}

  private Jobs() {}

  static void start(Connection connection, UUID job) throws SQLException {
    Jdbc.update(
        connection,
        "INSERT INTO countersign_state.job_progress (proposal_id, size) VALUES (?, ?) ON CONFLICT DO NOTHING",
        job,
        BatchSizes.FIRST);
  }

  /** Empty until the job is approved. */
  public static Optional<JobProgress> progress(Connection connection, UUID job)
      throws SQLException {
    return Jdbc.first(
        connection,
        "SELECT * FROM countersign_state.job_progress WHERE proposal_id = ?",
        Jobs::read,
        job);
  }

  /**
   * Saves a move, unless the job has been paused or another worker has moved it. A batch calls this
   * in its own transaction and rolls back on false, so each range of keys commits once.
   */
  public static boolean move(
      Connection connection, UUID job, JobProgress next, @Nullable UUID heldBy)
      throws SQLException {
    Row position = next.position();
    return Jdbc.update(
            connection,
            "UPDATE countersign_state.job_progress SET step = step + 1, position = ?::json, work = ?, rows = ?, size = ?,"
                + " elapsed_ms = ?, slowed_by = ?, held_by = ? WHERE proposal_id = ? AND step = ? AND paused_by IS NULL",
            position == null ? null : Json.write(position),
            next.work(),
            next.rows(),
            next.size(),
            next.elapsed().toMillis(),
            next.slowedBy(),
            heldBy,
            job,
            next.step())
        == 1;
  }

  /**
   * Pauses, or with null resumes. A held batch that nobody approved is forgotten, so its keys come
   * again.
   */
  public static void pause(Connection connection, UUID job, JobProgress.@Nullable PausedBy by)
      throws SQLException {
    Jdbc.update(
        connection,
        "UPDATE countersign_state.job_progress SET paused_by = ?, held_by = CASE WHEN NOT EXISTS ("
            + "SELECT FROM countersign.outcome o WHERE o.proposal_id = held_by AND o.state IN ('declined', 'withdrawn', 'expired')"
            + ") THEN held_by END WHERE proposal_id = ?",
        by,
        job);
  }

  public static List<CommittedBatch> standing(Connection connection, UUID job) throws SQLException {
    return Jdbc.query(
        connection,
        "SELECT b.id, (o.effect ->> 'rows')::int " + STANDING + "ORDER BY b.record_id DESC",
        row -> new CommittedBatch(row.getObject(1, UUID.class), row.getInt(2)),
        job);
  }

  /**
   * The newest of {@link #standing} that is older than the batch {@code before}, if that is given.
   */
  public static Optional<UUID> newestStanding(
      Connection connection, UUID job, @Nullable UUID before) throws SQLException {
    return Jdbc.first(
        connection,
        "SELECT b.id "
            + STANDING
            + "AND b.record_id < coalesce((SELECT record_id FROM countersign.proposal WHERE id = ?::uuid), 9223372036854775807)"
            + " ORDER BY b.record_id DESC LIMIT 1",
        row -> row.getObject(1, UUID.class),
        job,
        before);
  }

  /** The job's batch that is open, if any, once no transition of it is under way. */
  static Optional<Proposal> lockHeld(Connection transaction, UUID job) throws SQLException {
    UUID held = progress(transaction, job).map(JobProgress::heldBy).orElse(null);
    return held == null
        ? Optional.empty()
        : Proposals.lock(transaction, held).filter(batch -> !batch.state().isFinal());
  }

  /** An undo of the job that has not ended. */
  static Optional<UUID> openUndo(Connection connection, UUID job) throws SQLException {
    return Jdbc.first(
        connection,
        "SELECT p.id FROM countersign_state.progress g JOIN countersign.proposal p ON p.id = g.proposal_id WHERE p.job ->> 'undoes' = ?::text",
        row -> row.getObject(1, UUID.class),
        job);
  }

  private static JobProgress read(ResultSet row) throws SQLException {
    String position = row.getString("position");
    String pausedBy = row.getString("paused_by");
    String slowedBy = row.getString("slowed_by");
    return new JobProgress(
        row.getLong("step"),
        position == null ? null : Json.read(position, Row.class),
        row.getLong("work"),
        row.getLong("rows"),
        row.getInt("size"),
        Duration.ofMillis(row.getLong("elapsed_ms")),
        pausedBy == null ? null : Coded.of(JobProgress.PausedBy.class, pausedBy),
        row.getObject("held_by", UUID.class),
        slowedBy == null ? null : Coded.of(JobProgress.SlowedBy.class, slowedBy));
  }
}
