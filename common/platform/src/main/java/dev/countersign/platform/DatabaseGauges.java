package dev.countersign.platform;

import dev.countersign.model.Coded;
import dev.countersign.store.Database;
import dev.countersign.store.Installation;
import dev.countersign.store.records.GaugeReadings;
import dev.countersign.store.records.GaugeReadings.Reading;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * What the database says at each scrape. Every process serves these, so that the slot is still
 * watched while the auditor is down. During an outage they are left out rather than guessed.
 */
final class DatabaseGauges implements MultiCollector {
  private enum Gauge implements Coded {
    OPEN_PROPOSALS("Proposals in each open state"),
    OLDEST_OPEN_SECONDS("How long the oldest proposal in each open state has waited"),
    FROZEN("Whether the operator has frozen all commits"),
    HISTORY_DIVERGED("Whether the audit topic knows of commits that the database has lost"),
    SLOT_ACTIVE("Whether an auditor is reading the replication slot"),
    SLOT_LAG_BYTES("WAL that the auditor has not yet confirmed"),
    SLOT_RETAINED_BYTES("WAL that the replication slot keeps on disk"),
    SLOT_HEADROOM_BYTES("WAL that can still be written before PostgreSQL gives the slot up");

    final String help;

    Gauge(String help) {
      this.help = help;
    }
  }

  private final Database database;
  private final Installation installation;
  private final Health health;

  DatabaseGauges(Database database, Installation installation, Health health) {
    this.database = database;
    this.installation = installation;
    this.health = health;
  }

  @Override
  public MetricSnapshots collect() {
    Map<Gauge, GaugeSnapshot.Builder> gauges = new EnumMap<>(Gauge.class);
    for (Reading reading : read()) {
      if (reading.value() != null) {
        gauges
            .computeIfAbsent(
                Coded.of(Gauge.class, reading.gauge()),
                gauge ->
                    GaugeSnapshot.builder().name("countersign_" + gauge.code()).help(gauge.help))
            .dataPoint(
                GaugeDataPointSnapshot.builder()
                    .labels(
                        reading.state() == null
                            ? Labels.EMPTY
                            : Labels.of("state", reading.state()))
                    .value(reading.value().doubleValue())
                    .build());
      }
    }
    MetricSnapshots.Builder all = MetricSnapshots.builder();
    gauges.values().forEach(gauge -> all.metricSnapshot(gauge.build()));
    return all.build();
  }

  private List<Reading> read() {
    try {
      return health.isUp(Health.POSTGRES) ? GaugeReadings.read(database, installation) : List.of();
    } catch (SQLException e) {
      health.failed("reading the metrics", e);
      return List.of();
    }
  }
}
