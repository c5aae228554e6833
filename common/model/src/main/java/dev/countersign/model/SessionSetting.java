package dev.countersign.model;

/** A PostgreSQL setting and the value that it has while an agent's statements run. */
public record SessionSetting(String name, String value) {}
