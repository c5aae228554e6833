package dev.countersign.embedded;

import com.yammer.metrics.core.Metric;
import com.yammer.metrics.core.MetricName;
import com.yammer.metrics.core.MetricsRegistryListener;
import com.yammer.metrics.core.Stoppable;

/**
 * Stops the broker's rate meters. Nothing reads them, and each of a few hundred would wake an idle
 * process every five seconds.
 */
final class StoppedMeters implements MetricsRegistryListener {
  @Override
  public void onMetricAdded(MetricName name, Metric metric) {
    if (metric instanceof Stoppable meter) {
      meter.stop();
    }
  }

  @Override
  public void onMetricRemoved(MetricName name) {}
}
