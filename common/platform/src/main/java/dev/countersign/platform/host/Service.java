package dev.countersign.platform.host;

import io.dropwizard.core.setup.Environment;
import java.sql.SQLException;

/**
 * A part of a process that starts and stops, such as one of the five services. Its constructor
 * reaches no server; {@link #start} may.
 */
public interface Service extends AutoCloseable {

  /** Registers resources, filters and servlets, before the HTTP server starts. */
  default void routes(Environment environment) {}

  /** Called once PostgreSQL and the topics answer. On return the service works. */
  void start() throws SQLException;

  /** Finishes the work in hand. It may be called without {@link #start} having been. */
  @Override
  void close();
}
