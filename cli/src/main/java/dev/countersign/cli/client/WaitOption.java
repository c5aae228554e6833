package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.Set;
import picocli.CommandLine.Option;

/** How long a command follows a proposal, as a picocli mixin. */
public final class WaitOption {
  private static final long LONGEST_CALL_SECONDS = 60;
  private static final Set<String> OPEN = Set.of("received", "approved", "awaiting_review");

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      order = 80,
      description = "How long to wait for the result. Default: 60s; 0 returns at once.")
  private Duration time = Duration.ofSeconds(LONGEST_CALL_SECONDS);

  @Option(names = "--until-final", order = 81, description = "Wait through a person's review too.")
  private boolean untilFinal;

  /** The proposal once it waits for a person or has ended, or as it stands when time runs out. */
  public JsonNode follow(Api api, JsonNode start) {
    long deadline = System.nanoTime() + time.toNanos();
    JsonNode proposal = start;
    while (isMoving(proposal.path("state").asText()) && deadline - System.nanoTime() > 0) {
      long left = Duration.ofNanos(deadline - System.nanoTime()).toSeconds() + 1;
      long seconds = Math.min(left, LONGEST_CALL_SECONDS);
      proposal =
          api.waiting(Duration.ofSeconds(seconds))
              .get(
                  ClientCommand.proposalPath(proposal.path("id").asText())
                      + "?wait="
                      + seconds
                      + (untilFinal ? "&until=final" : ""));
    }
    return proposal;
  }

  /** 1 if it ended without committing, or is still open although its end was waited for. */
  public int exitStatus(JsonNode proposal) {
    String state = proposal.path("state").asText();
    return state.equals("committed") || (OPEN.contains(state) && !untilFinal) ? 0 : 1;
  }

  private boolean isMoving(String state) {
    return OPEN.contains(state) && (untilFinal || !state.equals("awaiting_review"));
  }
}
