package dev.countersign.runtime;

import dev.countersign.database.Login;
import io.dropwizard.core.setup.Environment;
import java.sql.SQLException;
import java.util.function.Function;

/** One of the five services. Its constructor reaches no server; {@link #start} may. */
public interface Service extends AutoCloseable {
  /** Names a service by its login, and builds it. */
  record Factory(Login login, Function<ServiceContext, Service> create) {}

  /** Registers resources, filters and servlets, before the HTTP server starts. */
  default void routes(Environment environment) {}

  /** Called once PostgreSQL and the topics answer. On return the service works. */
  void start() throws SQLException;

  /** Finishes the work in hand. It may be called without {@link #start} having been. */
  @Override
  void close();
}
