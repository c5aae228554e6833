package dev.countersign.system.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import ch.qos.logback.core.OutputStreamAppender;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** What Countersign logs while this is open, exactly as an operator would read it. */
final class Log extends AppenderBase<ILoggingEvent> implements AutoCloseable {
  private final Logger source = (Logger) LoggerFactory.getLogger("dev.countersign");
  private final List<String> entries = new CopyOnWriteArrayList<>();

  Log() {
    start();
    source.addAppender(this);
  }

  @Override
  protected void append(ILoggingEvent event) {
    var console =
        (OutputStreamAppender<ILoggingEvent>)
            source.getLoggerContext().getLogger(Logger.ROOT_LOGGER_NAME).getAppender("stderr");
    entries.add(new String(console.getEncoder().encode(event), UTF_8));
  }

  List<String> entries() {
    return entries;
  }

  @Override
  public void close() {
    source.detachAppender(this);
  }
}
