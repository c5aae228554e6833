package dev.countersign.model.identity;

import dev.countersign.model.Coded;
import java.util.Set;

/** Narrows what an agent's credential may do, within its profile. */
public enum Scope implements Coded {
  READ,
  PROPOSE;

  public static final Set<Scope> ALL = Set.of(READ, PROPOSE);
}
