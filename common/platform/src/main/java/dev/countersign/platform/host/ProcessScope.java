package dev.countersign.platform.host;

import dev.countersign.platform.Health;
import dev.countersign.platform.Metrics;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.work.WorkMemory;
import java.time.Clock;

/**
 * What belongs to the process, whichever database it serves. Only wiring code sees a scope: it
 * hands each class the parts which that class uses.
 */
public record ProcessScope(
    Home home, Clock clock, Health health, Metrics metrics, WorkMemory memory) {}
