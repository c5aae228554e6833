package dev.countersign.rules.effect;

import dev.countersign.rules.Coded;

/** What happened to a row. */
public enum Operation implements Coded {
  INSERT,
  UPDATE,
  DELETE
}
