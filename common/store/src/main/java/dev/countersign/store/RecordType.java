package dev.countersign.store;

import static dev.countersign.store.Login.AUDITOR;
import static dev.countersign.store.Login.EXECUTOR;
import static dev.countersign.store.Login.OPERATOR;
import static dev.countersign.store.Login.PROPOSER;
import static dev.countersign.store.Login.REVIEWER;
import static dev.countersign.store.Login.VERIFIER;

import dev.countersign.model.Coded;
import java.util.Arrays;
import java.util.List;

/**
 * The append-only tables of the schema {@code countersign}. This one list decides which are
 * published, which logins may insert into each, which have the append-only trigger, and which the
 * auditor logs and compares.
 */
public enum RecordType implements Coded {
  PROPOSAL(PROPOSER, VERIFIER, REVIEWER, EXECUTOR),
  VERIFICATION(VERIFIER),
  DECISION(VERIFIER, REVIEWER),
  OUTCOME(PROPOSER, VERIFIER, REVIEWER, EXECUTOR),
  ROW_CHANGE(EXECUTOR),
  STATEMENT_CHECK(PROPOSER),
  ADMIN_EVENT(OPERATOR, AUDITOR, REVIEWER);

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  private final List<Login> writers;

  RecordType(Login... writers) {
    this.writers = List.of(writers);
  }

  /** Without their schema. These are also the types of the audit log's events. */
  public static List<String> tableNames() {
    return Arrays.stream(values()).map(RecordType::code).toList();
  }

  public String table() {
    return "countersign." + code();
  }

  public List<Login> writers() {
    return writers;
  }

  public String timeColumn() {
    return this == STATEMENT_CHECK ? "timestamp" : "at";
  }

  public boolean is(String type) {
    return code().equals(type);
  }
}
