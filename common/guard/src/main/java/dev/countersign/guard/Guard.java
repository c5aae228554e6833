package dev.countersign.guard;

import dev.countersign.guard.syntax.Parser;

/** Loads the parser's classes while a process starts. */
public final class Guard {
  private Guard() {}

  public static Parser shared() {
    return new Parser();
  }
}
