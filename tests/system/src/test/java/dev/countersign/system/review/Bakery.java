package dev.countersign.system.review;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.store.Login;
import dev.countersign.store.review.SignInLinks;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Set;

/** The schema and the agents that the review tests share. */
final class Bakery {
  static final String AGENTS =
      """
      agents:
        shop-bot:
          role: $role
          profile: controlled_dml
          allow_ddl: true
          personal_data: visible
          limits: {max_rows: 100000, statement_timeout: 100s}
          rules:
            - {name: order-changes, when: {tables: [public.orders]}, then: review, approvals: 2, from_groups: [dba]}
        brief-bot:
          role: $role
          profile: controlled_dml
          review: {expires_after: 1s}
      """;

  private Bakery() {}

  static Rig start(String settings) {
    return Rig.start(resource("bakery.sql"), AGENTS + settings);
  }

  static Client withoutPii(Rig rig, String name) {
    return rig.client(new Reviewer(name, null, null, true, Set.of(), false));
  }

  static String link(Rig rig, Client reviewer) throws SQLException {
    return rig.as(
        Login.OPERATOR,
        connection -> SignInLinks.create(connection, reviewer.credential().keyId(), rig.url()));
  }

  static String page(JsonNode proposal) {
    return "/proposals/" + proposal.get("id").asText();
  }

  static String resource(String name) {
    try (InputStream in = Bakery.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
