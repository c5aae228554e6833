package dev.countersign.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.analysis.Guard;
import dev.countersign.guard.analysis.Purpose;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.MaskedColumns;
import dev.countersign.guard.syntax.NormalizedQuery;
import dev.countersign.guard.syntax.Parser;
import dev.countersign.model.Json;
import dev.countersign.model.Refusal;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.SessionDefaults;
import dev.countersign.model.policy.Tenancy;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Jazzer's target. It reaches no server: {@link GuardFuzzTest#main} saves what it needs first. */
public final class GuardFuzzer {
  private static AgentView saved;

  private GuardFuzzer() {}

  public static void fuzzerInitialize() throws IOException {
    Catalog catalog =
        new Catalog(
            Json.read(Files.readString(Path.of("catalog.json")), Catalog.Contents.class),
            SessionDefaults.NONE,
            new Parser());
    saved =
        new AgentView(
            catalog,
            Json.read(Files.readString(Path.of("agent.json")), AgentPolicy.class),
            new Policy(Map.of(), Tenancy.NONE, null, Set.of(), List.of()),
            MaskedColumns.none(catalog));
    saved.catalog().parser().warmUp();
  }

  public static void fuzzerTestOneInput(byte[] input) {
    examine(new String(input, StandardCharsets.UTF_8), saved);
  }

  /** Any text is passed or refused, and what passes passes again once it is bound. */
  static void examine(String sql, AgentView view) {
    assertThat(NormalizedQuery.of(sql).id()).hasSize(16);
    CheckedStatement statement;
    try {
      statement = Guard.check(sql, Purpose.WRITE, view);
    } catch (Refusal refusal) {
      assertThat(refusal.problem().hint()).isNotEmpty();
      return;
    }
    String text = statement.bind(Collections.nCopies(statement.parameterCount(), "';\\"));
    CheckedStatement bound = Guard.check(text, Purpose.WRITE, view);
    assertThat(bound.parameterCount()).isZero();
    assertThat(bound.commandTag()).isEqualTo(statement.commandTag());
    assertThat(bound.relations()).isEqualTo(statement.relations());
  }
}
