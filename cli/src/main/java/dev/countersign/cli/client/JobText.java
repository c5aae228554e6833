package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.cli.shell.Terminal;
import dev.countersign.model.Coded;
import dev.countersign.model.Json;
import dev.countersign.model.effect.JobShape;
import dev.countersign.model.job.JobProgress;
import dev.countersign.model.job.JobWords;
import dev.countersign.model.proposal.JobState;
import dev.countersign.model.proposal.WaitingFor;
import dev.countersign.model.text.Nouns;

/** A job from the API, in words and as a progress bar. */
final class JobText {
  private static final int BAR_WIDTH = 30;

  private final Terminal terminal;
  private int drawn;

  JobText(Terminal terminal) {
    this.terminal = terminal;
  }

  static boolean is(JsonNode job, JobState state) {
    return job.path("state").asText().equals(state.code());
  }

  /** Redraws one line on standard error. */
  void bar(JsonNode job) {
    if (is(job, JobState.RUNNING)) {
      int full = (int) (BAR_WIDTH * job.path("progress").asDouble());
      String line = "[" + "#".repeat(full) + "-".repeat(BAR_WIDTH - full) + "] " + progress(job);
      drawn = Math.max(drawn, line.length());
      terminal.err().print("\r" + line + " ".repeat(drawn - line.length()));
      terminal.err().flush();
    }
  }

  void endBar() {
    if (drawn > 0) {
      terminal.err().println();
    }
  }

  void print(JsonNode job) {
    String id = job.path("id").asText();
    terminal.line(job.path("state").asText() + " " + id);
    terminal.line("  " + job.path("headline").asText());
    if (is(job, JobState.AWAITING_REVIEW)) {
      terminal.line(
          "  It should take about "
              + JobWords.time(job.path("estimated_seconds").asLong())
              + ", and may change at most "
              + Nouns.count(job.at("/bounds/max_rows").asLong(), "row")
              + ".");
      job.path("shape")
          .forEach(
              write ->
                  terminal.line(
                      "  It " + Json.MAPPER.convertValue(write, JobShape.Write.class) + "."));
      terminal.line(
          "  To approve: countersign job approve "
              + id
              + " --digest "
              + job.path("digest").asText());
    } else if (!job.path("decisions").isEmpty()) {
      terminal.line("  " + progress(job));
    }
    Coded.find(JobProgress.SlowedBy.class, job.path("slowed_by").asText())
        .ifPresent(strain -> terminal.line("  " + JobWords.slowedBy(strain)));
    Coded.find(WaitingFor.class, job.path("waiting_for").asText())
        .ifPresent(cause -> terminal.line("  " + cause.explanation()));
    if (job.hasNonNull("held_by")) {
      terminal.line(
          "  A batch waits for a person: countersign show " + job.path("held_by").asText());
    }
    if (job.hasNonNull("problem")) {
      ProblemText.lines(job.path("problem")).forEach(line -> terminal.line("  " + line));
    }
  }

  private static String progress(JsonNode job) {
    return Math.round(100 * job.path("progress").asDouble())
        + "%, "
        + Nouns.count(job.path("rows").asLong(), "row")
        + " changed"
        + (is(job, JobState.RUNNING)
            ? ", about " + JobWords.time(job.path("seconds_left").asLong()) + " left"
            : "");
  }
}
