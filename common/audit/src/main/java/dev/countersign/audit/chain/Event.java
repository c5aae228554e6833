package dev.countersign.audit.chain;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.countersign.model.Coded;
import dev.countersign.model.Hashes;
import dev.countersign.schemas.avro.AuditEvent;
import dev.countersign.store.RecordType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One record as a link of the chain. docs/audit-format.md defines each field.
 *
 * @param record JSON in canonical form; null, like {@code salt}, when it is withheld or erased
 * @param erased set by a reader that has met the signed notice of the record's removal
 */
public record Event(
    long seq,
    String prev,
    String type,
    @Nullable String proposalId,
    String recordHash,
    String hash,
    @Nullable String salt,
    @Nullable String record,
    @Nullable String signature,
    @Nullable Erased erased) {

  /**
   * What remains of a record that was erased or has expired.
   *
   * @param kept its fields that cannot hold personal data, as JSON; null once it has expired
   */
  public record Erased(@Nullable String kept) {}

  private static final ThreadLocal<MessageDigest> SHA256 =
      ThreadLocal.withInitial(Hashes::newSha256);

  /** The unsigned event that follows {@code last}. */
  public static Event after(
      Link last, String type, @Nullable String proposalId, String salt, String record) {
    long seq = last.seq() + 1;
    String recordHash = sha256(salt, record);
    String hash = hash(seq, last.hash(), type, proposalId, recordHash);
    return new Event(
        seq, last.hash(), type, proposalId, recordHash, hash, salt, record, null, null);
  }

  public static Event of(AuditEvent avro) {
    return new Event(
        avro.getSeq(),
        avro.getPrev(),
        avro.getType(),
        avro.getProposalId(),
        avro.getRecordHash(),
        avro.getHash(),
        avro.getSalt(),
        avro.getRecord(),
        avro.getSignature(),
        null);
  }

  public AuditEvent toAvro() {
    return new AuditEvent(seq, prev, type, proposalId, recordHash, hash, salt, record, signature);
  }

  public Link link() {
    return new Link(seq, hash);
  }

  public Event withSignature(@Nullable String value) {
    return new Event(seq, prev, type, proposalId, recordHash, hash, salt, record, value, erased);
  }

  public Event redacted() {
    return withRecord(null, null);
  }

  public Event withRecord(@Nullable String itsSalt, @Nullable String itsRecord) {
    return new Event(
        seq, prev, type, proposalId, recordHash, hash, itsSalt, itsRecord, signature, null);
  }

  public Event erasing(Erased remains) {
    return new Event(seq, prev, type, proposalId, recordHash, hash, null, null, signature, remains);
  }

  /** The record, or what its erasure kept of it; null if it is withheld or has expired. */
  public @Nullable String readable() {
    return erased == null ? record : erased.kept();
  }

  /** Whether the record is absent, and no notice says why. */
  public boolean isWithheld() {
    return record == null && erased == null;
  }

  public boolean isExpired() {
    return erased != null && erased.kept() == null;
  }

  /** The readable fields, if there are any. */
  public JsonNode fields() {
    String json = readable();
    return json == null ? MissingNode.getInstance() : CanonicalJson.tree(json);
  }

  public boolean is(RecordType other) {
    return other.is(type);
  }

  /** What an admin event says was done; empty for any other event, and for an unreadable one. */
  public String action() {
    return is(RecordType.ADMIN_EVENT) && readable() != null ? require("action") : "";
  }

  /** Whether it is an outcome or a row. Those of one commit are neighbours, in either order. */
  public boolean isOutcomeOrRow() {
    return is(RecordType.OUTCOME) || is(RecordType.ROW_CHANGE);
  }

  public long recordId() {
    return Long.parseLong(require("record_id"));
  }

  /** When the record was written, by the database's clock. */
  public Instant time() {
    return Instant.parse(require(Coded.of(RecordType.class, type).timeColumn()));
  }

  /** Why the hashes are not those of the contents, if they are not. */
  public @Nullable String flaw() {
    if (!hash.equals(hash(seq, prev, type, proposalId, recordHash))) {
      return "its hash does not match its fields, so it was edited";
    }
    boolean withheld = salt == null && record == null;
    // With a salt of any length, text could move between the salt and the record unnoticed.
    boolean whole =
        salt != null
            && record != null
            && salt.indexOf('{') < 0
            && record.startsWith("{")
            && recordHash.equals(sha256(salt, record));
    return withheld || whole ? null : "its record does not match record_hash, so it was edited";
  }

  /** Reads one field without building the row images beside it. */
  private String require(String name) {
    try (JsonParser in = CanonicalJson.parser(Objects.requireNonNullElse(readable(), "{}"))) {
      in.nextToken();
      while (in.nextToken() == JsonToken.FIELD_NAME) {
        in.nextToken();
        if (name.equals(in.currentName())) {
          return in.getText();
        }
        in.skipChildren();
      }
      throw new IllegalStateException("event " + seq + " has no " + name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String hash(
      long seq, String prev, String type, @Nullable String proposalId, String recordHash) {
    return sha256(
        "{\"prev\":"
            + CanonicalJson.string(prev)
            + ",\"proposal_id\":"
            + CanonicalJson.string(proposalId),
        ",\"record_hash\":"
            + CanonicalJson.string(recordHash)
            + ",\"seq\":"
            + seq
            + ",\"type\":"
            + CanonicalJson.string(type)
            + "}");
  }

  private static String sha256(String first, String second) {
    MessageDigest digest = SHA256.get();
    digest.update(first.getBytes(UTF_8));
    return HexFormat.of().formatHex(digest.digest(second.getBytes(UTF_8)));
  }
}
