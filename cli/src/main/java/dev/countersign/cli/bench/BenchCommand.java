package dev.countersign.cli.bench;

import dev.countersign.cli.shell.BaseCommand;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Coded;
import dev.countersign.model.Failure;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "bench",
    description = {
      "Measures speed, as ratios within one run, on a throwaway PostgreSQL and Kafka with fsync on.",
      "It never touches your database or home folder. All of it takes about fifteen minutes and 5 GB of disk."
    },
    footer = {"  countersign bench", "  countersign bench --only writes,large --seconds 5"})
public final class BenchCommand extends BaseCommand {
  /** In the order in which they run. The history goes last, since it cannot be taken out again. */
  enum Part implements Coded {
    APPLICATION,
    WRITES,
    LARGE,
    JOB,
    COMMAND,
    SCALE,
    HISTORY
  }

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "PART",
      description = "Some of: application, writes, large, job, command, scale, history.")
  private @Nullable List<String> only;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "The length of one round; the full load lasts ten times as long. Default: 6.")
  private int seconds = 6;

  @Option(
      names = "--history",
      paramLabel = "N",
      description = "How many past proposals to add. Default: 1000000.")
  private int history = 1_000_000;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description =
          "The size of the large proposal; the job has ten times as many. Default: 100000.")
  private int rows = 100_000;

  @Mixin private JsonOption json;

  private record Report(String machine, List<Figure> figures) {}

  @Override
  public Integer call() throws SQLException, IOException {
    Set<Part> parts = parts();
    if (seconds < 1 || history < 1 || rows < 10) {
      throw Failure.usage("--seconds and --history must be at least 1, and --rows at least 10.");
    }
    invocation().catchSignals().run();
    try (Bench bench = new Bench(rows)) {
      List<Figure> figures = measure(bench, parts);
      json.print(
          terminal(),
          new Report(bench.machine(), figures),
          () -> {
            terminal().line(bench.machine());
            terminal().table("", figures.stream().map(Figure::cells).toList());
          });
      return 0;
    } catch (InterruptedException e) {
      throw Failure.refused("The benchmark was stopped, and its servers with it.");
    }
  }

  private List<Figure> measure(Bench bench, Set<Part> parts)
      throws SQLException, IOException, InterruptedException {
    Writes writes = new Writes(bench, Duration.ofSeconds(seconds));
    List<Figure> figures = new ArrayList<>();
    for (Part part : parts) {
      terminal().note("Measuring: " + part.code());
      figures.addAll(
          switch (part) {
            case APPLICATION -> writes.ofTheApplication();
            case WRITES -> writes.againstDirect();
            case LARGE -> new LargeProposal(bench).measure(rows);
            case JOB -> new Backfill(bench).measure(10 * rows);
            case COMMAND -> new StartUp(bench).measure();
            case SCALE -> writes.withASecondProcess();
            case HISTORY -> writes.withHistory(history);
          });
    }
    return figures;
  }

  private Set<Part> parts() {
    Set<Part> parts = only == null ? EnumSet.allOf(Part.class) : EnumSet.noneOf(Part.class);
    for (String name : only == null ? List.<String>of() : only) {
      parts.add(
          Coded.find(Part.class, name)
              .orElseThrow(
                  () ->
                      Failure.usage(
                          "There is no part named "
                              + name
                              + ". Choose from application, writes, large, job, command, scale and history.")));
    }
    return parts;
  }
}
