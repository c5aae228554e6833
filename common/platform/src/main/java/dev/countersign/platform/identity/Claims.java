package dev.countersign.platform.identity;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The claims of a verified JWT or sign-in. A name with dots is first taken whole, as a URL must be,
 * and then as a path into nested objects.
 *
 * @param setting where the operator renames these claims, for a refusal's hint
 */
record Claims(Map<String, Object> payload, String setting) {
  static final String EMAIL = "email";

  /** Whether the claim is there, even with the value null. */
  boolean has(String name) {
    return find(payload, name) != null;
  }

  @Nullable String text(String name) {
    Object value = value(name);
    return value == null ? null : asText(name, value);
  }

  /** An array's items, or a single value. A group's name may hold commas, so text is not split. */
  List<String> texts(String name) {
    Object value = value(name);
    if (value instanceof List<?> items) {
      return items.stream().map(item -> asText(name, item)).toList();
    }
    return value == null ? List.of() : List.of(asText(name, value));
  }

  /** An array's items, or the parts of a text with commas. */
  List<String> commaList(String name) {
    return value(name) instanceof String text ? ExternalIdentity.commaList(text) : texts(name);
  }

  /** Some providers send the flag as text. */
  boolean hasVerifiedEmail() {
    return String.valueOf(value("email_verified")).equals("true");
  }

  /**
   * A person's name, from this one claim. There is no fallback, because a person with two names
   * could approve their own proposal, or count twice.
   */
  String personName(String name) {
    String person = text(name);
    if (person == null) {
      throw refusal("The claim " + name + ", which names the person, is missing.");
    }
    if (name.equals(EMAIL) && has("email_verified") && !hasVerifiedEmail()) {
      throw refusal("The issuer has not verified the address in the claim email.");
    }
    return person;
  }

  /** Past 200 groups, Entra ID leaves them all out and says so in one of these claims. */
  String noReviewerGroup(String person, String groupsClaim) {
    return !has(groupsClaim) && (has("_claim_names." + groupsClaim) || has("hasgroups"))
        ? person
            + " is in too many groups for the issuer to list them. Have it send application roles,"
            + " or only the groups that are assigned to the application."
        : person + " is in none of the groups that may review.";
  }

  Refusal refusal(String message) {
    return new Refusal(
        Reason.UNAUTHENTICATED,
        message,
        "Correct the claim at the issuer, or its name under " + setting + ".");
  }

  /** A fraction or a huge number may have been rounded into someone else's key. */
  private String asText(String name, @Nullable Object value) {
    if (value instanceof String || value instanceof Long || value instanceof Integer) {
      return value.toString();
    }
    throw refusal("The claim " + name + " must hold text or a whole number.");
  }

  private @Nullable Object value(String name) {
    Map.Entry<?, ?> entry = find(payload, name);
    return entry == null ? null : entry.getValue();
  }

  private static Map.@Nullable Entry<?, ?> find(Map<?, ?> object, String name) {
    for (Map.Entry<?, ?> entry : object.entrySet()) {
      if (name.equals(entry.getKey())) {
        return entry;
      }
    }
    for (int dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', dot + 1)) {
      if (object.get(name.substring(0, dot)) instanceof Map<?, ?> inner) {
        return find(inner, name.substring(dot + 1));
      }
    }
    return null;
  }
}
