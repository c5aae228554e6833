package dev.countersign.admin.install;

import dev.countersign.model.Limits;
import dev.countersign.store.Installation;
import dev.countersign.store.Login;
import dev.countersign.store.RecordType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** The SQL files that make up an installation, with its names filled in. */
final class Scripts {
  /** The files of each schema version, from 1. A released version's files never change. */
  private static final List<List<String>> MIGRATIONS =
      List.of(
          List.of("1-records.sql", "1-state.sql", "1-review.sql"),
          List.of(
              "2-tenancy.sql",
              "2-secrets.sql",
              "2-work.sql",
              "2-settings.sql",
              "2-install.sql",
              "2-sign-in.sql",
              "2-audit.sql",
              "2-binding.sql",
              "2-undo.sql",
              "2-jobs.sql"));

  /** Run by every init, after the migrations. */
  private static final List<String> REPEATED =
      List.of(
          "capture.sql",
          "values.sql",
          "draws.sql",
          "enter.sql",
          "measure.sql",
          "commit.sql",
          "entrances.sql",
          "undo.sql",
          "dry-run.sql",
          "row-packs.sql",
          "reconcile.sql",
          "erasure.sql",
          "freeze.sql",
          "give-way.sql",
          "tenancy.sql",
          "neighbours.sql",
          "grants.sql",
          "server-settings.sql");

  private final Installation installation;

  Scripts(Installation installation) {
    this.installation = installation;
  }

  List<String> migrationsAfter(int version) {
    return MIGRATIONS.stream().skip(version).flatMap(List::stream).map(this::read).toList();
  }

  List<String> repeated() {
    return REPEATED.stream().map(this::read).toList();
  }

  String sandbox(String quotedRole) {
    return read("sandbox.sql").replace("${role}", quotedRole);
  }

  String everyLogin() {
    return Arrays.stream(Login.values()).map(installation::login).collect(Collectors.joining(", "));
  }

  /** Rows for VALUES: each record table, and the logins that may insert into it. */
  private String recordTypes() {
    return Arrays.stream(RecordType.values())
        .flatMap(
            type ->
                type.tables().stream()
                    .map(
                        table ->
                            "('countersign.%s', '%s')"
                                .formatted(
                                    table,
                                    type.writers().stream()
                                        .map(installation::login)
                                        .collect(Collectors.joining(", ")))))
        .collect(Collectors.joining(", "));
  }

  private String read(String name) {
    try (InputStream in =
        Objects.requireNonNull(
            Scripts.class.getResourceAsStream("/dev/countersign/sql/" + name), name)) {
      String sql = new String(in.readAllBytes(), StandardCharsets.UTF_8);
      for (Login login : Login.values()) {
        sql = sql.replace("${" + login.code() + "}", installation.login(login));
      }
      return sql.replace("${everyone}", everyLogin())
          .replace("${record_types}", recordTypes())
          .replace("${login_prefix}", Installation.LOGIN_PREFIX)
          .replace("${effect_bytes}", Integer.toString(Limits.EFFECT_BYTES))
          .strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
