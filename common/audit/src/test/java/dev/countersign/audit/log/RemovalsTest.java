package dev.countersign.audit.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.audit.chain.Checkpoint;
import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.ExportLine;
import dev.countersign.audit.chain.Link;
import dev.countersign.model.Json;
import dev.countersign.store.RecordType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RemovalsTest {
  @Property(seed = "12", tries = 40)
  void aNoticeRemovesWhatItNamesAndEarlierCheckpointsStillHold(@ForAll long seed)
      throws IOException {
    Random random = new Random(seed);
    SeededLog log = SeededLog.of(random, 12);
    Event end = log.events.get(11);
    Ranges expired = new Ranges();
    expired.add(1, 1 + random.nextInt(6));
    long erased = 7 + random.nextInt(6);
    log.admin("operator", RemovalNotice.ERASE, erasure(log.head(), erased))
        .admin("auditor", RemovalNotice.PRUNE, expiry(log.head(), expired));

    List<Event> read = new ArrayList<>();
    verify(log.events, end, read);
    for (Event event : read) {
      assertThat(event.isExpired()).isEqualTo(expired.contains(event.seq()));
      assertThat(event.record() == null).isEqualTo(event.isExpired() || event.seq() == erased);
    }
    assertThat(read.get((int) erased - 1).recordId()).isEqualTo(erased);

    LogVerification.Result again = verify(read, end, new ArrayList<>());
    assertThat(again.flaw()).isNull();
    assertThat(again.withheld()).isZero();
    assertThat(again.erased()).isEqualTo(expired.size() + 1);
  }

  @Test
  void aNoticeFromTheReviewersLoginOrFromAnotherLogRemovesNothing() throws IOException {
    SeededLog log = SeededLog.of(new Random(1), 4);
    Event end = log.events.get(3);
    log.admin("reviewer", RemovalNotice.ERASE, erasure(end.link(), 1))
        .admin("operator", RemovalNotice.ERASE, erasure(SeededLog.of(new Random(2), 4).head(), 2))
        .admin("operator", RemovalNotice.ERASE, Map.of("seqs", "{[3,4)}"));
    LogVerification.Result result = verify(log.events, end, new ArrayList<>());
    assertThat(result.flaw()).isNull();
    assertThat(result.erased()).isZero();
  }

  @Test
  void anUnsignedNoticeRemovesNothing() throws IOException {
    SeededLog log = SeededLog.of(new Random(1), 4);
    Event end = log.events.get(3);
    log.admin("operator", RemovalNotice.ERASE, erasure(end.link(), 1));
    log.events.set(4, log.events.get(4).withSignature(null));
    LogVerification.Result result = verify(log.events, end, new ArrayList<>());
    assertThat(result.flaw().seq()).isEqualTo(5);
    assertThat(result.erased()).isZero();
  }

  private static RemovalNotice erasure(Link head, long seq) {
    Ranges seqs = new Ranges();
    seqs.add(seq);
    var record =
        new RemovalNotice.ErasedRecord(
            RecordType.DECISION,
            seq,
            Json.MAPPER.valueToTree(Map.of("record_id", seq)),
            Map.of("comment", List.of()));
    return new RemovalNotice(
        "why",
        new AuditTopic.Place(head, 0),
        seqs,
        seqs,
        "public.t",
        null,
        List.of(record),
        List.of(),
        List.of());
  }

  private static RemovalNotice expiry(Link head, Ranges seqs) {
    return new RemovalNotice(
        "why",
        new AuditTopic.Place(head, 0),
        seqs,
        seqs,
        null,
        Instant.EPOCH,
        List.of(),
        List.of(),
        List.of());
  }

  private static LogVerification.Result verify(List<Event> events, Event signed, List<Event> read)
      throws IOException {
    List<String> lines = events.stream().map(event -> new ExportLine(event, false).text()).toList();
    Path file = Files.write(Files.createTempFile("export", ".jsonl"), lines);
    try {
      Checkpoint checkpoint = new Checkpoint(signed.seq(), signed.hash(), signed.signature());
      return LogVerification.of(
          new ExportFile(file, AuditLog.Progress.NONE), SeededLog.KEYS, checkpoint, read::add);
    } finally {
      Files.delete(file);
    }
  }
}
