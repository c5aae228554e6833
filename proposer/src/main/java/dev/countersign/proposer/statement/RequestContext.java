package dev.countersign.proposer.statement;

import dev.countersign.model.identity.Agent;

/**
 * Who waits for an answer.
 *
 * @param application the door that they came by, for the record
 */
public record RequestContext(Agent agent, String application, ClientDeadline patience) {}
