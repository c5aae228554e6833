package dev.countersign.proposer.statement;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.api.ProposalBody;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.proposal.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement to check or explain: SQL, or the name of one of the agent's named statements. */
public record StatementRequest(
    @Nullable String sql, @Nullable String name, @Nullable List<@Nullable JsonNode> params) {
  Statement resolve(AgentPolicy policy) {
    return new ProposalBody.StatementBody(sql, name, params, null, null).resolve(policy);
  }
}
