package dev.countersign.proposer.statement;

import dev.countersign.rules.identity.Agent;

/**
 * Who waits for an answer.
 *
 * @param application the door that they came by, for the record
 */
public record Asker(Agent agent, String application, Patience patience) {}
