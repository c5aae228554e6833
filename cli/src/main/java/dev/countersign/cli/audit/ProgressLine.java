package dev.countersign.cli.audit;

import dev.countersign.audit.log.AuditLog;
import dev.countersign.cli.shell.Terminal;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** One line on standard error that shows how far a long read is, if a person is watching. */
final class ProgressLine implements AuditLog.Progress, AutoCloseable {
  private static final long INTERVAL = Duration.ofMillis(250).toNanos();

  private final PrintStream err;
  private final String doing;
  private final boolean watched;
  private long next = System.nanoTime() + 2 * INTERVAL;
  private int width;

  ProgressLine(Terminal terminal, String doing, boolean watched) {
    this.err = terminal.err();
    this.doing = doing;
    this.watched = watched;
  }

  ProgressLine(Terminal terminal, String doing) {
    this(terminal, doing, errorIsTerminal());
  }

  /** Java knows only whether input and output both are; Linux can say it of each stream. */
  static boolean errorIsTerminal() {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
      return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    } catch (IOException notLinux) {
      return System.console() != null;
    }
  }

  @Override
  public void at(long done, long total) {
    if (watched && total > 0 && System.nanoTime() - next >= 0) {
      String line = "%s: %3d%%".formatted(doing, Math.min(100, 100 * done / total));
      err.print("\r" + line);
      err.flush();
      width = line.length();
      next = System.nanoTime() + INTERVAL;
    }
  }

  @Override
  public void close() {
    if (width > 0) {
      err.print("\r" + " ".repeat(width) + "\r");
      err.flush();
    }
  }
}
