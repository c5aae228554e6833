package dev.countersign.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.countersign.schemas.avro.AuditEvent;
import dev.countersign.schemas.avro.Notice;
import dev.countersign.schemas.avro.ProposalReceived;
import dev.countersign.schemas.avro.ProposalRequest;
import dev.countersign.schemas.avro.ProposedStatement;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaNormalization;
import org.junit.jupiter.api.Test;

class CodecTest {
  private static final ProposalRequest REQUEST =
      new ProposalRequest(
          List.of(
              new ProposedStatement("DELETE FROM café WHERE id = $1", null, "[7]", 1L),
              new ProposedStatement(null, "mark-paid", "[]", null)),
          "tidy up",
          "key-1");

  @Test
  void writesWhatAvroWritesAndReadsItBack() throws Exception {
    Notice notice = new Notice("id", 3, "rejected", null, "no_effect");
    ProposalReceived received = new ProposalReceived("id");
    AuditEvent event = new AuditEvent(1L << 40, "p", "outcome", null, "r", "h", "s", "{}", "k:x");

    assertThat(ByteBuffer.wrap(Codec.encode(REQUEST))).isEqualTo(REQUEST.toByteBuffer());
    assertThat(ByteBuffer.wrap(Codec.encode(notice))).isEqualTo(notice.toByteBuffer());
    assertThat(ByteBuffer.wrap(Codec.encode(received))).isEqualTo(received.toByteBuffer());
    assertThat(ByteBuffer.wrap(Codec.encode(event))).isEqualTo(event.toByteBuffer());
    assertThat(Codec.proposalRequest(Codec.encode(REQUEST))).isEqualTo(REQUEST);
    assertThat(Codec.notice(Codec.encode(notice))).isEqualTo(notice);
    assertThat(Codec.proposalReceived(Codec.encode(received))).isEqualTo(received);
    assertThat(Codec.auditEvent(Codec.encode(event))).isEqualTo(event);
  }

  @Test
  void tellsValuesApart() {
    byte[] value = Codec.encode(REQUEST);
    assertThat(Codec.kind(value)).isEqualTo(Codec.Kind.PROPOSAL_REQUEST);
    assertThatThrownBy(() -> Codec.notice(value)).isInstanceOf(UnreadableException.class);
    value[5]++;
    assertThat(Codec.kind(value)).isEqualTo(Codec.Kind.UNKNOWN_SCHEMA);
    assertThat(Codec.kind("{\"sql\": \"SELECT 1\"}".getBytes(UTF_8)))
        .isEqualTo(Codec.Kind.NOT_AVRO);
    assertThat(Codec.kind(null)).isEqualTo(Codec.Kind.NOT_AVRO);
  }

  @Test
  void refusesImpossibleLengthsAndBrokenText() {
    assertThatThrownBy(() -> Codec.proposalRequest(request(HexFormat.of().parseHex("feffffff0f"))))
        .hasMessageContaining("array is too long");
    assertThatThrownBy(
            () -> Codec.proposalRequest(request(HexFormat.of().parseHex("0202feffffff0f"))))
        .hasMessageContaining("longer than the value");
    assertThatThrownBy(() -> Codec.proposalRequest(request(HexFormat.of().parseHex("000002ff"))))
        .hasMessageContaining("not UTF-8");
  }

  @Property(seed = "1", tries = 2000)
  void anyBytesAreReadOrUnreadable(@ForAll byte[] body) {
    assertThat(catchThrowable(() -> Codec.proposalRequest(request(body))))
        .matches(thrown -> thrown == null || thrown instanceof UnreadableException);
  }

  /** A changed schema has a new fingerprint, so Codec must go on reading the released one too. */
  @Test
  void everyReleasedSchemaIsStillRead() throws Exception {
    List<Path> released;
    try (Stream<Path> files = Files.walk(Path.of("src/test/resources/released"))) {
      released = files.filter(Files::isRegularFile).toList();
    }
    assertThat(released).hasSizeGreaterThanOrEqualTo(4);
    for (Path file : released) {
      Schema old = parse(file);
      Schema current = parse(Path.of("src/main/avro").resolve(file.getFileName()));
      assertThat(
              SchemaCompatibility.checkReaderWriterCompatibility(current, old)
                  .getResult()
                  .getIncompatibilities())
          .as("%s", file)
          .isEmpty();
      long fingerprint = Long.reverseBytes(SchemaNormalization.parsingFingerprint64(old));
      byte[] header = ByteBuffer.allocate(10).putShort((short) 0xC301).putLong(fingerprint).array();
      assertThat(Codec.kind(header))
          .as("%s", file)
          .isNotIn(Codec.Kind.UNKNOWN_SCHEMA, Codec.Kind.NOT_AVRO);
    }
  }

  @Test
  void signsAsRfc4231Says() {
    byte[] value = "what do ya want for nothing?".getBytes(UTF_8);
    String expected = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";
    assertThat(Signatures.sign("Jefe", value)).isEqualTo(expected);
    assertThat(Signatures.verify("Jefe", value, expected)).isTrue();
    assertThat(Signatures.verify("jefe", value, expected)).isFalse();
    assertThat(Signatures.verify("Jefe", value, "")).isFalse();
  }

  private static Schema parse(Path file) throws IOException {
    return new Schema.Parser().parse(file.toFile());
  }

  private static byte[] request(byte[] body) {
    byte[] value = Arrays.copyOf(Codec.encode(REQUEST), 10 + body.length);
    System.arraycopy(body, 0, value, 10, body.length);
    return value;
  }
}
