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
 * The kinds of record, each with its append-only table in the schema {@code countersign}. This one
 * list decides which tables are published, which logins may insert into each, which have the
 * append-only trigger, and which the auditor logs and compares.
 */
public enum RecordType implements Coded {
  PROPOSAL(PROPOSER, VERIFIER, REVIEWER, EXECUTOR),
  VERIFICATION(VERIFIER),
  DECISION(VERIFIER, REVIEWER),
  OUTCOME(PROPOSER, VERIFIER, REVIEWER, EXECUTOR),
  ROW_CHANGE(EXECUTOR),
  STATEMENT_CHECK(PROPOSER),
  ADMIN_EVENT(OPERATOR, AUDITOR, REVIEWER);

  /** The table that has the row changes of jobs, many to a row. */
  public static final String ROW_PACK = "row_pack";

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  private final List<Login> writers;

  RecordType(Login... writers) {
    this.writers = List.of(writers);
  }

  /** Without their schema. */
  public static List<String> tableNames() {
    return Arrays.stream(values()).flatMap(type -> type.tables().stream()).toList();
  }

  /** The names of the tables that hold this type's records. */
  public List<String> tables() {
    return this == ROW_CHANGE ? List.of(code(), ROW_PACK) : List.of(code());
  }

  /** The table that has one of these records to a row. */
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
