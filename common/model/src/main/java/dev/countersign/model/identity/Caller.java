package dev.countersign.model.identity;

import org.jspecify.annotations.Nullable;

/** Who is calling. It comes from a token, a JWT or a trusted gateway, and never from a body. */
public sealed interface Caller permits Agent, Reviewer {
  String name();

  @Nullable String tenant();

  /** The token's id, or null when a JWT, a gateway or a sign-in vouched for the caller. */
  @Nullable String keyId();
}
