package dev.countersign.system.architecture.broken.model;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/** Breaks rules on purpose: it reads a file and the system clock, and keeps static state. */
final class StateMachine {
  static int count;

  String read(Path file) throws IOException {
    return Files.readString(file) + Instant.now();
  }
}
