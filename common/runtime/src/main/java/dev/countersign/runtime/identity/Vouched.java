package dev.countersign.runtime.identity;

import dev.countersign.database.records.Credentials;
import dev.countersign.rules.Failure;
import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.identity.Caller;
import dev.countersign.rules.identity.Scope;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What identities that someone else vouches for, in a JWT or in headers, have in common. */
final class Vouched {
  private Vouched() {}

  /** Holds the caller's names to the rules for those of Countersign's own tokens. */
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
