package dev.countersign.audit.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.audit.chain.Chain;
import dev.countersign.audit.chain.Checkpoint;
import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.ExportLine;
import dev.countersign.audit.chain.Flaw;
import dev.countersign.audit.chain.Link;
import dev.countersign.audit.chain.SigningKey;
import dev.countersign.audit.chain.TrustedKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class LogVerificationTest {
  private static final int EVENTS = 12;
  private static final int BATCH = 4;
  private static final SigningKey KEY = SigningKey.generate();
  private static final TrustedKeys KEYS = TrustedKeys.parse(KEY.publicKey().pem());
  private static final List<Event> LOG = chain(List.of(), "real", KEY);
  private static final Checkpoint END = checkpoint(EVENTS);

  @Test
  void aWholeOrRedactedExportVerifies() throws IOException {
    assertThat(verify(lines(LOG), END))
        .isEqualTo(new LogVerification.Result(1, 12, 12, 3, 0, 0, List.of(), null));
    assertThat(verify(export(null, null, true), END))
        .isEqualTo(new LogVerification.Result(1, 12, 12, 3, 12, 0, List.of(), null));
  }

  @Test
  void aRangeRunsOnToTheNextSignatureWithItsRecordsWithheld() throws IOException {
    List<String> range = export(time(3), time(6), false);
    assertThat(verify(range, null))
        .isEqualTo(new LogVerification.Result(3, 8, 6, 2, 2, 0, List.of(), null));
    assertThat(verify(range, checkpoint(8)).flaw()).isNull();
    assertThat(verify(range, END).flaw().seq()).isEqualTo(9);
    assertThat(verify(export(time(6), null, false), checkpoint(4)).flaw().reason())
        .contains("begins after the checkpoint");
  }

  @Property(seed = "5", tries = 400)
  void anyChangedCharacterIsFound(
      @ForAll @IntRange(max = EVENTS - 1) int line, @ForAll @IntRange(max = 9999) int place)
      throws IOException {
    List<String> lines = lines(LOG);
    StringBuilder edited = new StringBuilder(lines.get(line));
    int at = place % edited.length();
    edited.setCharAt(at, edited.charAt(at) == '7' ? '8' : '7');
    lines.set(line, edited.toString());
    boolean inSignature =
        at > edited.indexOf("\"signature\":\"") && edited.indexOf("\"signature\":\"") > 0;
    assertThat(verify(lines, null).flaw().seq())
        .isBetween(inSignature ? line + 2L - BATCH : line + 1L, line + 1L);
  }

  @Test
  void namesTheEventThatWasRemovedRepeatedOrReordered() throws IOException {
    for (int i = 0; i < EVENTS - 1; i++) {
      List<String> removed = lines(LOG);
      removed.remove(i);
      List<String> swapped = lines(LOG);
      Collections.swap(swapped, i, i + 1);
      List<String> repeated = lines(LOG);
      repeated.add(i, repeated.get(i));
      assertThat(verify(removed, null).flaw().seq()).isEqualTo(i + 1);
      assertThat(verify(swapped, null).flaw().seq()).isEqualTo(i + 1);
      assertThat(verify(repeated, null).flaw().seq()).isEqualTo(i + 2);
    }
  }

  @Test
  void findsEditsThatALenientReaderWouldUndo() throws IOException {
    for (String[] edit :
        new String[][] {
          {"\"1.50\"", "1.50"},
          {"\"record\":{", "\"record\":{\"note\":\"shown by some tools\","},
          {"{\"seq\"", "{\"approved_by\":\"someone\",\"seq\""}
        }) {
      List<String> lines = lines(LOG);
      lines.set(1, lines.get(1).replace(edit[0], edit[1]));
      assertThat(verify(lines, null).flaw().seq()).as(edit[1]).isEqualTo(2);
    }
  }

  @Test
  void onlyACheckpointShowsACutAtASignatureOrARewriteWithTheKey() throws IOException {
    List<String> cut = lines(LOG.subList(0, 8));
    List<String> rewritten = lines(chain(LOG.subList(0, 5), "rewritten", KEY));
    assertThat(verify(cut, null).flaw()).isNull();
    assertThat(verify(cut, END).flaw().seq()).isEqualTo(9);
    assertThat(verify(lines(LOG.subList(0, 10)), null).flaw().seq()).isEqualTo(9);
    assertThat(verify(List.of(), END).flaw().seq()).isEqualTo(1);
    assertThat(verify(rewritten, null).flaw()).isNull();
    assertThat(verify(rewritten, END).flaw().reason()).contains("rewritten");
    assertThatThrownBy(() -> verify(cut, new Checkpoint(8, LOG.get(7).hash(), END.signature())))
        .hasMessageContaining("checkpoint's signature is wrong");
  }

  @Test
  void aChainThatAStrangerExtendedFailsWhereTheLastGoodSignatureEnds() throws IOException {
    Flaw flaw =
        verify(lines(chain(LOG.subList(0, 8), "forged", SigningKey.generate())), null).flaw();
    assertThat(flaw.seq()).isEqualTo(9);
    assertThat(flaw.reason()).contains("none of the trusted keys");
  }

  @Test
  void aRotatedKeySignsOnlyTheEventsBeforeItsRotation() {
    SigningKey next = SigningKey.generate();
    TrustedKeys keys = TrustedKeys.parse(KEYS.retiringAll(8).with(List.of(next.publicKey())).pem());
    for (SigningKey signer : List.of(next, KEY)) {
      List<Event> believed = new ArrayList<>();
      Chain chain = new Chain(Link.START, keys, believed::add, flaw -> {});
      chain(LOG.subList(0, 8), "later", signer).forEach(chain::accept);
      assertThat(believed).hasSize(signer.equals(next) ? EVENTS : 8);
    }
    assertThat(keys.flaw(END.link(), END.signature())).contains("rotated after seq 8");
  }

  @Test
  void theSignedChainIsFollowedAroundAStrangersRecords() {
    List<Event> believed = new ArrayList<>();
    List<Flaw> flaws = new ArrayList<>();
    Chain chain = new Chain(Link.START, KEYS, believed::add, flaws::add);
    SigningKey stranger = SigningKey.generate();
    for (int i = 0; i < EVENTS; i++) {
      chain.accept(chain(LOG.subList(0, i), "forged", stranger).get(i));
      chain.accept(LOG.get(i));
      chain.accept(LOG.get(i / 2));
    }
    assertThat(believed).isEqualTo(LOG);
    assertThat(flaws).isNotEmpty();
  }

  private static Instant time(long seq) {
    return Instant.ofEpochSecond(seq);
  }

  private static Checkpoint checkpoint(int seq) {
    return new Checkpoint(seq, LOG.get(seq - 1).hash(), LOG.get(seq - 1).signature());
  }

  private static List<Event> chain(List<Event> start, String note, SigningKey key) {
    List<Event> events = new ArrayList<>(start);
    for (int seq = start.size() + 1; seq <= EVENTS; seq++) {
      String record =
          "{\"at\":\"%s\",\"note\":\"%s é\",\"price\":\"1.50\"}".formatted(time(seq), note);
      Link last = seq == 1 ? Link.START : events.get(seq - 2).link();
      Event event = Event.after(last, "decision", seq % 2 == 0 ? "id" : null, "0a" + seq, record);
      events.add(seq % BATCH == 0 ? event.withSignature(key.sign(event.link())) : event);
    }
    return events;
  }

  private static List<String> lines(List<Event> events) {
    return new ArrayList<>(
        events.stream().map(event -> new ExportLine(event, false).text()).toList());
  }

  private static List<String> export(Instant since, Instant until, boolean redact) {
    List<String> lines = new ArrayList<>();
    LOG.forEach(new ExportWriter(since, until, redact, lines::add)::event);
    return lines;
  }

  private static LogVerification.Result verify(List<String> lines, Checkpoint checkpoint)
      throws IOException {
    Path file = Files.write(Files.createTempFile("export", ".jsonl"), lines);
    try {
      return LogVerification.of(
          new ExportFile(file, AuditLog.Progress.NONE), KEYS, checkpoint, event -> {});
    } finally {
      Files.delete(file);
    }
  }
}
