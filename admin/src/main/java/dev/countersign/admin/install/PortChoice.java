package dev.countersign.admin.install;

import dev.countersign.embedded.Ports;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.HomePort;
import dev.countersign.platform.settings.Settings;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/**
 * The ports that a home folder's first start chooses, so that two homes on one machine do not
 * clash. Agents come to rely on them, so they are never chosen a second time.
 */
public record PortChoice(Home home, List<HomePort> chosen) {

  /** Read the settings again afterwards: they take these ports where the file sets none. */
  public static PortChoice make(Home home, Settings settings) {
    List<HomePort> chosen = new ArrayList<>();
    if (settings.http().port() == HomePort.HTTP.usual()) {
      chosen.add(HomePort.HTTP);
    }
    if (settings.kafka().embedded() && settings.kafka().embeddedPort() == HomePort.BROKER.usual()) {
      chosen.add(HomePort.BROKER);
    }
    chosen.removeIf(port -> !Files.isWritable(home.folder()) || port.chosen(home).isPresent());
    for (HomePort port : chosen) {
      port.choose(home, Ports.isFree(port.usual()) ? port.usual() : Ports.free());
    }
    return new PortChoice(home, List.copyOf(chosen));
  }

  /** For a start that failed, whose ports nobody relies on. */
  public void takeBack() {
    chosen.forEach(port -> port.forget(home));
  }
}
