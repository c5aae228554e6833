package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.cli.shell.CommandGroup;
import dev.countersign.model.proposal.JobState;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "job",
    description = "Runs a large UPDATE or DELETE in small batches, after one approval.",
    footer =
        "  countersign job start 'DELETE FROM event WHERE day < $1' -p 2026-01-01 --max-rows 2000000",
    subcommands = {
      JobCommand.Start.class,
      JobCommand.Show.class,
      JobCommand.Approve.class,
      JobCommand.Pause.class,
      JobCommand.Resume.class,
      JobCommand.Cancel.class,
      JobCommand.Undo.class
    })
public final class JobCommand extends CommandGroup {
  /** Sends one request, and then prints the job. */
  abstract static class JobRequest extends ClientCommand {
    @Option(
        names = "--watch",
        order = 80,
        description = "Show a progress bar until the job ends or needs a person.")
    private boolean watch;

    abstract JsonNode send(Api api) throws IOException;

    @Override
    public final Integer call() throws IOException {
      Api api = api().waiting(Duration.ofMinutes(1));
      JobText text = new JobText(terminal());
      JsonNode job = send(api);
      while (JobText.is(job, JobState.RECEIVED) || (watch && JobText.is(job, JobState.RUNNING))) {
        text.bar(job);
        job = api.get("/v1/jobs/" + job.path("id").asText() + "?wait=1");
      }
      text.endBar();
      JsonNode shown = job;
      json.print(terminal(), job, () -> text.print(shown));
      return JobText.is(job, JobState.FAILED) || JobText.is(job, JobState.DECLINED) ? REFUSED : 0;
    }
  }

  /** A request about one job. */
  abstract static class OfJob extends JobRequest {
    @Parameters(paramLabel = "ID", description = "The job's id, or a unique start of it.")
    private String id;

    String path() {
      return proposalPath(id).replace("/proposals/", "/jobs/");
    }

    /** Unless a command says otherwise, its name is also the last word of its route. */
    @Override
    JsonNode send(Api api) {
      return api.post(path() + "/" + spec.name(), object());
    }
  }

  @Command(
      name = "start",
      description = "Sends a job, and waits for the dry runs of its samples.",
      footer =
          "  countersign job start \"UPDATE post SET lang = 'en' WHERE lang IS NULL\" --max-rows 700000")
  static final class Start extends JobRequest {
    @Mixin private SqlInput input;

    @Option(
        names = "--max-rows",
        required = true,
        paramLabel = "N",
        order = 10,
        description = "The most rows that it may change, side effects included.")
    private long maxRows;

    @Option(
        names = "--every-row",
        paramLabel = "CEL",
        order = 11,
        description = "A condition that each changed row must meet.")
    private @Nullable String everyRow;

    @Option(
        names = "--intent",
        paramLabel = "TEXT",
        order = 12,
        description = "Tell the reviewer why.")
    private @Nullable String intent;

    @Option(
        names = "--idempotency-key",
        paramLabel = "KEY",
        order = 13,
        description = "With the same key, a repeat returns the first job.")
    private @Nullable String key;

    @Override
    JsonNode send(Api api) throws IOException {
      ObjectNode body =
          SqlInput.single(input.body(terminal().in()), "A job is one statement.").deepCopy();
      body.put("intent", intent)
          .put("idempotency_key", key)
          .putObject("bounds")
          .put("max_rows", maxRows)
          .put("every_row", everyRow);
      return api.post("/v1/jobs", body);
    }
  }

  @Command(
      name = "show",
      description = "Shows a job. `countersign show ID` has the rows of its samples.",
      footer = "  countersign job show 0b9f41c2 --watch")
  static final class Show extends OfJob {
    @Override
    JsonNode send(Api api) {
      return api.get(path());
    }
  }

  @Command(
      name = "approve",
      description = "Approves a job, which starts it. `countersign decline ID` declines one.",
      footer = "  countersign job approve 0b9f41c2 --digest 9c1e... --watch")
  static final class Approve extends OfJob {
    @Option(
        names = "--digest",
        required = true,
        paramLabel = "D",
        description = "As `countersign job show` prints it.")
    private String digest;

    @Override
    JsonNode send(Api api) {
      return api.post(path() + "/approve", object().put("digest", digest.strip()));
    }
  }

  @Command(
      name = "pause",
      description = "Pauses a job. Once it returns, no batch commits.",
      footer = "  countersign job pause 0b9f41c2")
  static final class Pause extends OfJob {}

  @Command(
      name = "resume",
      description = "Lets a paused job go on.",
      footer = "  countersign job resume 0b9f41c2 --watch")
  static final class Resume extends OfJob {}

  @Command(
      name = "cancel",
      description = "Ends a job. What has committed stays.",
      footer = "  countersign job cancel 0b9f41c2")
  static final class Cancel extends OfJob {}

  @Command(
      name = "undo",
      description = "Makes a job that reverses one which has ended. It has its own review.",
      footer = "  countersign job undo 0b9f41c2")
  static final class Undo extends OfJob {}
}
