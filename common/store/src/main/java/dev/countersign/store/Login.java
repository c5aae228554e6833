package dev.countersign.store;

import dev.countersign.model.Coded;

/** The database logins: one for each service, and one for the operator's commands. */
public enum Login implements Coded {
  PROPOSER,
  VERIFIER,
  REVIEWER,
  EXECUTOR,
  AUDITOR,
  OPERATOR
}
