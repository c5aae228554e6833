package dev.countersign.cli.audit;

import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.cli.operator.OperatorCommand;
import dev.countersign.cli.shell.JsonOption;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "key",
    description = "Prints the public key that signs the log, after any earlier ones.",
    footer = "  countersign audit key > audit.pem")
final class KeyCommand extends OperatorCommand {
  private record Listed(String keyId, String publicKey, @Nullable Long lastSeq) {}

  @Mixin private JsonOption json;

  @Override
  public Integer call() {
    TrustedKeys keys = AuditKeys.trusted(home());
    List<Listed> listed =
        keys.keys().stream()
            .map(key -> new Listed(key.id(), keys.pem(key), keys.lastSeq(key)))
            .toList();
    json.print(terminal(), Map.of("keys", listed), () -> terminal().lines(keys.pem()));
    return 0;
  }
}
