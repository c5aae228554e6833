package dev.countersign.proposer.mcp;

import dev.countersign.model.Coded;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Scope;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Profile;
import java.util.Optional;

/** The MCP tools, in the order in which they are listed. tools.yaml describes each. */
enum Tool implements Coded {
  CATALOG,
  DESCRIBE,
  CHECK_STATEMENT,
  EXPLAIN_STATEMENT,
  SELECT,
  PROPOSE,
  PROPOSAL_STATUS,
  LIST_PROPOSALS,
  WITHDRAW,
  UNDO,
  START_JOB,
  JOB_STATUS;

  static Optional<Tool> named(String name) {
    return Coded.find(Tool.class, name);
  }

  /**
   * Whether any call could succeed. This only shortens the list: each call is checked by itself.
   */
  boolean isOfUseTo(Agent agent, AgentPolicy policy) {
    boolean reads = agent.scopes().contains(Scope.READ);
    boolean hasNamed = !policy.namedStatements().isEmpty();
    boolean writes = hasNamed || policy.profile().includes(Profile.CONTROLLED_DML);
    return switch (this) {
      case CATALOG, DESCRIBE -> reads && policy.profile().includes(Profile.CATALOG_VISIBLE);
      case CHECK_STATEMENT, EXPLAIN_STATEMENT, SELECT ->
          reads && (hasNamed || policy.profile().includes(Profile.STATEMENT_CHECK));
      case PROPOSE, WITHDRAW, UNDO -> writes && agent.scopes().contains(Scope.PROPOSE);
      case START_JOB -> writes && policy.maxJobRows() > 0 && agent.scopes().contains(Scope.PROPOSE);
      case JOB_STATUS -> writes && policy.maxJobRows() > 0 && !agent.scopes().isEmpty();
      case PROPOSAL_STATUS, LIST_PROPOSALS -> writes && !agent.scopes().isEmpty();
    };
  }

  /** What a model can do when this tool's answer has had values or lists cut short. */
  String howToGetTheRest() {
    return switch (this) {
      case CATALOG, DESCRIBE -> "Narrow it with search, or turn the include_ flags off.";
      case CHECK_STATEMENT, EXPLAIN_STATEMENT ->
          "Send a shorter statement to see all of its answer.";
      case SELECT -> "Select fewer columns, or read a long value in parts with substr().";
      case LIST_PROPOSALS -> "Call proposal_status for one proposal.";
      case PROPOSE, PROPOSAL_STATUS, WITHDRAW, UNDO, START_JOB, JOB_STATUS ->
          "Only this answer is cut. GET /v1/proposals/ID has all of it, and select reads what has committed.";
    };
  }
}
