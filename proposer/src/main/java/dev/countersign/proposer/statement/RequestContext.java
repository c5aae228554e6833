package dev.countersign.proposer.statement;

import dev.countersign.model.identity.Agent;

/**
 * Who waits for an answer.
 *
 * @param application whether they came by HTTP or by MCP, for the record
 */
public record RequestContext(Agent agent, String application, ClientDeadline deadline) {}
