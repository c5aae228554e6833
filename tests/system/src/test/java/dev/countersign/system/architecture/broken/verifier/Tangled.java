package dev.countersign.system.architecture.broken.verifier;

import dev.countersign.platform.host.ProcessScope;
import dev.countersign.system.architecture.broken.executor.Meddling;

/** Breaks rules on purpose: it holds a scope, and another service that holds it in turn. */
public record Tangled(Meddling other, ProcessScope scope) {}
