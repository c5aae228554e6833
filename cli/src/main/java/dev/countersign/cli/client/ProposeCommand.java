package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Failure;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "propose",
    description = {
      "Proposes a change, and waits for the verdict.",
      "Several statements become one proposal, which commits whole or not at all."
    },
    footer = {
      "  countersign propose 'UPDATE orders SET status = $1 WHERE id = $2' -p paid -p 7",
      "  countersign propose --file cleanup.sql --intent 'Merge two accounts'",
      "  countersign propose --as fixes 'DELETE FROM cart WHERE id = 7' --intent 'Ticket 12'"
    })
public final class ProposeCommand extends ClientCommand {
  private static final String KEY = "idempotency_key";

  @Mixin private SqlInput input;

  @Option(
      names = "--expect-rows",
      paramLabel = "N",
      order = 10,
      description = "Refuse unless the statement affects exactly this many rows.")
  private @Nullable Long expectRows;

  @Option(
      names = "--intent",
      paramLabel = "TEXT",
      order = 11,
      description = "Tell the reviewer why.")
  private @Nullable String intent;

  @Option(
      names = "--idempotency-key",
      paramLabel = "KEY",
      order = 12,
      description = "With the same key, a repeat returns the first proposal.")
  private @Nullable String key;

  @Option(
      names = "--as",
      paramLabel = "AGENT",
      order = 13,
      description =
          "With a reviewer's token: propose your own fix, through an agent that lists one of your groups under people.")
  private @Nullable String agent;

  @Option(
      names = "--tenant",
      paramLabel = "T",
      order = 14,
      description = "With --as: the tenant in which the fix runs.")
  private String tenant = "";

  @Option(
      names = "--workspace",
      paramLabel = "W",
      order = 15,
      description = "With --as: its workspace.")
  private String workspace = "";

  @Mixin private WaitOption wait;

  @Override
  public Integer call() throws IOException {
    ObjectNode body = input.body(terminal().in());
    if (expectRows != null) {
      SqlInput.single(
              body,
              "--expect-rows is for one statement. For several, give each its expect_rows in a JSON file.")
          .put("expect_rows", expectRows);
    }
    if (intent != null) {
      body.put("intent", intent);
    }
    if (key != null || !body.hasNonNull(KEY)) {
      body.put(KEY, key != null ? key : UUID.randomUUID().toString());
    }
    Api api = api();
    JsonNode proposal = null;
    try {
      proposal = api.post(route(), body);
      proposal = wait.follow(api, proposal);
    } catch (Failure e) {
      boolean neverSent =
          proposal == null
              && (e.getCause() instanceof ConnectException
                  || e.getCause() instanceof UnknownHostException);
      if (e.kind() != Failure.Kind.UNREACHABLE || neverSent) {
        throw e;
      }
      throw Failure.unreachable(
          e.getMessage()
              + "\nThe proposal may have been made. To be sure of making it once, repeat the command with --idempotency-key "
              + body.path(KEY).asText(),
          e);
    }
    print(proposal);
    return wait.exitStatus(proposal);
  }

  private String route() {
    if (agent != null) {
      return "/v1/agents/%s/proposals?tenant=%s&workspace=%s"
          .formatted(
              Api.encode(agent).replace("+", "%20"), Api.encode(tenant), Api.encode(workspace));
    }
    if (!tenant.isEmpty() || !workspace.isEmpty()) {
      throw Failure.usage("--tenant and --workspace go with --as. An agent's come from its token.");
    }
    return "/v1/proposals";
  }
}
