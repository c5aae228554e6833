package dev.countersign.system.architecture.broken.executor;

import dev.countersign.system.architecture.broken.verifier.Tangled;
import java.sql.Connection;
import java.sql.SQLException;

/** Breaks rules on purpose: a service that sends SQL of its own. */
public record Meddling(Tangled other) {
  void send(Connection connection) throws SQLException {
    connection.prepareStatement("SELECT 1").close();
  }
}
