package dev.countersign.runtime;

import dev.countersign.database.Database;
import dev.countersign.database.catalog.Catalogs;
import dev.countersign.runtime.http.Door;
import dev.countersign.runtime.kafka.Bus;
import dev.countersign.runtime.settings.Home;
import dev.countersign.runtime.settings.Settings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The parts that the services of one process share. They read only what every login may read. */
final class Commons implements AutoCloseable {
  final Settings settings;
  final Home home;
  final Health health = new Health();
  final Metrics metrics = new Metrics();
  final LivePolicy policy;
  final Catalogs catalogs;
  final Bus bus;

  private @Nullable Door door;

  Commons(Settings settings, Home home, Database database) {
    this.settings = settings;
    this.home = home;
    policy = new LivePolicy(health.guard(database));
    catalogs = new Catalogs(database.source());
    bus = new Bus(settings.kafka(), health, metrics);
    metrics.watch(database, settings.installation(), health);
  }

  /** Built on the login of the first service that asks. */
  synchronized Door door(ServiceContext asker) {
    if (door == null) {
      door = new Door(asker);
    }
    return door;
  }

  synchronized Optional<Door> door() {
    return Optional.ofNullable(door);
  }

  @Override
  public void close() {
    bus.close();
  }
}
