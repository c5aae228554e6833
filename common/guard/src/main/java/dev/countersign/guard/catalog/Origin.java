package dev.countersign.guard.catalog;

import dev.countersign.model.Coded;

/** Who made a function or a type. */
public enum Origin implements Coded {
  BUILT_IN,
  EXTENSION,
  USER
}
