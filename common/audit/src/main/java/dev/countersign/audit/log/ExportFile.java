package dev.countersign.audit.log;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.countersign.audit.chain.Chain;
import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.ExportLine;
import dev.countersign.audit.chain.Flaw;
import dev.countersign.audit.chain.Link;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.model.Failure;
import dev.countersign.platform.settings.TextFile;
import dev.countersign.store.RecordType;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** An export. It has only the signed chain, so reading stops at its first flaw. */
public record ExportFile(Path file, AuditLog.Progress progress) implements AuditLog {

  /** A pipe can be read only once, so in one an erased record looks like a withheld one. */
  @Override
  public Extent read(TrustedKeys keys, Reader reader, Consumer<Flaw> flaws) {
    Removals removals =
        Removals.find(
            Files.isRegularFile(file) ? this::readAdminEvents : each -> {},
            each -> readChain(keys, each::event, () -> false, flaw -> {}));
    return readChain(keys, event -> reader.event(removals.apply(event)), reader::isDone, flaws);
  }

  private void readAdminEvents(Reader reader) {
    try (BufferedReader lines = open()) {
      for (String text = lines.readLine(); text != null; text = lines.readLine()) {
        if (text.contains(RecordType.ADMIN_EVENT.code())) {
          reader.event(ExportLine.parse(text).event());
        }
      }
    } catch (IOException unreadable) {
      // The read that follows stops at the same place, and says why.
    }
  }

  private BufferedReader open() throws IOException {
    return new BufferedReader(TextFile.reader(Files.newInputStream(file)), 1 << 16);
  }

  private Extent readChain(
      TrustedKeys keys, Consumer<Event> believed, BooleanSupplier done, Consumer<Flaw> flaws) {
    Consumer<Flaw> stop =
        flaws.andThen(
            flaw -> {
              throw Failure.refused("The export " + file + " fails at " + flaw + ".");
            });
    try (BufferedReader lines = open()) {
      return follow(lines, keys, believed, done, stop);
    } catch (CharacterCodingException e) {
      throw Failure.refused(
          "The export %s is not UTF-8 text. Give it as `countersign audit export` wrote it."
              .formatted(file));
    } catch (IOException e) {
      throw Failure.usage(
          "Cannot read %s: %s. Give a file that `countersign audit export` wrote."
              .formatted(
                  file,
                  e instanceof NoSuchFileException ? "there is no such file" : e.getMessage()));
    }
  }

  private Extent follow(
      BufferedReader lines,
      TrustedKeys keys,
      Consumer<Event> believed,
      BooleanSupplier done,
      Consumer<Flaw> stop)
      throws IOException {
    long size = Files.size(file);
    Chain chain = new Chain(Link.START, keys, believed, stop);
    boolean first = true;
    long number = 0;
    long chars = 0;
    for (String text = lines.readLine();
        text != null && !done.getAsBoolean();
        text = lines.readLine()) {
      number++;
      chars += text.length() + 1;
      if (text.isBlank()) {
        continue;
      }
      try {
        ExportLine line = ExportLine.parse(text);
        Event event = line.event();
        if (line.startsRange() && first && event.seq() > 1) {
          Link start = new Link(event.seq() - 1, event.prev());
          chain = new Chain(start, keys, believed, stop);
        }
        first = false;
        chain.accept(event);
      } catch (JsonProcessingException e) {
        // Jackson's own messages quote the line, which may hold row values or terminal codes.
        chain.reject("line " + number + " is not an event as the auditor writes them");
      }
      progress.at(chars, size);
    }
    chain.end();
    return new Extent(new AuditTopic.Place(chain.head(), -1), false, new Ranges());
  }
}
