package dev.countersign.platform.identity;

import dev.countersign.model.Failure;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Scope;
import dev.countersign.store.records.Credentials;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks and parses the parts of an identity that comes from a JWT, a provider or a gateway. */
final class ExternalIdentity {
  private ExternalIdentity() {}

  /** Refuses a caller with a name that `token create` would refuse. */
  static <T extends Caller> T checked(T caller) {
    try {
      Credentials.check(caller);
      return caller;
    } catch (Failure failure) {
      throw new Refusal(
          Reason.UNAUTHENTICATED,
          "The identity has a name that is empty, too long, padded or partly invisible, or that starts with 'rule:'.",
          "Have its issuer give each name 1 to 200 visible characters, and leave out those that do not apply.");
    }
  }

  /** The words of {@code "a, b"}. */
  static List<String> commaList(String text) {
    return text.isBlank()
        ? List.of()
        : Arrays.stream(text.split(",", -1)).map(String::strip).toList();
  }

  /** Scopes that are meant for other services grant nothing here. */
  static Set<Scope> scopes(List<String> granted) {
    List<String> words = List.of(String.join(" ", granted).split("\\s+", -1));
    return Scope.ALL.stream()
        .filter(scope -> words.contains(scope.code()))
        .collect(Collectors.toSet());
  }
}
