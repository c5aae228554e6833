package dev.countersign.model.job;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.countersign.model.effect.KeyRange;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The part that a proposal plays in a job. The job itself is a proposal, which people approve and
 * which changes no row of its own. Each of its batches is a proposal too.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @JsonSubTypes.Type(value = JobRole.Whole.class, name = "job"),
  @JsonSubTypes.Type(value = JobRole.Batch.class, name = "batch")
})
public sealed interface JobRole {
  JobBounds bounds();

  /** With the text that the agent wrote in its bounds passed through {@code edit}. */
  JobRole rewording(UnaryOperator<String> edit);

  /** The job itself. It has one statement, or none if it {@code undoes} another job. */
  record Whole(JobBounds bounds, @Nullable UUID undoes) implements JobRole {
    @Override
    public JobRole rewording(UnaryOperator<String> edit) {
      return new Whole(bounds.rewording(edit), undoes);
    }
  }

  /**
   * One batch of {@code job}.
   *
   * @param keys the rows to which the statement is narrowed; null if the batch undoes another
   * @param share how much of {@link JobPlan#work} it stands for
   * @param held why the job's approval does not cover it, if it does not
   */
  record Batch(
      UUID job, JobBounds bounds, @Nullable KeyRange keys, long share, @Nullable String held)
      implements JobRole {
    @Override
    public JobRole rewording(UnaryOperator<String> edit) {
      return new Batch(job, bounds.rewording(edit), keys, share, held);
    }

    public Batch heldBecause(String why) {
      return new Batch(job, bounds, keys, share, why);
    }
  }
}
