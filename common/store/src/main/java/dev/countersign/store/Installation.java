package dev.countersign.store;

import dev.countersign.model.Hashes;

/**
 * The names that belong to a whole cluster rather than to one database. They carry the database's
 * name, so that several databases of one cluster can each have Countersign.
 */
public record Installation(String tag) {
  /** The version of the record and state tables that this build reads and writes. */
  public static final int SCHEMA_VERSION = 2;

  /** Starts every login's name. The capture triggers fire for such sessions alone. */
  public static final String LOGIN_PREFIX = "countersign_svc_";

  public static final String PUBLICATION = "countersign";

  private static final int LONGEST_TAG = 32;
  private static final int HASH_DIGITS = 8;

  public static Installation of(String database) {
    String plain = database.replaceAll("[^a-z0-9_]", "_");
    if (plain.equals(database) && plain.length() <= LONGEST_TAG) {
      return new Installation(plain);
    }
    String start = plain.substring(0, Math.min(plain.length(), LONGEST_TAG - HASH_DIGITS - 1));
    return new Installation(start + "_" + Hashes.sha256(database).substring(0, HASH_DIGITS));
  }

  public String login(Login login) {
    return LOGIN_PREFIX + tag + "_" + login.code();
  }

  /** The role that owns Countersign's schemas. Nobody logs in as it. */
  public String owner() {
    return "countersign_" + tag + "_owner";
  }

  public String slot() {
    return "countersign_" + tag;
  }
}
