package dev.countersign.schemas;

import dev.countersign.schemas.avro.AuditEvent;
import dev.countersign.schemas.avro.Notice;
import dev.countersign.schemas.avro.ProposalReceived;
import dev.countersign.schemas.avro.ProposalRequest;
import dev.countersign.schemas.avro.ProposedStatement;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificRecordBase;
import org.jspecify.annotations.Nullable;

/**
 * Avro's single-object encoding: two marker bytes, the schema's fingerprint, then the value.
 *
 * <p>Anyone who can produce may write anything to a topic, so decoding takes no length on trust.
 */
public final class Codec {
  /** What a value's first bytes say that it is. */
  public enum Kind {
    PROPOSAL_REQUEST,
    PROPOSAL_RECEIVED,
    NOTICE,
    AUDIT_EVENT,
    /** Single-object Avro of a schema that this version does not know. */
    UNKNOWN_SCHEMA,
    /** Anything else, such as JSON or a missing value. */
    NOT_AVRO
  }

  private static final int HEADER_BYTES = 10;
  private static final byte[] REQUEST = header(ProposalRequest.getClassSchema());
  private static final byte[] RECEIVED = header(ProposalReceived.getClassSchema());
  private static final byte[] NOTICE = header(Notice.getClassSchema());
  private static final byte[] EVENT = header(AuditEvent.getClassSchema());

  private Codec() {}

  public static byte[] encode(ProposalRequest request) {
    return write(REQUEST, request, 256);
  }

  public static byte[] encode(ProposalReceived received) {
    return write(RECEIVED, received, 48);
  }

  public static byte[] encode(Notice notice) {
    return write(NOTICE, notice, 128);
  }

  public static byte[] encode(AuditEvent event) {
    return write(EVENT, event, 448 + (event.getRecord() == null ? 0 : event.getRecord().length()));
  }

  public static Kind kind(byte @Nullable [] value) {
    if (value == null || value.length < HEADER_BYTES || !Arrays.equals(value, 0, 2, EVENT, 0, 2)) {
      return Kind.NOT_AVRO;
    } else if (begins(value, REQUEST)) {
      return Kind.PROPOSAL_REQUEST;
    } else if (begins(value, RECEIVED)) {
      return Kind.PROPOSAL_RECEIVED;
    } else if (begins(value, NOTICE)) {
      return Kind.NOTICE;
    }
    return begins(value, EVENT) ? Kind.AUDIT_EVENT : Kind.UNKNOWN_SCHEMA;
  }

  public static ProposalRequest proposalRequest(byte @Nullable [] value)
      throws UnreadableException {
    BoundedReader in = open(value, Kind.PROPOSAL_REQUEST);
    List<ProposedStatement> statements = new ArrayList<>();
    for (long block = in.blockSize(); block > 0; block = in.blockSize()) {
      for (long i = 0; i < block; i++) {
        statements.add(
            new ProposedStatement(
                in.optionalString(), in.optionalString(), in.string(), in.optionalLong()));
      }
    }
    return in.end(new ProposalRequest(statements, in.optionalString(), in.string()));
  }

  public static ProposalReceived proposalReceived(byte @Nullable [] value)
      throws UnreadableException {
    BoundedReader in = open(value, Kind.PROPOSAL_RECEIVED);
    return in.end(new ProposalReceived(in.string()));
  }

  public static Notice notice(byte @Nullable [] value) throws UnreadableException {
    BoundedReader in = open(value, Kind.NOTICE);
    return in.end(
        new Notice(
            in.string(), in.integer(), in.string(), in.optionalString(), in.optionalString()));
  }

  public static AuditEvent auditEvent(byte @Nullable [] value) throws UnreadableException {
    BoundedReader in = open(value, Kind.AUDIT_EVENT);
    return in.end(
        new AuditEvent(
            in.number(),
            in.string(),
            in.string(),
            in.optionalString(),
            in.string(),
            in.string(),
            in.optionalString(),
            in.optionalString(),
            in.optionalString()));
  }

  private static BoundedReader open(byte @Nullable [] value, Kind expected)
      throws UnreadableException {
    Kind found = kind(value);
    if (value == null || found != expected) {
      throw new UnreadableException("expected " + expected + " but found " + found);
    }
    return new BoundedReader(value, HEADER_BYTES);
  }

  private static boolean begins(byte[] value, byte[] header) {
    return Arrays.equals(value, 0, HEADER_BYTES, header, 0, HEADER_BYTES);
  }

  private static byte[] header(Schema schema) {
    return ByteBuffer.allocate(HEADER_BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put((byte) 0xC3)
        .put((byte) 0x01)
        .putLong(SchemaNormalization.parsingFingerprint64(schema))
        .array();
  }

  private static byte[] write(byte[] header, SpecificRecordBase value, int expectedBytes) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(expectedBytes);
    out.writeBytes(header);
    try {
      value.customEncode(EncoderFactory.get().directBinaryEncoder(out, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }
}
