package dev.countersign.model.effect;

import dev.countersign.model.Coded;

/** What happened to a row. */
public enum Operation implements Coded {
  INSERT,
  UPDATE,
  DELETE
}
